/* paced NAME: a run of about 0.2 s whose split of time is known. It needs an even number of ranks.
 */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#ifdef OMPI_HAVE_MPI_EXT_PCOLLREQ
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

enum { ROUNDS = 4, NAP_NS = 50000000, LONG = 1 << 16, BATCH = 50 };
static const double RUN_S = 1e-9 * ROUNDS * NAP_NS;

static int rank;
static int ranks;
static int data[LONG];

static void nap_if(bool is_late)
{
    if (is_late)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

static void sum_on(MPI_Comm comm, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_INT, MPI_BOR, comm);
}

static void straggler(int round)
{
    nap_if(rank == round % ranks);
    sum_on(MPI_COMM_WORLD, 1);
}

static void balanced(int round)
{
    (void)round;
    nap_if(true);
    sum_on(MPI_COMM_WORLD, 1);
}

static void late_root(int round)
{
    nap_if(rank == round % ranks);
    MPI_Bcast(data, 1, MPI_INT, round % ranks, MPI_COMM_WORLD);
}

static void reduce_and_bcast(int round)
{
    nap_if(rank == ranks - 1);
    MPI_Reduce(&round, data, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Bcast(data, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void late_at_the_end(int round)
{
    (void)round;
    nap_if(rank == 0);
}

static MPI_Comm row;
static MPI_Comm column;

static void on_the_grid(int count)
{
    sum_on(row, count);
    sum_on(column, count);
}

static void late_in_a_grid(int round)
{
    (void)round;
    nap_if(rank == 0);
    on_the_grid(1);
}

static MPI_Request begin_sum(int count)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, data, count, MPI_INT, MPI_BOR, MPI_COMM_WORLD, &request);
    return request;
}

/* In another way in each round. MPICH 4.0's MPI_Testall fails on a persistent collective. */
static void complete(MPI_Request request, int round)
{
    MPI_Request both[] = {MPI_REQUEST_NULL, request};
    int done = 0;
    int indices[2];
    MPI_Status statuses[2];
    if (round == 0)
        MPI_Wait(&both[1], statuses);
    else if (round == 1)
        MPI_Waitany(2, both, indices, statuses);
    else if (round == 2)
        MPI_Waitsome(2, both, &done, indices, statuses);
    while (round == 3 && !done)
        MPI_Testany(2, both, indices, &done, statuses);
}

static void late_for_a_request(int round)
{
    nap_if(rank == 0);
    complete(begin_sum(1), round);
}

static void late_for_a_persistent_request(int round)
{
    static MPI_Request request;
    if (round == 0)
        MPI_Allreduce_init(MPI_IN_PLACE, data, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD, MPI_INFO_NULL,
                           &request);
    nap_if(rank == 0);
    MPI_Start(&request);
    complete(request, round);
    if (round == ROUNDS - 1)
        MPI_Request_free(&request);
}

/* The barrier is open all the while, but it is a message that each wait is for. */
static void late_sender(int round)
{
    MPI_Request both[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    nap_if(rank % 2);
    if (rank % 2) {
        MPI_Ssend(&round, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD);
        MPI_Recv(data, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, statuses);
    }
    MPI_Ibarrier(MPI_COMM_WORLD, &both[0]);
    if (rank % 2 == 0) {
        MPI_Irecv(data, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD, &both[1]);
        MPI_Waitany(2, both, &(int){0}, statuses);
        MPI_Send(data, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    }
    MPI_Waitall(2, both, statuses);
}

static void *straggle_on(void *comm)
{
    nap_if(rank == 0);
    MPI_Barrier(*(MPI_Comm *)comm);
    return NULL;
}

/* The ranks come to the two communicators in opposite orders. */
static void late_threads(int round)
{
    (void)round;
    MPI_Comm comms[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, straggle_on, &comms[(i + rank) % 2]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 2; i++)
        MPI_Comm_free(&comms[i]);
}

static void ping_pong(int count)
{
    for (int turn = 0; turn < 2; turn++)
        if (rank % 2 == turn)
            MPI_Send(data, count, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(data, count, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void sums(int count)
{
    sum_on(MPI_COMM_WORLD, count);
}

static void broadcasts(int count)
{
    MPI_Bcast(data, count, MPI_INT, 0, MPI_COMM_WORLD);
}

static void requests(int count)
{
    complete(begin_sum(count), 0);
}

static const struct {
    const char *name;
    void (*step)(int);
    int count; /* of a step that is repeated with no pause; the others are given their round */
} RUNS[] = {
    {"straggler", straggler, 0},
    {"balanced", balanced, 0},
    {"late_root", late_root, 0},
    {"reduce_and_bcast", reduce_and_bcast, 0},
    {"late_at_the_end", late_at_the_end, 0},
    {"late_in_a_grid", late_in_a_grid, 0},
    {"late_for_a_request", late_for_a_request, 0},
    {"late_for_a_persistent_request", late_for_a_persistent_request, 0},
    {"late_sender", late_sender, 0},
    {"late_threads", late_threads, 0},
    {"ping_pong", ping_pong, LONG},
    {"short_sums", sums, 1},
    {"long_sums", sums, LONG},
    {"broadcasts", broadcasts, LONG},
    {"requests", requests, LONG},
    {"grid", on_the_grid, LONG},
};

/* The profiler does not see the call that ends it. */
static void repeat(void (*step)(int), int count)
{
    double end_s = MPI_Wtime() + RUN_S;
    for (int going = 1, batch = count > 1 ? BATCH : BATCH * BATCH; going;) {
        for (int i = 0; i < batch; i++)
            step(count);
        going = MPI_Wtime() < end_s;
        PMPI_Bcast(&going, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    size_t i = 0;
    while (strcmp(argv[1], RUNS[i].name) != 0)
        i++;
    MPI_Init_thread(&argc, &argv,
                    RUNS[i].step == late_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &row);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &column);
    if (RUNS[i].count > 0)
        repeat(RUNS[i].step, RUNS[i].count);
    for (int round = 0; RUNS[i].count == 0 && round < ROUNDS; round++)
        RUNS[i].step(round);
    return MPI_Finalize();
}
