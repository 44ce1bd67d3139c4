#include "src/selector/communicator.h"

#include "src/runtime/connection.h"
#include "src/selector/steering.h"

#include <stdlib.h>
#include <string.h>

/* No MPI sends a longer message before its receiver is ready. */
enum { LONGEST_EAGER_BYTES = 64 << 10 };

_Thread_local ct_recent ct_last_used;

static void disconnect(ct_communicator *state)
{
    if (state->placement)
        ct_wire_close(&state->wire, state->placement);
    state->placement = NULL;
}

static void forget(void *attachment)
{
    ct_communicator *state = attachment;
    disconnect(state);
    free(state->forced);
    free(state);
}

/* A rank that cannot follow the table must not quietly do something other than the rest. */
static ct_communicator *attach(MPI_Comm comm)
{
    ct_communicator *state = calloc(1, sizeof *state);
    if (!state || !ct_attachment_set(comm, state)) {
        free(state);
        PMPI_Abort(comm, MPI_ERR_NO_MEM);
        return NULL;
    }
    *state = (ct_communicator){
        .comm = comm, .checked_type = MPI_DATATYPE_NULL, .checked_op = MPI_OP_NULL};
    int inter = 0;
    PMPI_Comm_test_inter(comm, &inter);
    PMPI_Comm_size(comm, &state->size);
    PMPI_Comm_rank(comm, &state->rank);
    state->is_left_to_mpi = inter || state->size < 2 || state->size > CT_MAX_RANKS;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (ct_selector.plans && !state->is_left_to_mpi)
            state->plans[each] = ct_plans_for_any_layout(ct_selector.plans, each);
    return state;
}

ct_communicator *ct_communicator_find(MPI_Comm comm)
{
    unsigned long epoch = ct_attachments_epoch();
    void *state = NULL;
    if (!ct_attachment_find(comm, &state))
        return NULL;
    ct_last_used = (ct_recent){comm, state ? state : attach(comm), epoch};
    return ct_last_used.state;
}

/* A communicator with ranks of another job has no nodes. */
static void settle_nonblocking(ct_communicator *state, const ct_placement *placement)
{
    for (colltune_collective each = COLLTUNE_IALLGATHER;
         !state->forced && each < COLLTUNE_COLLECTIVE_COUNT; each++)
        state->plans[each] = placement->nodes > 0 ? ct_plans_for(ct_selector.plans, each,
                                                                 ct_placement_layout(placement))
                                                  : NULL;
    state->knows_layout = true;
}

const ct_plan *ct_communicator_nonblocking_plan(ct_communicator *state,
                                                colltune_collective collective, int bytes)
{
    const ct_plan *list = state->plans[collective];
    const ct_plan *plan = list ? ct_plan_at(list, (uint32_t)bytes) : NULL;
    if (!plan || !plan->algorithm)
        return NULL;
    if (state->knows_layout)
        return plan;
    ct_placement placement = {0};
    if (!ct_placement_find(state->comm, ct_selector.seats, &placement))
        PMPI_Abort(state->comm, MPI_ERR_NO_MEM);
    settle_nonblocking(state, &placement);
    ct_placement_free(&placement);
    return ct_communicator_nonblocking_plan(state, collective, bytes);
}

/* Leaves it unconnected if no plan has an own algorithm. All ranks see one layout, and so agree. */
static void connect_and_settle(ct_communicator *state)
{
    state->placement = ct_wire_connect(&state->wire, state->comm);
    if (state->placement)
        settle_nonblocking(state, state->placement);
    bool any = false;
    for (colltune_collective each = 0; !ct_is_nonblocking(each); each++) {
        if (!state->placement)
            state->plans[each] = NULL;
        else if (!state->forced)
            state->plans[each] =
                ct_plans_for(ct_selector.plans, each, ct_placement_layout(state->placement));
        any |= state->plans[each] != NULL;
    }
    state->is_left_to_mpi = !state->placement;
    if (!any)
        disconnect(state);
}

/* Connecting waits for all ranks. A thread that waits where the MPI would not spins inside the MPI,
 * and each call of the rank's other threads then takes a time slice. */
const ct_plan *ct_communicator_first_plan(ct_communicator *state, colltune_collective collective,
                                          int bytes)
{
    if (ct_selector.threaded && ct_lets_ranks_run_ahead(collective) && bytes <= LONGEST_EAGER_BYTES)
        return NULL;
    connect_and_settle(state);
    return ct_communicator_plan(state, collective, bytes);
}

bool ct_selector_force(MPI_Comm comm, colltune_collective collective, const colltune_choice *choice)
{
    ct_communicator *state = ct_communicator_of(comm);
    if (!state || state->is_left_to_mpi)
        return state || ct_choice_is_default(choice);
    memset(state->plans, 0, sizeof state->plans);
    state->calls_to_pass = state->calls_passed = 0;
    if (!state->forced && !(state->forced = calloc(2, sizeof(ct_plan))))
        return false;
    state->forced[1].from_bytes = CT_PLANS_END;
    bool known = ct_plan_from(collective, choice, state->forced);
    if (known && state->forced->algorithm)
        state->plans[collective] = state->forced;
    return known;
}

void ct_communicators_start(void)
{
    ct_connections_start(ct_selector.threaded, ct_selector.seats);
    ct_attachments_start(forget);
    ct_steering_start();
    /* Now, while there is sure to be a slot for it. */
    ct_communicator *world = ct_selector.plans ? ct_communicator_find(MPI_COMM_WORLD) : NULL;
    if (world && !world->is_left_to_mpi)
        connect_and_settle(world);
}

void ct_communicators_stop(void)
{
    ct_attachments_stop();
    ct_connections_stop();
}
