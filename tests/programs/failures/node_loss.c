/* A node goes away in the first two broadcasts that use a healthy algorithm, scatter_allgather.
 * Each loss leaves a file in the working directory. */
#include "next.h"

#include <fcntl.h>
#include <mpi.h>
#include <signal.h>

int ompi_coll_base_bcast_intra_scatter_allgather(void *buffer, int count, MPI_Datatype type,
                                                 int root, MPI_Comm comm, void *module,
                                                 unsigned segment)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    if (rank == 1 && (open("first loss", O_CREAT | O_EXCL, 0666) >= 0 ||
                      open("second loss", O_CREAT | O_EXCL, 0666) >= 0))
        raise(SIGKILL);
    return NEXT(ompi_coll_base_bcast_intra_scatter_allgather)(buffer, count, type, root, comm,
                                                              module, segment);
}
