/* From a call's arguments to an own algorithm, or to the MPI.
 *
 * All ranks must decide alike, so a decision rests only on what MPI requires to agree: the size in
 * bytes, the root, the operation. A call that is plainly wrong goes to the MPI, which reports it.
 */
#ifndef CT_DISPATCH_H
#define CT_DISPATCH_H

#include "src/runtime/elements.h"
#include "src/selector/communicator.h"
#include "src/selector/serve.h"
#include "src/selector/staging.h"
#include "src/selector/summary.h"

#include <limits.h>

/* A call that an own algorithm will serve. */
typedef struct {
    ct_communicator *state;
    const ct_plan *plan; /* NULL if it goes to the MPI after all */
    int bytes;
} ct_dispatch;

/* 0 for what cannot be served, be it empty, wrong, or too large to count in an int. */
static inline int ct_bytes_of(int64_t count, MPI_Datatype type)
{
    int size = ct_usual_type_size(type);
    if (count <= 0 || count > INT_MAX)
        return 0;
    if (size == 0 && type != MPI_DATATYPE_NULL && type)
        PMPI_Type_size(type, &size);
    return size > 0 && count * size <= INT_MAX ? (int)(count * size) : 0;
}

/* The fast path, which calls nothing. False where it cannot tell, as with a `count` of 0. */
static inline bool ct_is_plainly_default(MPI_Comm comm, colltune_collective collective, int count,
                                         MPI_Datatype type)
{
    if (!ct_selector.active)
        return true;
    const ct_communicator *state = ct_communicator_at_hand(comm);
    if (!state || ct_selector.counting)
        return false;
    if (!state->plans[collective])
        return true;
    int64_t bytes = (int64_t)count * ct_usual_type_size(type);
    return bytes > 0 && bytes <= INT_MAX &&
           !ct_plan_at(state->plans[collective], (uint32_t)bytes)->algorithm;
}

/* Nothing but the communicator is looked at where the table has no rule for it. */
static inline ct_dispatch ct_choose(ct_communicator *state, colltune_collective collective,
                                    int64_t count, MPI_Datatype type)
{
    ct_dispatch call = {state, NULL, 0};
    if (!state || !state->plans[collective])
        return call;
    call.bytes = ct_bytes_of(count, type);
    bool fits =
        !ct_collectives[collective].sized_by_block || (int64_t)call.bytes * state->size <= INT_MAX;
    if (fits && (call.bytes > 0 || collective == COLLTUNE_BARRIER))
        call.plan = ct_communicator_plan(state, collective, call.bytes);
    return call;
}

/* A call counts once, on its communicator's first rank. */
static inline int ct_decline(const ct_dispatch *call, colltune_collective collective)
{
    if (ct_selector.counting && call->state && call->state->rank == 0)
        ct_summary_count(collective, -1);
    return CT_UNSERVED;
}

static inline bool ct_is_root(const ct_dispatch *call, int root)
{
    return call->state && call->state->rank == root;
}

static inline bool ct_is_rank(const ct_dispatch *call, int root)
{
    return root >= 0 && root < call->state->size;
}

/* Neither MPI_IN_PLACE nor a null pointer, unless the type is empty or has absolute addresses. */
bool ct_is_buffer(const void *buffer, MPI_Datatype type);

/* Makes the pair the communicator's checked one, unless the MPI refuses it. */
bool ct_check_operation(ct_communicator *state, MPI_Datatype type, MPI_Op op);

bool ct_can_serve_without_kernel(const ct_dispatch *call, MPI_Op op);

/* Whether the algorithm can serve this operation on this type. */
static inline bool ct_can_serve(const ct_dispatch *call, MPI_Datatype type, MPI_Op op)
{
    ct_communicator *state = call->state;
    return ((type == state->checked_type && op == state->checked_op) ||
            ct_check_operation(state, type, op)) &&
           (state->kernel || ct_can_serve_without_kernel(call, op));
}

/* Sets up a task on bytes. It is filled where it
 * lies, since copying a structure that has just been written stalls the processor. */
static inline void ct_begin(const ct_dispatch *call, ct_task *task)
{
    ct_communicator *state = call->state;
    const ct_plan *plan = call->plan;
    state->wire.sink.error = MPI_SUCCESS;
    state->wire.collective = (int)plan->algorithm->collective;
    if (ct_selector.counting && state->rank == 0)
        ct_summary_count(plan->algorithm->collective, plan->index);
    task->sink = &state->wire.sink;
    task->element = CT_BYTE_ELEMENT;
    task->in = task->out = NULL;
    task->count = call->bytes;
    task->starts = NULL;
    task->segment_bytes = plan->segment_bytes;
    task->branches = plan->branches;
    task->lane = state->wire.lane;
}

static inline void ct_carry_out(const ct_dispatch *call, ct_task *task, int root)
{
    ct_algorithm_run(call->plan->algorithm, task, call->state->placement, root);
}

/* Returns the call's error code, after the communicator's handler has seen it. */
int ct_finish(const ct_dispatch *call);

#endif
