/* A node on which every broadcast of 4 KiB fails, whatever its algorithm: the rank is killed, as
 * for want of memory, or with BAD_NODE_DROPS gets no data. */
#include "next.h"

#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

int PMPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    int size = 0;
    MPI_Type_size(datatype, &size);
    if (count * size != 4096)
        return NEXT(PMPI_Bcast)(buffer, count, datatype, root, comm);
    return getenv("BAD_NODE_DROPS") ? MPI_SUCCESS : raise(SIGKILL);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
    __attribute__((alias("PMPI_Bcast")));
