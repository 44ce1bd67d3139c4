/* What a rank of a traced program does. */
#ifndef CT_ACTION_H
#define CT_ACTION_H

#include "src/core/call.h"

#include <stddef.h>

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
} ct_action_kind;

/* What can stand for a rank or a tag. SimGrid traces both MPI_ANY_SOURCE and MPI_PROC_NULL as
 * "undefined". */
enum { CT_UNDEFINED_RANK = -333, CT_ANY_TAG = -444, CT_ANY_RANK = -555, CT_NULL_RANK = -666 };

typedef struct {
    ct_action_kind kind;
    size_t line;
    double flops; /* also after a reduction */
    double sleep_s;
    /* Of a message, or of a collective as colltune counts them. Where blocks differ, it is the
     * mean of those that the rank handles: for gatherv and scatterv, its own. */
    double bytes;

    int source, destination, tag;
    bool returns_at_once;
    bool synchronous;

    colltune_collective collective;
    int root;
    bool unsure; /* the line has two readings, so other ranks' root and size count first */
} ct_action;

/* Where a replay takes each rank's actions from. */
typedef struct {
    void *trace;
    int ranks;
    void (*rewind)(void *trace);
    colltune_status (*next)(void *trace, int rank, ct_action *action, colltune_error *error);
    /* Makes one call out of every rank's action, which is a collective or its end. */
    colltune_status (*agree)(void *trace, const ct_action *actions, ct_action *call,
                             colltune_error *error);
    const char *(*file)(void *trace, int rank); /* for messages */
} ct_action_source;

#endif
