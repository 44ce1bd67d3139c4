/* MPI 4's calls with 64-bit counts. One rank may use them where another does not, so they must take
 * the same path. A count beyond an int means 2 GiB or more, which all ranks leave to the MPI. */
#include "src/guest/next.h"
#include "src/selector/dispatch.h"

#if MPI_VERSION >= 4

#include <stdlib.h>

#define WRAP(Name, narrow, attempt, parameters, arguments)    \
    CT_EXPORT int MPI_##Name##_c parameters                   \
    {                                                         \
        CT_FIND_NEXT(MPI_##Name##_c);                         \
        int error = (narrow) ? (attempt) : CT_UNSERVED;       \
        return error == CT_UNSERVED ? next arguments : error; \
    }

static bool fits(MPI_Count count)
{
    return count >= INT_MIN && count <= INT_MAX;
}

WRAP(Bcast, fits(count), ct_serve_bcast(buffer, (int)count, datatype, root, comm),
     (void *buffer, MPI_Count count, MPI_Datatype datatype, int root, MPI_Comm comm),
     (buffer, count, datatype, root, comm))

WRAP(Reduce, fits(count), ct_serve_reduce(sendbuf, recvbuf, (int)count, datatype, op, root, comm),
     (CT_OPERANDS(MPI_Count count), int root, MPI_Comm comm),
     (sendbuf, recvbuf, count, datatype, op, root, comm))

WRAP(Allreduce, fits(count), ct_serve_allreduce(sendbuf, recvbuf, (int)count, datatype, op, comm),
     (CT_OPERANDS(MPI_Count count), MPI_Comm comm), (sendbuf, recvbuf, count, datatype, op, comm))

WRAP(Scan, fits(count), ct_serve_scan(sendbuf, recvbuf, (int)count, datatype, op, comm),
     (CT_OPERANDS(MPI_Count count), MPI_Comm comm), (sendbuf, recvbuf, count, datatype, op, comm))

WRAP(Exscan, fits(count), ct_serve_exscan(sendbuf, recvbuf, (int)count, datatype, op, comm),
     (CT_OPERANDS(MPI_Count count), MPI_Comm comm), (sendbuf, recvbuf, count, datatype, op, comm))

WRAP(Reduce_scatter_block, fits(recvcount),
     ct_serve_reduce_scatter_block(sendbuf, recvbuf, (int)recvcount, datatype, op, comm),
     (CT_OPERANDS(MPI_Count recvcount), MPI_Comm comm),
     (sendbuf, recvbuf, recvcount, datatype, op, comm))

static int reduce_scatter(CT_OPERANDS(const MPI_Count recvcounts[]), MPI_Comm comm)
{
    const ct_communicator *state = ct_communicator_of(comm);
    bool narrow = state && state->plans[COLLTUNE_REDUCE_SCATTER];
    for (int rank = 0; narrow && rank < state->size; rank++)
        narrow = fits(recvcounts[rank]);
    if (!narrow)
        return CT_UNSERVED;
    int *counts = calloc((size_t)state->size, sizeof(int));
    if (!counts)
        return PMPI_Abort(comm, MPI_ERR_NO_MEM);
    for (int rank = 0; rank < state->size; rank++)
        counts[rank] = (int)recvcounts[rank];
    int error = ct_serve_reduce_scatter(sendbuf, recvbuf, counts, datatype, op, comm);
    free(counts);
    return error;
}

WRAP(Reduce_scatter, recvcounts, reduce_scatter(sendbuf, recvbuf, recvcounts, datatype, op, comm),
     (CT_OPERANDS(const MPI_Count recvcounts[]), MPI_Comm comm),
     (sendbuf, recvbuf, recvcounts, datatype, op, comm))

/* A count that MPI ignores may be anything. `own` is the buffer of one block. */
static bool both_fit(const void *own, MPI_Count own_count, MPI_Count all_count, int root,
                     MPI_Comm comm)
{
    const ct_communicator *state = ct_communicator_of(comm);
    bool leaves_all_to_root = root >= 0 && state && state->rank != root;
    return (own == MPI_IN_PLACE || fits(own_count)) && (leaves_all_to_root || fits(all_count));
}

#define BOTH_SIDES CT_SEND(MPI_Count), CT_RECEIVE(MPI_Count)
#define NARROW sendbuf, (int)sendcount, sendtype, recvbuf, (int)recvcount, recvtype

WRAP(Gather, both_fit(sendbuf, sendcount, recvcount, root, comm),
     ct_serve_gather(NARROW, root, comm), (BOTH_SIDES, int root, MPI_Comm comm),
     (CT_SENT, CT_RECEIVED, root, comm))

WRAP(Scatter, both_fit(recvbuf, recvcount, sendcount, root, comm),
     ct_serve_scatter(NARROW, root, comm), (BOTH_SIDES, int root, MPI_Comm comm),
     (CT_SENT, CT_RECEIVED, root, comm))

WRAP(Allgather, both_fit(sendbuf, sendcount, recvcount, -1, comm), ct_serve_allgather(NARROW, comm),
     (BOTH_SIDES, MPI_Comm comm), (CT_SENT, CT_RECEIVED, comm))

WRAP(Alltoall, both_fit(sendbuf, sendcount, recvcount, -1, comm), ct_serve_alltoall(NARROW, comm),
     (BOTH_SIDES, MPI_Comm comm), (CT_SENT, CT_RECEIVED, comm))

WRAP(Gatherv, true, ct_serve_gatherv_c(CT_SENT, CT_RECEIVED_V, root, comm),
     (CT_SEND(MPI_Count), CT_RECEIVE_V(MPI_Count, MPI_Aint), int root, MPI_Comm comm),
     (CT_SENT, CT_RECEIVED_V, root, comm))

WRAP(Scatterv, true, ct_serve_scatterv_c(CT_SENT_V, CT_RECEIVED, root, comm),
     (CT_SEND_V(MPI_Count, MPI_Aint), CT_RECEIVE(MPI_Count), int root, MPI_Comm comm),
     (CT_SENT_V, CT_RECEIVED, root, comm))

WRAP(Allgatherv, true, ct_serve_allgatherv_c(CT_SENT, CT_RECEIVED_V, comm),
     (CT_SEND(MPI_Count), CT_RECEIVE_V(MPI_Count, MPI_Aint), MPI_Comm comm),
     (CT_SENT, CT_RECEIVED_V, comm))

WRAP(Alltoallv, true, ct_serve_alltoallv_c(CT_EXCHANGED_V, comm),
     (CT_EXCHANGE_V(MPI_Count, MPI_Aint), MPI_Comm comm), (CT_EXCHANGED_V, comm))

#endif
