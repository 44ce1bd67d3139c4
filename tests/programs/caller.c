/* caller COLLECTIVE:RANKS:BYTES...: makes each call once, on the first RANKS ranks. Rank 0 prints
 * "begin" and "end" around it. */
#include "probes/job.h"

#include <stdio.h>
#include <string.h>

static void call_once(char *request)
{
    colltune_collective collective = 0;
    if (!colltune_collective_find(strsep(&request, ":"), &collective) || !request)
        abort();
    int ranks = (int)strtol(request, &request, 10);
    uint64_t bytes = strtoull(request + 1, NULL, 10);
    int rank = 0;
    int all = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    /* Making a communicator sends messages, which a test that counts them must not see. */
    MPI_Comm comm = MPI_COMM_WORLD;
    if (ranks < all)
        MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (rank >= ranks)
        return;
    ct_operation operation = ct_collective_operation(collective);
    ct_job job = ct_job_make(&operation, comm, bytes);
    operation.open(&job);
    if (rank == 0)
        dprintf(1, "begin\n");
    operation.run(&job);
    if (rank == 0)
        dprintf(1, "end\n");
    if (!ct_job_output_is_right(&operation, &job))
        MPI_Abort(comm, 1);
    ct_job_free(&job);
    if (ranks < all)
        MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++)
        call_once(argv[i]);
    return MPI_Finalize();
}
