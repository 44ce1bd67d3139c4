/* on_gpu ON_HOST ON_DEVICE: makes that many allreduces in host memory, and then that many for which
 * the last rank alone loads the driver and has its buffers on the GPU. */
#include "device.h"

#include <mpi.h>
#include <stdio.h>

enum { COUNT = 4 };

static int count_wrong_sums(int *buffers, long calls, int rank, int ranks)
{
    int *values = behind_device(buffers);
    int wrong = 0;
    for (int call = 0; call < calls; call++) {
        for (int i = 0; i < COUNT; i++)
            values[i] = call + i + rank;
        MPI_Allreduce(buffers, buffers + COUNT, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        for (int i = 0; i < COUNT; i++)
            wrong += values[COUNT + i] != ranks * (call + i) + ranks * (ranks - 1) / 2;
    }
    return wrong;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int host[2 * COUNT] = {0};
    int wrong = count_wrong_sums(host, strtol(argv[1], NULL, 10), rank, ranks);
    long on_device = strtol(argv[2], NULL, 10);
    void *device = on_device > 0 && rank == ranks - 1 ? open_device() : NULL;
    wrong += count_wrong_sums(device ? device : host, on_device, rank, ranks);
    if (wrong)
        printf("rank %d has %d wrong sums\n", rank, wrong);
    MPI_Finalize();
    return wrong > 0;
}
