/* Run under colltune profile: what the profiler adds to the shortest calls, each timed in turns
 * with its PMPI_ form. It needs two ranks. */
#include "src/core/memory.h"

#include <mpi.h>
#include <stdbool.h>

enum { TURNS = 201, CALLS = 500 };

static int rank;

static void allreduce(bool bare)
{
    (bare ? PMPI_Allreduce : MPI_Allreduce)(&(double){1}, &(double){0}, 1, MPI_DOUBLE, MPI_SUM,
                                            MPI_COMM_WORLD);
}

static void iallreduce(bool bare)
{
    double value = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    (bare ? PMPI_Iallreduce : MPI_Iallreduce)(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM,
                                              MPI_COMM_WORLD, &request);
    (bare ? PMPI_Wait : MPI_Wait)(&request, MPI_STATUS_IGNORE);
}

static void sendrecv(bool bare)
{
    (bare ? PMPI_Sendrecv : MPI_Sendrecv)(&(double){1}, 1, MPI_DOUBLE, !rank, 0, &(double){0}, 1,
                                          MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void compare(const char *name, void (*call)(bool bare))
{
    double times_s[2][TURNS];
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        PMPI_Barrier(MPI_COMM_WORLD);
        double start_s = PMPI_Wtime();
        for (int i = 0; i < CALLS; i++)
            call(turn % 2);
        times_s[turn % 2][turn / 2] = (PMPI_Wtime() - start_s) / CALLS;
    }
    for (int bare = 0; bare < 2; bare++)
        ct_sort(times_s[bare], TURNS, sizeof(double), ct_order_doubles);
    if (rank == 0)
        printf("%s: %.0f ns more than the bare call's %.0f\n", name,
               1e9 * (times_s[0][TURNS / 2] - times_s[1][TURNS / 2]), 1e9 * times_s[1][TURNS / 2]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    compare("allreduce", allreduce);
    compare("iallreduce and wait", iallreduce);
    compare("sendrecv", sendrecv);
    return MPI_Finalize();
}
