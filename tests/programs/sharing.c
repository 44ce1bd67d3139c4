/* sharing KIND...: an ordinary MPI program that does what collectives in shared memory could get
 * wrong. It aborts, naming the line, at the first thing that is not as MPI says. */
#include <complex.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(__LINE__))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { LONG_COUNT = 1 << 18 };

static int rank, ranks;
static int numbers[LONG_COUNT];

__attribute__((noreturn)) static void fail(int line)
{
    fprintf(stderr, "sharing.c:%d does not hold on rank %d\n", line, rank);
    abort();
}

static void require_bcast(MPI_Comm comm, int count, int root)
{
    for (int i = 0; i < count; i++)
        numbers[i] = rank == root ? i + count : -1;
    MPI_Bcast(numbers, count, MPI_INT, root, comm);
    for (int i = 0; i < count; i++)
        REQUIRE(numbers[i] == i + count);
}

static void broadcasts(void)
{
    for (int root = 0; root < 2 * ranks; root++)
        require_bcast(MPI_COMM_WORLD, LONG_COUNT - root, root % ranks);
}

/* Rank 1 comes to the barrier only after rank 0, which waits in it, has sent every fragment. */
static void pending_send(void)
{
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_vector(LONG_COUNT / 2, 1, 2, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(numbers, rank == 0, spaced, rank == 0 ? 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
              &request);
    if (rank == 1)
        MPI_Recv(numbers, 1, spaced, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&spaced);
}

static void passive_target(void)
{
    MPI_Win window = MPI_WIN_NULL;
    numbers[0] = 0;
    MPI_Win_create(numbers, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    if (rank > 0) {
        usleep(20000);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_free(&window);
    REQUIRE(rank > 0 || numbers[0] == ranks * (ranks - 1) / 2);
}

static long pool_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    long bytes = 0;
    for (char line[512], *end = NULL; fgets(line, sizeof line, maps);) {
        long start = strtol(line, &end, 16);
        bytes += strstr(line, "memfd:colltune") ? strtol(end + 1, NULL, 16) - start : 0;
    }
    fclose(maps);
    return bytes;
}

/* First all at once, and then one after another, with the root running ahead into the next. */
static void communicators(void)
{
    static MPI_Comm copies[1000];
    enum { COPIES = sizeof copies / sizeof(MPI_Comm) };
    long before = pool_bytes();
    for (int i = 0; i < COPIES; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copies[i]);
        require_bcast(copies[i], 1 + i, i % ranks);
        require_bcast(copies[i / 2 % 7], 3000, i % ranks);
    }
    for (int i = 0; i < COPIES; i++)
        MPI_Comm_free(&copies[i]);
    for (int i = 0; i < COPIES / 5; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copies[0]);
        for (int k = 0; k <= i % 11; k++)
            require_bcast(copies[0], 1 + i * k, i % ranks);
        MPI_Comm_free(&copies[0]);
    }
    REQUIRE(pool_bytes() == before);
}

static void print_pool(void)
{
    if (rank == 0)
        printf("%ld\n", pool_bytes());
}

/* Small whole numbers, so that no order of the operands rounds. */
#define REQUIRE_OPERATIONS(type, handle, count, lowest)                          \
    for (int op = 0; op < (count); op++) {                                       \
        type in[77];                                                             \
        type out[2][77];                                                         \
        for (int i = 0; i < (int)LENGTH(in); i++)                                \
            in[i] = (type)((i * 7 + rank * 5) % 13 * 2 + (lowest));              \
        MPI_Allreduce(in, out[0], LENGTH(in), handle, ops[op], MPI_COMM_WORLD);  \
        PMPI_Allreduce(in, out[1], LENGTH(in), handle, ops[op], MPI_COMM_WORLD); \
        for (size_t i = 0; i < LENGTH(in); i++)                                  \
            REQUIRE(out[0][i] == out[1][i]);                                     \
    }

