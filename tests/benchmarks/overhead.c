/* Run with the selector preloaded and a table that leaves short allreduces to the MPI: times an
 * 8-byte MPI_Allreduce in turns with PMPI_Allreduce. Exits with 1 above 1.02 times. */
#include "src/core/memory.h"

#include <mpi.h>

enum { TURNS = 2001, CALLS = 500 };
static const double TARGET = 1.02;

static double time_calls(__typeof__(MPI_Allreduce) *allreduce)
{
    double in = 1;
    double out = 0;
    PMPI_Barrier(MPI_COMM_WORLD);
    double start_s = PMPI_Wtime();
    for (int call = 0; call < CALLS; call++)
        allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return (PMPI_Wtime() - start_s) / CALLS;
}

int main(int argc, char **argv)
{
    static double ratios[TURNS];
    static double bare_s[TURNS];
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int turn = 0; turn < TURNS; turn++) {
        double first_s = time_calls(turn % 2 ? PMPI_Allreduce : MPI_Allreduce);
        double second_s = time_calls(turn % 2 ? MPI_Allreduce : PMPI_Allreduce);
        bare_s[turn] = turn % 2 ? first_s : second_s;
        ratios[turn] = (turn % 2 ? second_s : first_s) / bare_s[turn];
    }
    ct_sort(ratios, TURNS, sizeof(double), ct_order_doubles);
    ct_sort(bare_s, TURNS, sizeof(double), ct_order_doubles);
    if (rank == 0)
        printf("%.3f times the bare call of %.0f ns\n", ratios[TURNS / 2], 1e9 * bare_s[TURNS / 2]);
    MPI_Finalize();
    return rank == 0 && ratios[TURNS / 2] > TARGET;
}
