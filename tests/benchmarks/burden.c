/* burden memory COMMUNICATORS BYTES: an allreduce on each, then prints rank 0's peak in KiB.
 * burden backlog CALLS: prints the microseconds of an allreduce while that many broadcasts of
 * another thread wait to be received. It needs two ranks. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int rank;
static MPI_Comm crowded;
static long backlog_calls;

static void memory(long communicators, long bytes)
{
    int *data = calloc((size_t)bytes + 1, 1);
    for (long i = 0; i < communicators; i++) {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Allreduce(MPI_IN_PLACE, data, (int)(bytes / 4), MPI_INT, MPI_SUM, comm);
    }
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (rank == 0 && strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    if (status)
        fclose(status);
    free(data);
}

static void *broadcast(void *unused)
{
    for (long i = 0; i < backlog_calls; i++)
        MPI_Bcast(&(int){0}, 1, MPI_INT, 0, crowded);
    return unused;
}

static void broadcast_in_thread(void)
{
    pthread_t thread = {0};
    pthread_create(&thread, NULL, broadcast, NULL);
    pthread_join(thread, NULL);
}

static void backlog(void)
{
    enum { CALLS = 500 };
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &crowded);
    MPI_Comm_dup(MPI_COMM_WORLD, &other);
    int sum = 0;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, crowded);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, other);
    if (rank == 0)
        broadcast_in_thread();
    MPI_Barrier(other);
    double start_s = MPI_Wtime();
    for (int i = 0; i < CALLS; i++)
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, other);
    if (rank == 1) {
        printf("%.2f\n", 1e6 * (MPI_Wtime() - start_s) / CALLS);
        broadcast_in_thread();
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    int level = strcmp(argv[1], "backlog") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, level, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long number = strtol(argv[2], NULL, 10);
    if (level == MPI_THREAD_MULTIPLE) {
        backlog_calls = number;
        backlog();
    } else {
        memory(number, argc > 3 ? strtol(argv[3], NULL, 10) : 0);
    }
    return MPI_Finalize();
}
