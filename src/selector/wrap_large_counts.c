/* MPI 4's calls with 64-bit counts. One rank may use them where another does not, so they must take
 * the same path. A count beyond an int means 2 GiB or more, which all ranks leave to the MPI. */
#include "src/selector/dispatch.h"

#if MPI_VERSION >= 4

#include <stdlib.h>

static bool fits(MPI_Count count)
{
    return count >= INT_MIN && count <= INT_MAX;
}

CT_EXPORT int MPI_Bcast_c(void *buffer, MPI_Count count, MPI_Datatype datatype, int root,
                          MPI_Comm comm)
{
    return fits(count) ? MPI_Bcast(buffer, (int)count, datatype, root, comm)
                       : PMPI_Bcast_c(buffer, count, datatype, root, comm);
}

CT_EXPORT int MPI_Reduce_c(const void *sendbuf, void *recvbuf, MPI_Count count,
                           MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm)
{
    return fits(count) ? MPI_Reduce(sendbuf, recvbuf, (int)count, datatype, op, root, comm)
                       : PMPI_Reduce_c(sendbuf, recvbuf, count, datatype, op, root, comm);
}

CT_EXPORT int MPI_Allreduce_c(const void *sendbuf, void *recvbuf, MPI_Count count,
                              MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    return fits(count) ? MPI_Allreduce(sendbuf, recvbuf, (int)count, datatype, op, comm)
                       : PMPI_Allreduce_c(sendbuf, recvbuf, count, datatype, op, comm);
}

CT_EXPORT int MPI_Reduce_scatter_block_c(const void *sendbuf, void *recvbuf, MPI_Count recvcount,
                                         MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    return fits(recvcount)
               ? MPI_Reduce_scatter_block(sendbuf, recvbuf, (int)recvcount, datatype, op, comm)
               : PMPI_Reduce_scatter_block_c(sendbuf, recvbuf, recvcount, datatype, op, comm);
}

CT_EXPORT int MPI_Reduce_scatter_c(const void *sendbuf, void *recvbuf, const MPI_Count recvcounts[],
                                   MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    const ct_communicator *state = ct_communicator_of(comm);
    bool narrow = state && state->plans[COLLTUNE_REDUCE_SCATTER] && recvcounts;
    for (int rank = 0; narrow && rank < state->size; rank++)
        narrow = fits(recvcounts[rank]);
    if (!narrow)
        return PMPI_Reduce_scatter_c(sendbuf, recvbuf, recvcounts, datatype, op, comm);
    int *counts = calloc((size_t)state->size, sizeof(int));
    if (!counts)
        return PMPI_Abort(comm, MPI_ERR_NO_MEM);
    for (int rank = 0; rank < state->size; rank++)
        counts[rank] = (int)recvcounts[rank];
    int error = MPI_Reduce_scatter(sendbuf, recvbuf, counts, datatype, op, comm);
    free(counts);
    return error;
}

/* A count that MPI ignores may be anything. `own` is the buffer of one block. */
static bool both_fit(const void *own, MPI_Count own_count, MPI_Count all_count,
                     colltune_collective collective, int root, MPI_Comm comm)
{
    const ct_communicator *state = ct_communicator_of(comm);
    bool leaves_all_to_root = root >= 0 && state && state->plans[collective] && state->rank != root;
    return (own == MPI_IN_PLACE || fits(own_count)) && (leaves_all_to_root || fits(all_count));
}

#define BOTH_SIDES                                                                  \
    const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, \
        MPI_Count recvcount, MPI_Datatype recvtype
#define NARROW sendbuf, (int)sendcount, sendtype, recvbuf, (int)recvcount, recvtype
#define WIDE sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype

CT_EXPORT int MPI_Gather_c(BOTH_SIDES, int root, MPI_Comm comm)
{
    return both_fit(sendbuf, sendcount, recvcount, COLLTUNE_GATHER, root, comm)
               ? MPI_Gather(NARROW, root, comm)
               : PMPI_Gather_c(WIDE, root, comm);
}

CT_EXPORT int MPI_Scatter_c(BOTH_SIDES, int root, MPI_Comm comm)
{
    return both_fit(recvbuf, recvcount, sendcount, COLLTUNE_SCATTER, root, comm)
               ? MPI_Scatter(NARROW, root, comm)
               : PMPI_Scatter_c(WIDE, root, comm);
}

CT_EXPORT int MPI_Allgather_c(BOTH_SIDES, MPI_Comm comm)
{
    return both_fit(sendbuf, sendcount, recvcount, COLLTUNE_ALLGATHER, -1, comm)
               ? MPI_Allgather(NARROW, comm)
               : PMPI_Allgather_c(WIDE, comm);
}

CT_EXPORT int MPI_Alltoall_c(BOTH_SIDES, MPI_Comm comm)
{
    return both_fit(sendbuf, sendcount, recvcount, COLLTUNE_ALLTOALL, -1, comm)
               ? MPI_Alltoall(NARROW, comm)
               : PMPI_Alltoall_c(WIDE, comm);
}

#endif
