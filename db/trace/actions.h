/* What the lines of a SimGrid trace mean. */
#ifndef CT_TRACE_ACTIONS_H
#define CT_TRACE_ACTIONS_H

#include "db/trace/lines.h"
#include "src/memory.h"

typedef enum {
    CT_DOES_END, /* the rank has no more lines */
    CT_DOES_NOTHING,
    CT_DOES_WORK,
    CT_DOES_SEND,
    CT_DOES_RECEIVE,
    CT_DOES_EXCHANGE,
    CT_DOES_WAIT,
    CT_DOES_WAIT_LAST,
    CT_DOES_WAIT_ANY,
    CT_DOES_WAIT_ALL,
    CT_DOES_TEST,
    CT_DOES_COLLECTIVE,
} ct_deed;

/* What can stand for a rank or a tag. SimGrid traces both MPI_ANY_SOURCE and MPI_PROC_NULL as
 * "undefined". */
enum { CT_UNDEFINED_RANK = -333, CT_ANY_TAG = -444, CT_ANY_RANK = -555, CT_NULL_RANK = -666 };

/* The collectives that a trace can hold. */
typedef enum {
    CT_TRACED_ALLGATHER,
    CT_TRACED_ALLGATHERV,
    CT_TRACED_ALLREDUCE,
    CT_TRACED_ALLTOALL,
    CT_TRACED_ALLTOALLV,
    CT_TRACED_BARRIER,
    CT_TRACED_BCAST,
    CT_TRACED_EXSCAN,
    CT_TRACED_GATHER,
    CT_TRACED_GATHERV,
    CT_TRACED_REDUCE,
    CT_TRACED_REDUCE_SCATTER,
    CT_TRACED_REDUCE_SCATTER_BLOCK,
    CT_TRACED_SCAN,
    CT_TRACED_SCATTER,
    CT_TRACED_SCATTERV,
    CT_TRACED_COUNT
} ct_traced;

extern const char *const ct_traced_names[CT_TRACED_COUNT];

typedef struct {
    ct_deed deed;
    size_t line;
    double flops; /* also after a reduction */
    double sleep_s;
    /* Of a message, or of a collective as colltune counts them. Where blocks differ, it is the
     * mean of those that the rank handles: for gatherv and scatterv, its own. */
    double bytes;

    int source, destination, tag;
    bool returns_at_once;
    bool synchronous;

    ct_traced collective;
    int root;
    bool unsure; /* the line has two readings, so other ranks' root and size count first */
} ct_action;

typedef struct {
    ct_trace *trace;
    int derived_bytes; /* the size of a derived datatype, which no trace holds; 0 to refuse them */
    int usual_bytes;   /* of a datatype that is left out, as `init` has set it */
    CT_LIST(double) fields;
} ct_action_reader;

/* The caller closes the reader, also on failure. */
colltune_status ct_actions_open(const char *path, int derived_bytes, ct_action_reader *reader,
                                colltune_error *error);
void ct_actions_close(ct_action_reader *reader);

colltune_status ct_actions_next(ct_action_reader *reader, int rank, ct_action *action,
                                colltune_error *error);

/* Makes one call out of every rank's action, which is a collective or its end. Fails if they
 * disagree. *call is the action of a rank that is sure of it, with the size of the whole call. */
colltune_status ct_actions_agree(const ct_action_reader *reader, const ct_action *actions,
                                 ct_action *call, colltune_error *error);

#endif
