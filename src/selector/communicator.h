/* What the selector keeps for each of the program's communicators. */
#ifndef CT_COMMUNICATOR_H
#define CT_COMMUNICATOR_H

#include "src/runtime/attachment.h"
#include "src/runtime/topology.h"
#include "src/runtime/wire.h"
#include "src/selector/selector.h"

typedef struct ct_staged ct_staged;

/* Until a call might go to an own algorithm, a communicator is not connected, and its plans are
 * those for any layout. */
typedef struct {
    int size;
    int rank;
    const ct_plan *plans[COLLTUNE_COLLECTIVE_COUNT];
    const ct_placement *placement; /* NULL unless connected */
    ct_wire wire;
    MPI_Comm comm;
    int calls_since_barrier;
    bool is_left_to_mpi; /* for good, and on every rank */
    bool knows_layout;   /* so its non-blocking collectives' plans are those for it */
    ct_plan *forced;     /* what stands in for the table, or NULL */
    /* The last pair that a reduction was allowed with. */
    MPI_Datatype checked_type;
    MPI_Op checked_op;
    ct_operator *kernel;
    bool can_share; /* it can be reduced in shared memory */
    /* How many alltoallv calls go to the MPI now, and how many did after the last that did not pay.
     */
    int calls_to_pass, calls_passed;
    /* See staging.h. */
    ct_staged *staged; /* this call's buffers that must go back to a GPU */
    bool has_staged;   /* in any call */
    int64_t bytes_since_review;
} ct_communicator;

void ct_communicators_start(void);
void ct_communicators_stop(void);

/* A thread's last communicator. It is stale once any has been freed, since handles are reused. */
typedef struct {
    MPI_Comm comm;
    ct_communicator *state;
    unsigned long epoch;
} ct_recent;

extern _Thread_local ct_recent ct_last_used;

/* NULL unless it is this thread's last. */
static inline ct_communicator *ct_communicator_at_hand(MPI_Comm comm)
{
    const ct_recent *recent = &ct_last_used;
    return recent->comm == comm && recent->epoch == ct_attachments_epoch() ? recent->state : NULL;
}

ct_communicator *ct_communicator_find(MPI_Comm comm);

/* NULL if the selector is off, or if the handle is null. It sends no messages. */
static inline ct_communicator *ct_communicator_of(MPI_Comm comm)
{
    if (!ct_selector.active)
        return NULL;
    ct_communicator *state = ct_communicator_at_hand(comm);
    return state ? state : ct_communicator_find(comm);
}

/* A rank can leave such a collective before the others have entered it. */
static inline bool ct_lets_ranks_run_ahead(colltune_collective collective)
{
    const unsigned loose = 1U << COLLTUNE_BCAST | 1U << COLLTUNE_REDUCE | 1U << COLLTUNE_GATHER |
                           1U << COLLTUNE_GATHERV | 1U << COLLTUNE_SCATTER |
                           1U << COLLTUNE_SCATTERV | 1U << COLLTUNE_REDUCE_SCATTER |
                           1U << COLLTUNE_SCAN | 1U << COLLTUNE_EXSCAN;
    return loose >> collective & 1;
}

/* For a call that might go to an own algorithm, on a communicator that is not connected. */
const ct_plan *ct_communicator_first_plan(ct_communicator *state, colltune_collective collective,
                                          int bytes);

/* NULL for the MPI's collective. It is collective if it connects the communicator. */
static inline const ct_plan *ct_communicator_plan(ct_communicator *state,
                                                  colltune_collective collective, int bytes)
{
    const ct_plan *list = state->plans[collective];
    const ct_plan *plan = list ? ct_plan_at(list, (uint32_t)bytes) : NULL;
    if (!plan || !plan->algorithm)
        return NULL;
    if (!state->placement)
        return ct_communicator_first_plan(state, collective, bytes);
    return !plan->algorithm->shares || (state->wire.lane && state->placement->nodes == 1) ? plan
                                                                                          : NULL;
}

/* NULL for the MPI's own choice. It sends no messages. */
const ct_plan *ct_communicator_nonblocking_plan(ct_communicator *state,
                                                colltune_collective collective, int bytes);

#endif
