/* Rank 0 revokes a communicator on which rank 1 waits in a collective. It needs ULFM. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

int main(void)
{
    MPI_Init(NULL, NULL);
#ifdef MPIX_ERR_REVOKED
    MPI_Comm comm = MPI_COMM_NULL;
    int rank = 0;
    int sum = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        usleep(100000);
        MPIX_Comm_revoke(comm);
    } else {
        int kind = MPI_SUCCESS;
        MPI_Error_class(MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm), &kind);
        printf("rank %d: %s\n", rank, kind == MPIX_ERR_REVOKED ? "revoked" : "other");
    }
    fflush(stdout);
#endif
    return MPI_Finalize();
}
