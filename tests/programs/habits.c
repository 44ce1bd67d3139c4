/* habits NAME...: legal calls that a profile must describe rightly. It needs four ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { RANKS = 4, SIZES = 20000 };

static int rank;
static int in[SIZES];
static int out[SIZES];

static MPI_Datatype run_of(int ints)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(ints, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature. */
static void keep_left(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    memcpy(right, left, (size_t)*count * sizeof(int));
}

static void reduce_with_own_op(int commutes)
{
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(keep_left, commutes, &op);
    MPI_Allreduce(in, out, 1, MPI_INT, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
}

/* The handles of the derived type differ between the ranks. */
static void careful(void)
{
    MPI_Datatype spare = run_of(3);
    if (rank % 2)
        MPI_Type_free(&spare);
    MPI_Datatype pair = run_of(2);
    reduce_with_own_op(1);
    MPI_Bcast(in, 3, pair, 1, MPI_COMM_WORLD);
    MPI_Gather(rank == 2 ? MPI_IN_PLACE : in, 1, pair, out, 1, pair, 2, MPI_COMM_WORLD);
    MPI_Type_free(&pair);
    if (rank % 2 == 0)
        MPI_Type_free(&spare);
}

static void ordered(void)
{
    reduce_with_own_op(0);
}

/* The two rows disagree in opposite ways, which must not cancel. */
static void mixed_types(void)
{
    MPI_Comm row = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &row);
    MPI_Datatype pair = run_of(2);
    int paired = rank == 1 || rank == 2;
    MPI_Bcast(in, paired ? 1 : 2, paired ? pair : MPI_INT, 0, row);
    MPI_Type_free(&pair);
    MPI_Comm_free(&row);
}

static void two_sides(void)
{
    MPI_Datatype pair = run_of(2);
    MPI_Allgather(in, 2, MPI_INT, out, 1, pair, MPI_COMM_WORLD);
    MPI_Type_free(&pair);
}

static void backward(void)
{
    MPI_Datatype falling = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_INT, 0, -(MPI_Aint)sizeof(int), &falling);
    MPI_Type_commit(&falling);
    MPI_Bcast(in + 1, 2, falling, 0, MPI_COMM_WORLD);
    MPI_Type_free(&falling);
}

/* With no elements, since the operation knows nothing of the offset. */
static void offset_reduction(void)
{
    MPI_Datatype second = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
    MPI_Type_create_indexed_block(1, 1, &(int){1}, MPI_INT, &second);
    MPI_Type_commit(&second);
    MPI_Op_create(keep_left, 1, &op);
    MPI_Allreduce(in, out, 0, second, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
    MPI_Type_free(&second);
}

static void null_arguments(void)
{
    MPI_Scatter(in, rank == 3 ? 0 : 5, rank == 3 ? MPI_DATATYPE_NULL : MPI_INT, out, 5, MPI_INT, 0,
                MPI_COMM_WORLD);
}

static void stale_arguments(void)
{
    MPI_Datatype pair = run_of(2);
    MPI_Datatype stale = pair;
    MPI_Type_free(&pair);
    MPI_Gather(in, 2, MPI_INT, out, rank ? 1 : 2, rank ? stale : MPI_INT, 0, MPI_COMM_WORLD);
}

static void two_groups(void)
{
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm both = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &both);
    MPI_Allgather(in, 1, MPI_INT, out, 1, MPI_INT, both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static int broadcast_at_end(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)key, (void)value, (void)extra;
    return MPI_Bcast(in, 1, MPI_INT, 0, comm);
}

/* A library cleans up from an attribute, which on some ranks is older than colltune's. */
static void farewell(void)
{
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, broadcast_at_end, &key, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (rank < 2)
        MPI_Comm_set_attr(comm, key, NULL);
    MPI_Bcast(in, 1, MPI_INT, 0, comm);
    if (rank >= 2)
        MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free(&comm);
    MPI_Comm_free_keyval(&key);
}

static void many_sizes(void)
{
    for (int bytes = 1; bytes <= SIZES; bytes++)
        MPI_Bcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Allreduce(in, out, 1001, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

/* Blocks of 4, 8, 12 and 16 bytes. */
static void uneven(void)
{
    const int counts[RANKS] = {1, 2, 3, 4};
    const int offsets[RANKS] = {0, 10, 20, 30};
    MPI_Allgatherv(in, counts[rank], MPI_INT, out, counts, offsets, MPI_INT, MPI_COMM_WORLD);
    MPI_Gatherv(in, counts[rank], MPI_INT, out, rank == 1 ? counts : NULL, offsets, MPI_INT, 1,
                MPI_COMM_WORLD);
    MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void latecomer(void)
{
    if (rank == 0)
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {
        {"careful", careful},
        {"ordered", ordered},
        {"mixed_types", mixed_types},
        {"two_sides", two_sides},
        {"backward", backward},
        {"offset_reduction", offset_reduction},
        {"null_arguments", null_arguments},
        {"stale_arguments", stale_arguments},
        {"two_groups", two_groups},
        {"farewell", farewell},
        {"many_sizes", many_sizes},
        {"uneven", uneven},
        {"latecomer", latecomer},
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof habits / sizeof *habits; k++)
            if (strcmp(argv[i], habits[k].name) == 0)
                habits[k].run();
    if (rank == 0)
        puts("habits done");
    return MPI_Finalize();
}
