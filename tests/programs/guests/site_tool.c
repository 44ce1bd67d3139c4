/* A PMPI tool that sets up in MPI_Init and reports in MPI_Finalize, as profilers do. Of its Fortran
 * wrappers some call its C functions, and one goes straight to the MPI: tools do both. */
#include <mpi.h>
#include <stdio.h>

static MPI_Comm own = MPI_COMM_NULL;
static int allreduces, barriers, fortran_barriers;

int MPI_Init(int *argc, char ***argv)
{
    int error = PMPI_Init(argc, argv);
    PMPI_Comm_dup(MPI_COMM_WORLD, &own);
    return error;
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    allreduces++;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    int rank = 0;
    PMPI_Barrier(own);
    PMPI_Comm_rank(own, &rank);
    if (rank == 0)
        printf("tool: %d allreduces, %d barriers, %d Fortran barriers\n", allreduces, barriers,
               fortran_barriers);
    fflush(stdout);
    return PMPI_Finalize();
}

void mpi_init_(MPI_Fint *error)
{
    *error = MPI_Init(NULL, NULL);
}

void mpi_init_thread_(const MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error)
{
    *provided = *required;
    mpi_init_(error);
}

void mpi_barrier_(const MPI_Fint *comm, MPI_Fint *error)
{
    fortran_barriers++;
    *error = PMPI_Barrier(PMPI_Comm_f2c(*comm));
}

void mpi_comm_free_(MPI_Fint *handle, MPI_Fint *error)
{
    MPI_Comm comm = PMPI_Comm_f2c(*handle);
    *error = MPI_Comm_free(&comm);
    *handle = PMPI_Comm_c2f(comm);
}

void mpi_finalize_(MPI_Fint *error)
{
    *error = MPI_Finalize();
}
