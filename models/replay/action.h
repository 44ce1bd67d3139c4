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
    CT_DOES_ACCESS, /* one-sided */
    CT_DOES_FLUSH,  /* waits for the rank's accesses */
    CT_DOES_WAIT,
    CT_DOES_WAIT_LAST,
    CT_DOES_WAIT_ANY,
    CT_DOES_WAIT_ALL,
    CT_DOES_TEST,
    CT_DOES_TEST_UNNAMED,
    CT_DOES_COLLECTIVE,
    CT_DOES_UNPREDICTABLE,
} ct_action_kind;

/* What can stand for a rank or a tag. SimGrid traces both MPI_ANY_SOURCE and MPI_PROC_NULL as
 * "undefined". */
enum { CT_UNDEFINED_RANK = -333, CT_ANY_TAG = -444, CT_ANY_RANK = -555, CT_NULL_RANK = -666 };

/* The line of CT_DOES_END. */
#define CT_LAST_LINE SIZE_MAX

typedef struct {
    ct_action_kind kind;
    size_t line;
    const char *obstacle; /* what makes it unpredictable */
    double flops;         /* also after a reduction */
    double sleep_s;
    /* Of a message, or of a collective as colltune counts them. Where blocks differ, it is the
     * mean of those that the rank handles: for gatherv and scatterv, its own. */
    double bytes;

    int source, destination, tag;
    bool returns_at_once; /* with a request */
    bool synchronous, buffered;
    bool fetches, stores; /* of an access */
    int request_count;    /* the most that a wait for all covers */

    /* If not 0, no wait takes the request. It is done before this line instead. */
    size_t due_line;
    bool due_is_guess;

    colltune_collective collective;
    int root;
    bool unsure; /* the line has two readings, so other ranks' root and size count first */
    bool is_fence;
} ct_action;

/* Only the blocking collectives that a program calls itself can be tuned. */
static inline bool ct_action_is_tunable(const ct_action *collective)
{
    return !collective->returns_at_once && !collective->is_fence;
}

/* All that a wait or a test says about its request. */
typedef struct {
    int source, destination, tag;
} ct_request_name;

/* Of a wait or a test, or of the request that the rank's action starts. Collectives and accesses
 * are told apart by their tags alone. */
static inline ct_request_name ct_request_name_of(const ct_action *action, int rank)
{
    if (action->tag < 0 && action->tag != CT_ANY_TAG)
        return (ct_request_name){CT_NULL_RANK, CT_NULL_RANK, action->tag};
    int source = action->kind == CT_DOES_SEND ? rank : action->source;
    int destination = action->kind == CT_DOES_RECEIVE ? rank : action->destination;
    return (ct_request_name){source < 0 ? CT_UNDEFINED_RANK : source,
                             destination < 0 ? CT_UNDEFINED_RANK : destination, action->tag};
}

static inline bool ct_request_names_match(ct_request_name a, ct_request_name b)
{
    return a.source == b.source && a.destination == b.destination && a.tag == b.tag;
}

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
