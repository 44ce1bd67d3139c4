/* What the selector keeps for each of the program's communicators. */
#ifndef CT_COMMUNICATOR_H
#define CT_COMMUNICATOR_H

#include "src/selector/algorithms.h"
#include "src/selector/placement.h"
#include "src/selector/selector.h"

#include <stdatomic.h>

/* A rule, ready to be carried out. */
typedef struct {
    uint64_t from_bytes;
    const ct_own_algorithm *algorithm; /* NULL for the MPI's own collective */
    int index;                         /* of the algorithm, or -1 */
    int segment_bytes;
    int branches;
} ct_plan;

typedef struct {
    int size;
    int rank;
    /* By ascending size, and then one from UINT64_MAX. NULL where all calls go to the MPI. */
    ct_plan *plans[COLLTUNE_COLLECTIVE_COUNT];
    ct_placement placement;
    ct_wire wire;          /* connected by the first call that needs it */
    bool must_not_connect; /* the same on every rank */
    MPI_Comm comm;
    /* The last pair that a reduction was allowed with. */
    MPI_Datatype checked_type;
    MPI_Op checked_op;
} ct_communicator;

/* False if the rule names an algorithm or a parameter that this library lacks. */
bool ct_plan_from(colltune_collective collective, const ct_rule *rule, ct_plan *plan);

void ct_communicators_start(void);
void ct_communicators_stop(void);

/* A thread's last communicator. It is stale once any has been freed, since handles are reused. */
typedef struct {
    MPI_Comm comm;
    ct_communicator *state;
    unsigned long freed;
} ct_recent;

extern _Thread_local ct_recent ct_last_used;
extern atomic_ulong ct_communicators_freed;

static inline void ct_communicators_expire(void)
{
    atomic_fetch_add_explicit(&ct_communicators_freed, 1, memory_order_release);
}

ct_communicator *ct_communicator_find(MPI_Comm comm);

/* NULL if the selector is off, or if the handle is null. It sends no messages. */
static inline ct_communicator *ct_communicator_of(MPI_Comm comm)
{
    if (!ct_selector.active)
        return NULL;
    const ct_recent *recent = &ct_last_used;
    bool fresh =
        recent->comm == comm &&
        recent->freed == atomic_load_explicit(&ct_communicators_freed, memory_order_acquire);
    return fresh ? recent->state : ct_communicator_find(comm);
}

/* Gives the wire the ranks' addresses. Collective. False if all calls must go to the MPI. */
bool ct_communicator_connect(ct_communicator *state);

static inline bool ct_communicator_is_ready(ct_communicator *state)
{
    return state->wire.addresses || ct_communicator_connect(state);
}

#endif