static const MPI_Op ops[] = {MPI_SUM,  MPI_PROD, MPI_MAX,  MPI_MIN,
                             MPI_BAND, MPI_BOR,  MPI_BXOR, MPI_LAND};
enum { COMPLEX_OPS = 2, REAL_OPS = 4, INTEGER_OPS = 8 };

static void integer_operations(void)
{
    REQUIRE_OPERATIONS(int, MPI_INT, INTEGER_OPS, -9)
    REQUIRE_OPERATIONS(long, MPI_LONG, INTEGER_OPS, -9)
    REQUIRE_OPERATIONS(short, MPI_SHORT, INTEGER_OPS, -9)
    REQUIRE_OPERATIONS(unsigned, MPI_UNSIGNED, INTEGER_OPS, 0)
    REQUIRE_OPERATIONS(uint64_t, MPI_UINT64_T, INTEGER_OPS, 0)
    /* Some MPIs compare these as signed, so the standard's answer is written out. */
    uint64_t widest = rank ? (uint64_t)rank : UINT64_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &widest, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    REQUIRE(widest == UINT64_MAX);
}

static void real_operations(void)
{
    REQUIRE_OPERATIONS(float, MPI_FLOAT, REAL_OPS, -9)
    REQUIRE_OPERATIONS(double, MPI_DOUBLE, REAL_OPS, -9)
    REQUIRE_OPERATIONS(long double, MPI_LONG_DOUBLE, REAL_OPS, -9)
    REQUIRE_OPERATIONS(float complex, MPI_C_FLOAT_COMPLEX, COMPLEX_OPS, -9 + rank * I)
    REQUIRE_OPERATIONS(double complex, MPI_C_DOUBLE_COMPLEX, COMPLEX_OPS, -9 + rank * I)
    struct {
        double value;
        int rank;
    } gapped = {rank % 2, rank};
    MPI_Allreduce(MPI_IN_PLACE, &gapped, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    REQUIRE(gapped.rank == 1);
}

static void disagreement(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int class = MPI_SUCCESS;
    MPI_Error_class(MPI_Bcast(numbers, rank ? 2 : 200, MPI_INT, 0, MPI_COMM_WORLD), &class);
    REQUIRE(class == (rank ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
}

/* A hundred calls with a number for every rank, and a hundred with one for a neighbour alone. */
static void exchanges(void)
{
    int *counts = numbers;
    int *offsets = counts + ranks;
    int *in = offsets + ranks;
    int *out = in + ranks;
    for (int call = 0; call < 200; call++) {
        for (int each = 0; each < ranks; each++) {
            counts[each] = call < 100 || each == (rank ^ 1);
            offsets[each] = each;
            in[each] = rank + call;
        }
        MPI_Alltoallv(in, counts, offsets, MPI_INT, out, counts, offsets, MPI_INT, MPI_COMM_WORLD);
        REQUIRE(out[rank ^ 1] == (rank ^ 1) + call);
    }
}

static void wait_to_be_killed(void)
{
    require_bcast(MPI_COMM_WORLD, LONG_COUNT, 0);
    printf("%d\n", getpid());
    fflush(stdout);
    for (;;)
        require_bcast(MPI_COMM_WORLD, LONG_COUNT, 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"broadcasts", broadcasts},
                 {"pending-send", pending_send},
                 {"passive-target", passive_target},
                 {"communicators", communicators},
                 {"pool", print_pool},
                 {"integers", integer_operations},
                 {"reals", real_operations},
                 {"disagreement", disagreement},
                 {"exchanges", exchanges},
                 {"killed", wait_to_be_killed}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int word = 1; word < argc; word++) {
        size_t i = 0;
        while (i < LENGTH(kinds) && strcmp(argv[word], kinds[i].name) != 0)
            i++;
        REQUIRE(i < LENGTH(kinds));
        kinds[i].run();
    }
    return MPI_Finalize();
}
