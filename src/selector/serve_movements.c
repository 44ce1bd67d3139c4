/* The collectives that only move data. */
#include "src/selector/dispatch.h"

/* One of a call's two buffers. */
typedef struct {
    const void *buffer;
    int count; /* of one block */
    MPI_Datatype type;
} side;

static bool holds_blocks(const ct_dispatch *call, side s)
{
    return ct_bytes_of(s.count, s.type) == call->bytes && ct_is_buffer(s.buffer, s.type);
}

static ct_view open_side(ct_communicator *state, side s, int blocks, bool filled, ct_buffer_use use)
{
    int count = blocks * s.count;
    return ct_view_open(&state->wire.sink, ct_on_host(state, s.buffer, count, s.type, use), count,
                        s.type, filled);
}

__attribute__((flatten)) int ct_serve_barrier(MPI_Comm comm)
{
    ct_dispatch call = ct_choose(ct_communicator_of(comm), COLLTUNE_BARRIER, 0, MPI_DATATYPE_NULL);
    if (!call.plan)
        return ct_decline(&call, COLLTUNE_BARRIER);
    ct_task task;
    ct_begin(&call, &task);
    ct_carry_out(&call, &task, 0);
    return ct_finish(&call);
}

__attribute__((flatten)) int ct_serve_bcast(void *buffer, int count, MPI_Datatype datatype,
                                            int root, MPI_Comm comm)
{
    ct_dispatch call = ct_choose(ct_communicator_of(comm), COLLTUNE_BCAST, count, datatype);
    if (!call.plan || !ct_is_rank(&call, root) || !ct_is_buffer(buffer, datatype))
        return ct_decline(&call, COLLTUNE_BCAST);
    bool is_root = ct_is_root(&call, root);
    ct_task task;
    ct_begin(&call, &task);
    ct_view view = open_side(call.state, (side){buffer, count, datatype}, 1, is_root,
                             is_root ? CT_ONLY_READ : CT_WRITTEN);
    task.in = task.out = view.bytes;
    ct_carry_out(&call, &task, root);
    if (!is_root)
        ct_view_store(task.sink, &view);
    return ct_finish(&call);
}

/* Gather, scatter and allgather pair one block with a buffer of all blocks. `all` counts only where
 * `has_all`, and there `own` may be MPI_IN_PLACE. */
__attribute__((always_inline)) static inline int one_and_all(ct_communicator *state,
                                                             colltune_collective collective,
                                                             side own, side all, bool has_all,
                                                             int root)
{
    side telling = has_all ? all : own;
    ct_dispatch call = ct_choose(state, collective, telling.count, telling.type);
    bool in_place = has_all && own.buffer == MPI_IN_PLACE;
    if (!call.plan || !ct_is_rank(&call, root) || !ct_is_buffer(telling.buffer, telling.type) ||
        (has_all && !in_place && !holds_blocks(&call, own)))
        return ct_decline(&call, collective);
    bool scatters = collective == COLLTUNE_SCATTER;
    ct_task task;
    ct_begin(&call, &task);
    ct_view blocks = has_all ? open_side(state, all, state->size, scatters || in_place,
                                         scatters ? CT_ONLY_READ : CT_WRITTEN)
                             : (ct_view){0};
    ct_view block = in_place
                        ? (ct_view){0}
                        : open_side(state, own, 1, !scatters, scatters ? CT_WRITTEN : CT_ONLY_READ);
    char *own_bytes =
        in_place ? blocks.bytes + (size_t)state->rank * (size_t)call.bytes : block.bytes;
    task.in = scatters ? blocks.bytes : own_bytes;
    task.out = scatters ? own_bytes : blocks.bytes;
    ct_carry_out(&call, &task, root);
    ct_view_store(task.sink, scatters ? &block : &blocks);
    return ct_finish(&call);
}

int ct_serve_gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                    int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    return one_and_all(state, COLLTUNE_GATHER, (side){sendbuf, sendcount, sendtype},
                       (side){recvbuf, recvcount, recvtype}, state && state->rank == root, root);
}

int ct_serve_scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                     int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    return one_and_all(state, COLLTUNE_SCATTER, (side){recvbuf, recvcount, recvtype},
                       (side){sendbuf, sendcount, sendtype}, state && state->rank == root, root);
}

__attribute__((flatten)) int ct_serve_allgather(const void *sendbuf, int sendcount,
                                                MPI_Datatype sendtype, void *recvbuf, int recvcount,
                                                MPI_Datatype recvtype, MPI_Comm comm)
{
    return one_and_all(ct_communicator_of(comm), COLLTUNE_ALLGATHER,
                       (side){sendbuf, sendcount, sendtype}, (side){recvbuf, recvcount, recvtype},
                       true, 0);
}

__attribute__((flatten)) int ct_serve_alltoall(const void *sendbuf, int sendcount,
                                               MPI_Datatype sendtype, void *recvbuf, int recvcount,
                                               MPI_Datatype recvtype, MPI_Comm comm)
{
    ct_dispatch call = ct_choose(ct_communicator_of(comm), COLLTUNE_ALLTOALL, recvcount, recvtype);
    bool in_place = sendbuf == MPI_IN_PLACE;
    side in = {sendbuf, sendcount, sendtype};
    if (!call.plan || !ct_is_buffer(recvbuf, recvtype) || (!in_place && !holds_blocks(&call, in)))
        return ct_decline(&call, COLLTUNE_ALLTOALL);
    ct_task task;
    ct_begin(&call, &task);
    ct_view out = open_side(call.state, (side){recvbuf, recvcount, recvtype}, call.state->size,
                            in_place, CT_WRITTEN);
    task.out = out.bytes;
    task.in = in_place ? ct_scratch(&task, out.size)
                       : open_side(call.state, in, call.state->size, true, CT_ONLY_READ).bytes;
    if (in_place)
        ct_copy(&task, out.bytes, (ct_slice){(char *)task.in, out.size});
    ct_carry_out(&call, &task, 0);
    ct_view_store(task.sink, &out);
    return ct_finish(&call);
}
