#include "src/selector/dispatch.h"

#include "src/algorithms/shared/lane.h"
#include "src/runtime/kernels.h"

bool ct_is_buffer(const void *buffer, MPI_Datatype type)
{
    if (buffer)
        return buffer != MPI_IN_PLACE;
    ct_element element;
    ct_describe(type, &element);
    return !element.dense || element.size == 0;
}

static bool commutes(MPI_Op op)
{
    int answer = 0;
    PMPI_Op_commutative(op, &answer);
    return answer;
}

static bool fits_shared_memory(MPI_Datatype type)
{
    ct_element element;
    ct_describe(type, &element);
    return element.dense && element.size <= CT_WIDEST_SHARED_ELEMENT;
}

bool ct_check_operation(ct_communicator *state, MPI_Datatype type, MPI_Op op)
{
    ct_operator *kernel = ct_kernel_for(type, op);
    if (!kernel && !ct_can_reduce(type, op))
        return false;
    /* Only a predefined operation must have the same datatype on all ranks, so that they agree. */
    bool type_decides = !kernel && ct_op_is_predefined(op);
    state->kernel = kernel;
    state->can_share = type_decides ? fits_shared_memory(type) : kernel != NULL;
    /* A derived type's handle may be freed, and come back for another type. */
    state->checked_type = type_decides && !ct_type_is_predefined(type) ? MPI_DATATYPE_NULL : type;
    state->checked_op = op;
    return true;
}

bool ct_can_serve_without_kernel(const ct_dispatch *call, MPI_Op op)
{
    const ct_algorithm *algorithm = call->plan->algorithm;
    return algorithm->shares ? call->state->can_share : !algorithm->reorders || commutes(op);
}

static int hold_back(ct_communicator *state)
{
    if (!ct_lets_ranks_run_ahead((colltune_collective)state->wire.collective) ||
        ++state->calls_since_barrier < ct_selector.calls_per_barrier)
        return MPI_SUCCESS;
    state->calls_since_barrier = 0;
    return PMPI_Barrier(state->comm);
}

int ct_finish(const ct_dispatch *call)
{
    ct_wire *wire = &call->state->wire;
    if (call->state->staged)
        ct_unstage(call->state);
    int error = wire->sink.error;
    if (wire->arena) {
        /* After a failure, a message may still be on its way into the scratch memory. */
        if (error != MPI_SUCCESS)
            ct_arena_retire(wire->arena, &wire->retired);
        ct_arena_give_back(wire->arena);
        wire->arena = NULL;
    }
    int held = ct_selector.calls_per_barrier > 0 ? hold_back(call->state) : MPI_SUCCESS;
    int reviewed = ct_selector.has_gpus ? ct_review_staging(call->state, call->bytes) : MPI_SUCCESS;
    if (error == MPI_SUCCESS)
        return held != MPI_SUCCESS ? held : reviewed;
    wire->has_failed = true;
    PMPI_Comm_call_errhandler(call->state->comm, error);
    return error;
}
