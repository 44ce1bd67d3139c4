/* seats TOPOLOGY: binds each even rank to the first of two processors and each odd one to the
 * second, and prints the socket and the cache that they are found in if hwloc sees this synthetic
 * topology. The last rank stays on both. */
#include "src/runtime/sockets.h"

#include <sched.h>
#include <stdio.h>

enum { RANKS = 4 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    cpu_set_t binding = {0};
    CPU_SET(rank % 2, &binding);
    CPU_SET(rank == RANKS - 1 ? 0 : rank % 2, &binding);
    if (argc != 2 || ranks != RANKS || sched_setaffinity(0, sizeof binding, &binding) != 0)
        MPI_Abort(MPI_COMM_WORLD, 2);
    setenv("HWLOC_SYNTHETIC", argv[1], 1);
    ct_seat seats[RANKS];
    MPI_Comm node = ct_split_by_node();
    ct_find_seats(node, ct_find_socket_and_cache, seats);
    MPI_Comm_free(&node);
    for (int each = 0; rank == 0 && each < RANKS; each++)
        printf("%d.%d\n", seats[each].socket, seats[each].cache);
    return MPI_Finalize();
}
