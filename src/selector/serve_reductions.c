/* The reductions. */
#include "src/selector/dispatch.h"

/* Turns a task on bytes into one on the program's elements, of which the rank receives `kept`. */
static void set_operands(const ct_dispatch *call, ct_task *task, const void *in, void *out,
                         int count, int kept, MPI_Datatype type, MPI_Op op)
{
    ct_describe(type, &task->element);
    task->element.op = CT_WORD_OF(op);
    task->element.kernel = call->state->kernel;
    if (!call->state->can_share)
        task->lane = NULL;
    bool in_place = in == MPI_IN_PLACE;
    task->out = ct_on_host(call->state, out, in_place ? count : kept, type, CT_WRITTEN);
    task->in = in_place ? task->out : ct_on_host(call->state, in, count, type, CT_ONLY_READ);
    task->count = count;
}

/* For the reductions of one vector. */
__attribute__((always_inline)) static inline int
reduce(colltune_collective collective, CT_OPERANDS(int count), int root, MPI_Comm comm)
{
    ct_dispatch call = ct_choose(ct_communicator_of(comm), collective, count, datatype);
    bool receives = collective == COLLTUNE_EXSCAN
                        ? !ct_is_root(&call, 0) || sendbuf == MPI_IN_PLACE
                        : collective != COLLTUNE_REDUCE || ct_is_root(&call, root);
    if (!call.plan || !ct_is_rank(&call, root) || !ct_can_serve(&call, datatype, op) ||
        (receives && !ct_is_buffer(recvbuf, datatype)) ||
        (!(receives && sendbuf == MPI_IN_PLACE) && !ct_is_buffer(sendbuf, datatype)))
        return ct_decline(&call, collective);
    ct_task task;
    ct_begin(&call, &task);
    set_operands(&call, &task, sendbuf, receives ? recvbuf : NULL, count, receives ? count : 0,
                 datatype, op);
    ct_carry_out(&call, &task, root);
    return ct_finish(&call);
}

__attribute__((flatten)) int ct_serve_allreduce(CT_OPERANDS(int count), MPI_Comm comm)
{
    return reduce(COLLTUNE_ALLREDUCE, sendbuf, recvbuf, count, datatype, op, 0, comm);
}

int ct_serve_scan(CT_OPERANDS(int count), MPI_Comm comm)
{
    return reduce(COLLTUNE_SCAN, sendbuf, recvbuf, count, datatype, op, 0, comm);
}

int ct_serve_exscan(CT_OPERANDS(int count), MPI_Comm comm)
{
    return reduce(COLLTUNE_EXSCAN, sendbuf, recvbuf, count, datatype, op, 0, comm);
}

__attribute__((flatten)) int ct_serve_reduce(CT_OPERANDS(int count), int root, MPI_Comm comm)
{
    return reduce(COLLTUNE_REDUCE, sendbuf, recvbuf, count, datatype, op, root, comm);
}

/* A rank that gets nothing needs no buffer for it, unless that holds its input. */
static bool can_reduce_scatter(const ct_dispatch *call, const void *in, const void *out,
                               int own_count, MPI_Datatype type, MPI_Op op)
{
    return call->plan && ct_can_serve(call, type, op) &&
           ct_is_buffer(in == MPI_IN_PLACE ? out : in, type) &&
           (own_count == 0 || ct_is_buffer(out, type));
}

int ct_serve_reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount,
                                  MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    int64_t total = state ? (int64_t)recvcount * state->size : 0;
    ct_dispatch call = ct_choose(state, COLLTUNE_REDUCE_SCATTER_BLOCK, total, datatype);
    if (!can_reduce_scatter(&call, sendbuf, recvbuf, recvcount, datatype, op))
        return ct_decline(&call, COLLTUNE_REDUCE_SCATTER_BLOCK);
    ct_task task;
    ct_begin(&call, &task);
    set_operands(&call, &task, sendbuf, recvbuf, (int)total, recvcount, datatype, op);
    ct_carry_out(&call, &task, 0);
    return ct_finish(&call);
}

/* 0 if any is negative. */
static int64_t total_of(const ct_communicator *state, const int *counts)
{
    int64_t total = 0;
    for (int rank = 0;
         state && state->plans[COLLTUNE_REDUCE_SCATTER] && counts && rank < state->size; rank++) {
        if (counts[rank] < 0)
            return 0;
        total += counts[rank];
    }
    return total;
}

int ct_serve_reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                            MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    int64_t total = total_of(state, recvcounts);
    ct_dispatch call = ct_choose(state, COLLTUNE_REDUCE_SCATTER, total, datatype);
    if (!call.plan ||
        !can_reduce_scatter(&call, sendbuf, recvbuf, recvcounts[state->rank], datatype, op))
        return ct_decline(&call, COLLTUNE_REDUCE_SCATTER);
    ct_task task;
    ct_begin(&call, &task);
    set_operands(&call, &task, sendbuf, recvbuf, (int)total, recvcounts[state->rank], datatype, op);
    int *starts = ct_scratch_ints(&task, state->size);
    for (int rank = 0, start = 0; starts && rank < state->size; start += recvcounts[rank++])
        starts[rank] = start;
    task.starts = starts;
    ct_carry_out(&call, &task, 0);
    return ct_finish(&call);
}
