/* The collectives, as a C program calls them. */
#include "src/guest/next.h"
#include "src/selector/dispatch.h"

/* The exported function calls nothing that returns to it, so it need not save its arguments.
 * `count` and `type` give the call's size, where every rank has it in the same place. */
#define WRAP(Name, name, NAME, count, type, parameters, arguments)                               \
    static void *_Atomic next_##name;                                                            \
                                                                                                 \
    __attribute__((noinline)) static int try_##name parameters                                   \
    {                                                                                            \
        int error = ct_serve_##name arguments;                                                   \
        if (error != CT_UNSERVED)                                                                \
            return error;                                                                        \
        __typeof__(MPI_##Name) *next = ct_next(&next_##name, "MPI_" #Name, (void *)PMPI_##Name); \
        return next arguments;                                                                   \
    }                                                                                            \
                                                                                                 \
    CT_EXPORT int MPI_##Name parameters                                                          \
    {                                                                                            \
        __typeof__(MPI_##Name) *next = atomic_load_explicit(&next_##name, memory_order_relaxed); \
        if (next && ct_is_plainly_default(comm, COLLTUNE_##NAME, count, type))                   \
            return next arguments;                                                               \
        return try_##name arguments;                                                             \
    }

#define WRAP_UNSIZED(Name, name, NAME, ...) WRAP(Name, name, NAME, 0, MPI_BYTE, __VA_ARGS__)

WRAP_UNSIZED(Barrier, barrier, BARRIER, (MPI_Comm comm), (comm))

WRAP(Bcast, bcast, BCAST, count, datatype,
     (void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm),
     (buffer, count, datatype, root, comm))

WRAP_UNSIZED(Gather, gather, GATHER, (CT_SEND(int), CT_RECEIVE(int), int root, MPI_Comm comm),
             (CT_SENT, CT_RECEIVED, root, comm))

WRAP_UNSIZED(Scatter, scatter, SCATTER, (CT_SEND(int), CT_RECEIVE(int), int root, MPI_Comm comm),
             (CT_SENT, CT_RECEIVED, root, comm))

WRAP(Allgather, allgather, ALLGATHER, recvcount, recvtype,
     (CT_SEND(int), CT_RECEIVE(int), MPI_Comm comm), (CT_SENT, CT_RECEIVED, comm))

WRAP(Alltoall, alltoall, ALLTOALL, recvcount, recvtype,
     (CT_SEND(int), CT_RECEIVE(int), MPI_Comm comm), (CT_SENT, CT_RECEIVED, comm))

WRAP(Allreduce, allreduce, ALLREDUCE, count, datatype, (CT_OPERANDS(int count), MPI_Comm comm),
     (sendbuf, recvbuf, count, datatype, op, comm))

WRAP(Scan, scan, SCAN, count, datatype, (CT_OPERANDS(int count), MPI_Comm comm),
     (sendbuf, recvbuf, count, datatype, op, comm))

WRAP(Exscan, exscan, EXSCAN, count, datatype, (CT_OPERANDS(int count), MPI_Comm comm),
     (sendbuf, recvbuf, count, datatype, op, comm))

WRAP(Reduce, reduce, REDUCE, count, datatype, (CT_OPERANDS(int count), int root, MPI_Comm comm),
     (sendbuf, recvbuf, count, datatype, op, root, comm))

WRAP_UNSIZED(Reduce_scatter_block, reduce_scatter_block, REDUCE_SCATTER_BLOCK,
             (CT_OPERANDS(int recvcount), MPI_Comm comm),
             (sendbuf, recvbuf, recvcount, datatype, op, comm))

WRAP_UNSIZED(Reduce_scatter, reduce_scatter, REDUCE_SCATTER,
             (CT_OPERANDS(const int recvcounts[]), MPI_Comm comm),
             (sendbuf, recvbuf, recvcounts, datatype, op, comm))

WRAP_UNSIZED(Gatherv, gatherv, GATHERV,
             (CT_SEND(int), CT_RECEIVE_V(int, int), int root, MPI_Comm comm),
             (CT_SENT, CT_RECEIVED_V, root, comm))

WRAP_UNSIZED(Scatterv, scatterv, SCATTERV,
             (CT_SEND_V(int, int), CT_RECEIVE(int), int root, MPI_Comm comm),
             (CT_SENT_V, CT_RECEIVED, root, comm))

WRAP_UNSIZED(Allgatherv, allgatherv, ALLGATHERV,
             (CT_SEND(int), CT_RECEIVE_V(int, int), MPI_Comm comm), (CT_SENT, CT_RECEIVED_V, comm))

WRAP_UNSIZED(Alltoallv, alltoallv, ALLTOALLV, (CT_EXCHANGE_V(int, int), MPI_Comm comm),
             (CT_EXCHANGED_V, comm))
