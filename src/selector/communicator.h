/* What the selector keeps for each of the program's communicators. */
#ifndef CT_COMMUNICATOR_H
#define CT_COMMUNICATOR_H

#include "src/runtime/attachment.h"
#include "src/runtime/topology.h"
#include "src/runtime/wire.h"
#include "src/selector/selector.h"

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
    ct_plan *forced;     /* what stands in for the table, or NULL */
    /* The last pair that a reduction was allowed with. */
    MPI_Datatype checked_type;
    MPI_Op checked_op;
} ct_communicator;

void ct_communicators_start(bool threaded);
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

/* Collective. It settles the plans, and leaves it unconnected if none has an own algorithm. */
void ct_communicator_connect(ct_communicator *state);

/* NULL for the MPI's collective. The first call that might get another answer is collective. */
static inline const ct_plan *ct_communicator_plan(ct_communicator *state,
                                                  colltune_collective collective, int bytes)
{
    for (; state->plans[collective]; ct_communicator_connect(state)) {
        const ct_plan *plan = ct_plan_at(state->plans[collective], (uint32_t)bytes);
        if (!plan->algorithm || state->placement)
            return plan->algorithm ? plan : NULL;
    }
    return NULL;
}

#endif
