/* watchful KIND: watches what a preloaded selector asks of the MPI, and aborts, naming the line, at
 * the first thing that would cost more in a larger job. It needs two ranks, and a table with own
 * algorithms for bcast and allreduce. */
#include <dlfcn.h>
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(__LINE__))
#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { MANY = 40 };

static int rank;
static MPI_Comm comms[MANY];
static _Thread_local MPI_Comm last_received_on;
static _Atomic int group_searches, allgathers;

__attribute__((noreturn)) static void fail(int line)
{
    fprintf(stderr, "watchful.c:%d does not hold on rank %d\n", line, rank);
    abort();
}

int PMPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Status *status)
{
    last_received_on = comm;
    return REAL(PMPI_Recv)(buf, count, datatype, source, tag, comm, status);
}

#if MPI_VERSION >= 4
int PMPI_Recv_c(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag,
                MPI_Comm comm, MPI_Status *status)
{
    return PMPI_Recv(buf, (int)count, datatype, source, tag, comm, status);
}
#endif

int PMPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    allgathers++;
    return REAL(PMPI_Allgather)(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int PMPI_Group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                               int ranks2[])
{
    group_searches++;
    return REAL(PMPI_Group_translate_ranks)(group1, n, ranks1, group2, ranks2);
}

int PMPI_Group_compare(MPI_Group group1, MPI_Group group2, int *result)
{
    group_searches++;
    return REAL(PMPI_Group_compare)(group1, group2, result);
}

/* The communicator on which an own allreduce receives, or MPI_COMM_NULL if the MPI has the call. */
static MPI_Comm sum_on(MPI_Comm comm)
{
    int sum = 1;
    last_received_on = MPI_COMM_NULL;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    REQUIRE(sum == 2);
    return last_received_on;
}

static void *broadcast_many(void *unused)
{
    for (int i = 0; i < 200; i++) {
        int value = rank == 0 ? i : -1;
        MPI_Bcast(&value, 1, MPI_INT, 0, comms[0]);
        REQUIRE(value == i);
    }
    return unused;
}

/* A thread that waits for the other ranks would hold up the rest of its own. */
static void first_broadcast(void)
{
    static int data[1 << 20];
    allgathers = 0;
    MPI_Bcast(data, 1, MPI_INT, 0, comms[0]);
    REQUIRE(allgathers == 0);
    MPI_Bcast(data, sizeof data / sizeof *data, MPI_INT, 0, comms[0]);
    last_received_on = MPI_COMM_NULL;
    MPI_Bcast(data, 1, MPI_INT, 0, comms[0]);
    REQUIRE(rank == 0 || last_received_on != MPI_COMM_NULL);
}

/* An MPI searches a communicator's waiting messages one by one. */
static void backlog(void)
{
    first_broadcast();
    MPI_Comm crowded = sum_on(comms[0]);
    pthread_t thread = {0};
    if (rank == 0)
        pthread_create(&thread, NULL, broadcast_many, NULL);
    REQUIRE(crowded != MPI_COMM_NULL && sum_on(comms[1]) != MPI_COMM_NULL);
    for (int i = 1; i < MANY; i++)
        REQUIRE(sum_on(comms[i]) != crowded);
    if (rank != 0)
        pthread_create(&thread, NULL, broadcast_many, NULL);
    pthread_join(thread, NULL);
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* With a barrier after every ten calls, a root cannot end twenty before rank 1 has begun. */
static void running_ahead(void)
{
    if (rank == 1)
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    double began_s = now_s();
    for (int i = 0; i < 20; i++)
        MPI_Bcast(&(int){0}, 1, MPI_INT, 0, MPI_COMM_WORLD);
    double ended_s = now_s();
    PMPI_Bcast(&began_s, 1, MPI_DOUBLE, 1, MPI_COMM_WORLD);
    REQUIRE(ended_s >= began_s);
}

static size_t heap_bytes(void)
{
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
#else
    struct mallinfo heap = mallinfo();
#endif
    return (size_t)heap.uordblks + (size_t)heap.hblkhd;
}

/* All further communicators together keep less than one more buffer. */
static void scratch(void)
{
    static int data[1 << 20];
    size_t first_bytes = 0;
    for (int i = 0; i < 8; i++) {
        MPI_Allreduce(MPI_IN_PLACE, data, sizeof data / sizeof *data, MPI_INT, MPI_SUM, comms[i]);
        first_bytes = i == 0 ? heap_bytes() : first_bytes;
    }
    REQUIRE(heap_bytes() < first_bytes + sizeof data);
}

/* The MPIs search groups rank by rank, for each rank. */
static void setup(void)
{
    group_searches = allgathers = 0;
    MPI_Barrier(comms[0]);
    REQUIRE(allgathers == 0);
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < MANY; i++)
            REQUIRE(sum_on(comms[i]) != MPI_COMM_NULL);
    REQUIRE(group_searches == 0 && allgathers == MANY);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"backlog", backlog},
                 {"running-ahead", running_ahead},
                 {"scratch", scratch},
                 {"setup", setup}};
    size_t kind = 0;
    while (argc == 2 && kind < sizeof kinds / sizeof *kinds &&
           strcmp(argv[1], kinds[kind].name) != 0)
        kind++;
    REQUIRE(argc == 2 && kind < sizeof kinds / sizeof *kinds);
    int level = kinds[kind].run == backlog ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < MANY; i++)
        MPI_Comm_split(MPI_COMM_WORLD, 0, i % 2 ? -rank : rank, &comms[i]);
    kinds[kind].run();
    for (int i = 0; i < MANY; i++)
        MPI_Comm_free(&comms[i]);
    return MPI_Finalize();
}
