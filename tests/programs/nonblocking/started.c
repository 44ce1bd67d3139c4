/* started KIND...: legal uses of the non-blocking and persistent collectives, which end the job if
 * a result is wrong. It needs four ranks or more. */
#include "src/guest/persistent.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

enum { LONG = 30000, ONE_SEGMENT = 4096 }; /* ints, in a chained broadcast */

static int rank, ranks;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "wrong: %s\n", what);
    MPI_Abort(WORLD, 1);
}

static void complete(MPI_Request *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

#ifdef CT_PERSISTENT
static void run_and_free(MPI_Request *persistent)
{
    MPI_Start(persistent);
    complete(persistent);
    MPI_Request_free(persistent);
}
#endif

static void print_rounding(const char *name, const double *sums, int count)
{
    unsigned long digest = 0;
    for (size_t i = 0; i < (size_t)count * sizeof *sums; i++)
        digest = digest * 31 + ((const unsigned char *)sums)[i];
    if (rank == ranks - 1)
        printf("%s %d %lx\n", name, count, digest);
}

/* A sum's rounding shows the order of its additions, and so the algorithm. */
static void rounding(void)
{
    static double in[2048], out[2048];
    for (int i = 0; i < 2048; i++)
        in[i] = 1.0 / (1 + 7 * rank + i % 97);
    for (int count = 128; count <= 2048; count *= 16) {
        MPI_Request request;
        MPI_Iallreduce(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD, &request);
        complete(&request);
        print_rounding("iallreduce", out, count);
        PMPI_Iallreduce(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD, &request);
        complete(&request);
        print_rounding("bare", out, count);
        MPI_Ireduce(in, out, count, MPI_DOUBLE, MPI_SUM, ranks - 1, WORLD, &request);
        complete(&request);
        print_rounding("ireduce", out, count);
        MPI_Iscan(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD, &request);
        complete(&request);
        print_rounding("iscan", out, count);
#ifdef CT_PERSISTENT
        CT_PERSISTENT(Allreduce)
        (in, out, count, MPI_DOUBLE, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
        run_and_free(&request);
        print_rounding("persistent", out, count);
#endif
    }
}

/* Each rank starts only once the one before has got past its own starts, on new communicators and
 * in another order. */
static void first_use(void)
{
    MPI_Comm comms[2];
    MPI_Comm_split(WORLD, 0, -rank, &comms[0]);
    MPI_Comm_split(WORLD, rank > 0, rank, &comms[1]);
    int sums[2] = {1, 1};
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
    for (int turn = 0; turn < 2; turn++) {
        int i = (turn + rank) % 2;
        MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, comms[i], &requests[i]);
    }
    if (rank + 1 < ranks)
        MPI_Isend(NULL, 0, MPI_INT, rank + 1, 0, WORLD, &requests[2]);
    for (int i = 0; i < 2; i++)
        MPI_Barrier(comms[i]);
    MPI_Status statuses[3];
    MPI_Waitall(3, requests, statuses);
    require(sums[0] == ranks && sums[1] == (rank > 0 ? ranks - 1 : 1), "first use");
    for (int i = 0; i < 2; i++)
        MPI_Comm_free(&comms[i]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes this signature. */
static void keep_the_earlier(void *earlier, void *later, int *count, MPI_Datatype *type)
{
    (void)type;
    memcpy(later, earlier, (size_t)*count * sizeof(int));
}

static void ordered(void)
{
    static int in[LONG], out[2][LONG];
    MPI_Op op;
    MPI_Op_create(keep_the_earlier, 0, &op);
    for (int i = 0; i < LONG; i++)
        in[i] = rank + i;
    MPI_Request requests[2];
    MPI_Iallreduce(in, out[0], LONG, MPI_INT, op, WORLD, &requests[0]);
    MPI_Ireduce(in, out[1], LONG, MPI_INT, op, 2, WORLD, &requests[1]);
    complete(&requests[1]);
    complete(&requests[0]);
    for (int i = 0; i < LONG; i++)
        require(out[0][i] == i && (rank != 2 || out[1][i] == i),
                "an operation that does not commute");
    MPI_Op_free(&op);
}

/* One rank's view of a broadcast of ints. */
typedef struct {
    int *memory;
    int ints, root, stride, count;
    MPI_Datatype type;
} message;

static message message_of(int ints, int root)
{
    int way = (rank + root / 2) % 3;
    message m = {malloc(2 * (size_t)ints * sizeof(int)),
                 ints,
                 root,
                 way == 2 ? 2 : 1,
                 way ? 1 : ints,
                 MPI_INT};
    if (way == 1)
        MPI_Type_contiguous(ints, MPI_INT, &m.type);
    if (way == 2)
        MPI_Type_vector(ints, 1, 2, MPI_INT, &m.type);
    if (way)
        MPI_Type_commit(&m.type);
    for (int i = 0; i < 2 * ints; i++)
        m.memory[i] = rank == root ? root + i / m.stride : -1;
    return m;
}

static void free_type(message *m)
{
    if (m->type != MPI_INT)
        MPI_Type_free(&m->type);
}

static void check_and_free(const message *m)
{
    for (int i = 0; rank != m->root && i < 2 * m->ints; i++)
        require(m->memory[i] ==
                    (i % m->stride || i / m->stride >= m->ints ? -1 : m->root + i / m->stride),
                "a broadcast with different datatypes");
    free(m->memory);
}

/* All are pending at once, their types are gone, and each is looked at as soon as it is complete.
 */
static void types(void)
{
    enum { ROOTS = 4 };
    message messages[ROOTS];
    MPI_Request requests[ROOTS];
    for (int root = 0; root < ROOTS; root++) {
        message *m = &messages[root];
        *m = message_of(LONG + root, root);
        MPI_Ibcast(m->memory, m->count, m->type, root, WORLD, &requests[root]);
        free_type(m);
    }
    for (int done = 0; !done;)
        MPI_Request_get_status(requests[0], &done, MPI_STATUS_IGNORE);
    check_and_free(&messages[0]);
    for (int i = 0, index = 0; i < ROOTS; i++) {
        MPI_Waitany(ROOTS, requests, &index, MPI_STATUS_IGNORE);
        if (index > 0)
            check_and_free(&messages[index]);
    }
#ifdef CT_PERSISTENT
    for (int ints = ONE_SEGMENT; ints <= ONE_SEGMENT + 1; ints++) {
        message m = message_of(ints, 1);
        CT_PERSISTENT(Bcast)(m.memory, m.count, m.type, m.root, WORLD, MPI_INFO_NULL, requests);
        run_and_free(requests);
        free_type(&m);
        check_and_free(&m);
    }
#endif
}

enum { THREAD_ROUNDS = 50 };

static void *copy_communicators(void *comm)
{
    for (int i = 0; i < THREAD_ROUNDS; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(*(MPI_Comm *)comm, &copy);
        MPI_Comm_free(&copy);
    }
    return NULL;
}

/* Open MPI makes a communicator with non-blocking reductions of its own. */
static void threads(void)
{
    MPI_Comm theirs;
    MPI_Comm_dup(WORLD, &theirs);
    pthread_t other;
    pthread_create(&other, NULL, copy_communicators, &theirs);
    for (int i = 0; i < THREAD_ROUNDS; i++) {
        int sum = 1;
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD, &request);
        complete(&request);
        require(sum == ranks, "a sum beside another thread");
    }
    pthread_join(other, NULL);
    MPI_Comm_free(&theirs);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"rounding", rounding},
                 {"first-use", first_use},
                 {"ordered", ordered},
                 {"types", types},
                 {"threads", threads}};
    bool threaded = argc > 1 && strcmp(argv[1], "threads") == 0;
    MPI_Init_thread(NULL, NULL, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
            if (strcmp(argv[i], kinds[k].name) == 0)
                kinds[k].run();
    return MPI_Finalize();
}
