/* Makes legal but awkward collective calls on every communicator size from 2 up, and prints a line
 * for each kind of call whose result is wrong. */
#include "src/core/memory.h"

#include <mpi.h>
#include <stdbool.h>
#include <string.h>

/* Maps x to scale * x + shift. Composing such maps is associative but not commutative. */
typedef struct {
    unsigned scale, shift;
} map;

typedef struct {
    MPI_Comm comm;
    int rank, ranks, root, count;
    map *in, *out; /* room for a block for each rank */
    int *counts, *displacements;
} call;

static MPI_Datatype map_type;
static MPI_Datatype spaced_type; /* the second map of every two */
static MPI_Op compose_op;
static int failures;

static map compose(map first, map second)
{
    return (map){first.scale * second.scale, first.shift * second.scale + second.shift};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes this signature. */
static void compose_all(void *earlier, void *later, int *count, MPI_Datatype *type)
{
    int step = *type == spaced_type ? 2 : 1;
    for (int i = step - 1; i < step * *count; i += step)
        ((map *)later)[i] = compose(((map *)earlier)[i], ((map *)later)[i]);
}

static map input(int rank, int index)
{
    return (map){2U * (unsigned)(rank + index) + 3, 7U * (unsigned)rank + (unsigned)index + 1};
}

static map composed(int ranks, int index)
{
    map result = {1, 0};
    for (int rank = 0; rank < ranks; rank++)
        result = compose(result, input(rank, index));
    return result;
}

static void reset(call *c)
{
    for (int i = 0; i < c->ranks * c->count; i++) {
        c->in[i] = input(c->rank, i);
        c->out[i] = (map){0, 0};
    }
    for (int rank = 0; rank < c->ranks; rank++) {
        c->counts[rank] = c->count;
        c->displacements[rank] = rank * c->count;
    }
}

/* Checks a block against value(argument, first), value(argument, first + 1)... */
static void expect(const call *c, const char *what, const map *block, map (*value)(int, int),
                   int argument, int first)
{
    for (int i = 0; i < c->count; i++) {
        map wanted = value(argument, first + i);
        if (memcmp(&block[i], &wanted, sizeof wanted) != 0) {
            printf("wrong %s: %d ranks, count %d\n", what, c->ranks, c->count);
            fflush(stdout);
            failures++;
            return;
        }
    }
}

static void expect_blocks(const call *c, const char *what, const map *blocks, int first)
{
    for (int rank = 0; rank < c->ranks; rank++)
        expect(c, what, blocks + c->displacements[rank], input, rank, first);
}

static void ordered_reductions(call *c)
{
    bool is_root = c->rank == c->root;
    reset(c);
    MPI_Allreduce(c->in, c->out, c->count, map_type, compose_op, c->comm);
    expect(c, "allreduce", c->out, composed, c->ranks, 0);
    MPI_Scan(c->in, c->out, c->count, map_type, compose_op, c->comm);
    expect(c, "scan", c->out, composed, c->rank + 1, 0);
    MPI_Exscan(c->in, c->out, c->count, map_type, compose_op, c->comm);
    if (c->rank > 0)
        expect(c, "exscan", c->out, composed, c->rank, 0);
    MPI_Reduce_scatter(c->in, c->out, c->counts, map_type, compose_op, c->comm);
    expect(c, "reduce_scatter", c->out, composed, c->ranks, c->rank * c->count);
    reset(c);
    MPI_Reduce_scatter_block(c->in, c->out, c->count, map_type, compose_op, c->comm);
    expect(c, "reduce_scatter_block", c->out, composed, c->ranks, c->rank * c->count);
    MPI_Reduce(c->in, is_root ? c->out : NULL, c->count, map_type, compose_op, c->root, c->comm);
    if (is_root)
        expect(c, "reduce", c->out, composed, c->ranks, 0);
}

static void reductions_in_place(call *c)
{
    bool is_root = c->rank == c->root;
    reset(c);
    MPI_Allreduce(MPI_IN_PLACE, c->in, c->count, map_type, compose_op, c->comm);
    expect(c, "allreduce in place", c->in, composed, c->ranks, 0);
    reset(c);
    MPI_Reduce(is_root ? MPI_IN_PLACE : c->in, is_root ? c->in : NULL, c->count, map_type,
               compose_op, c->root, c->comm);
    if (is_root)
        expect(c, "reduce in place", c->in, composed, c->ranks, 0);
    reset(c);
    MPI_Reduce_scatter(MPI_IN_PLACE, c->in, c->counts, map_type, compose_op, c->comm);
    expect(c, "reduce_scatter in place", c->in, composed, c->ranks, c->rank * c->count);
    reset(c);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, c->in, c->count, map_type, compose_op, c->comm);
    expect(c, "reduce_scatter_block in place", c->in, composed, c->ranks, c->rank * c->count);
    reset(c);
    MPI_Scan(MPI_IN_PLACE, c->in, c->count, map_type, compose_op, c->comm);
    expect(c, "scan in place", c->in, composed, c->rank + 1, 0);
}

static void space_out(call *c)
{
    reset(c);
    for (size_t i = (size_t)c->ranks * (size_t)c->count; i-- > 0;) {
        c->in[2 * i + 1] = c->in[i];
        c->in[2 * i] = c->out[2 * i + 1] = (map){0, 0};
    }
}

static void expect_spaced(call *c, const char *what, int ranks, int first)
{
    for (size_t i = 0; i < (size_t)c->count; i++)
        c->out[i] = c->out[2 * i + 1];
    expect(c, what, c->out, composed, ranks, first);
    space_out(c);
}

static void reductions_with_gaps(call *c)
{
    space_out(c);
    MPI_Allreduce(c->in, c->out, c->count, spaced_type, compose_op, c->comm);
    expect_spaced(c, "allreduce with gaps", c->ranks, 0);
    MPI_Scan(c->in, c->out, c->count, spaced_type, compose_op, c->comm);
    expect_spaced(c, "scan with gaps", c->rank + 1, 0);
    MPI_Exscan(c->in, c->out, c->count, spaced_type, compose_op, c->comm);
    if (c->rank > 0)
        expect_spaced(c, "exscan with gaps", c->rank, 0);
    MPI_Reduce_scatter(c->in, c->out, c->counts, spaced_type, compose_op, c->comm);
    expect_spaced(c, "reduce_scatter with gaps", c->ranks, c->rank * c->count);
    MPI_Reduce_scatter_block(c->in, c->out, c->count, spaced_type, compose_op, c->comm);
    expect_spaced(c, "reduce_scatter_block with gaps", c->ranks, c->rank * c->count);
    MPI_Reduce(c->in, c->out, c->count, spaced_type, compose_op, c->root, c->comm);
    if (c->rank == c->root)
        expect_spaced(c, "reduce with gaps", c->ranks, 0);
}

/* The predefined operations have types with padding too. */
static void predefined_pairs(call *c)
{
    struct {
        double value;
        int rank;
    } *pairs = ct_allocate(2 * (size_t)c->count, sizeof *pairs), *best = pairs + c->count;
    for (int turn = 0; turn < 3; turn++) {
        for (int i = 0; i < c->count; i++) {
            pairs[i].value = best[i].value = (c->rank + i) % c->ranks;
            pairs[i].rank = best[i].rank = c->rank;
        }
        if (turn == 2)
            MPI_Reduce(pairs, best, c->count, MPI_DOUBLE_INT, MPI_MINLOC, c->root, c->comm);
        else
            MPI_Allreduce(turn ? MPI_IN_PLACE : pairs, best, c->count, MPI_DOUBLE_INT, MPI_MINLOC,
                          c->comm);
        bool right = true;
        for (int i = 0; i < c->count && (turn < 2 || c->rank == c->root); i++)
            right &= best[i].value == 0 && (best[i].rank + i) % c->ranks == 0;
        failures += !right;
        if (!right)
            printf("wrong reduction of pairs: %d ranks, count %d\n", c->ranks, c->count);
    }
    free(pairs);
}

static void place_own_block(call *c)
{
    reset(c);
    memcpy(c->out + c->displacements[c->rank], c->in, (size_t)c->count * sizeof(map));
}

static void ignored_arguments(call *c)
{
    MPI_Datatype none = MPI_DATATYPE_NULL;
    bool is_root = c->rank == c->root;
    place_own_block(c);
    if (is_root)
        MPI_Gather(MPI_IN_PLACE, 0, none, c->out, c->count, map_type, c->root, c->comm);
    else
        MPI_Gather(c->in, c->count, map_type, NULL, 0, none, c->root, c->comm);
    if (is_root)
        expect_blocks(c, "gather in place", c->out, 0);
    reset(c);
    if (is_root)
        MPI_Scatter(c->in, c->count, map_type, MPI_IN_PLACE, 0, none, c->root, c->comm);
    else
        MPI_Scatter(NULL, 0, none, c->out, c->count, map_type, c->root, c->comm);
    if (!is_root)
        expect(c, "scatter in place", c->out, input, c->root, c->rank * c->count);
    place_own_block(c);
    MPI_Allgather(MPI_IN_PLACE, 0, none, c->out, c->count, map_type, c->comm);
    expect_blocks(c, "allgather in place", c->out, 0);
    place_own_block(c);
    MPI_Allgatherv(MPI_IN_PLACE, 0, none, c->out, c->counts, c->displacements, map_type, c->comm);
    expect_blocks(c, "allgatherv in place", c->out, 0);
    MPI_Alltoall(MPI_IN_PLACE, 0, none, c->in, c->count, map_type, c->comm);
    expect_blocks(c, "alltoall in place", c->in, c->rank * c->count);
}

/* What is ignored need not even be the same on all ranks. */
static void differing_ignored_arguments(call *c)
{
    place_own_block(c);
    MPI_Allgather(MPI_IN_PLACE, c->rank == c->root ? 0 : c->count, map_type, c->out, c->count,
                  map_type, c->comm);
    expect_blocks(c, "allgather in place, with any count", c->out, 0);
}

/* Odd ranks see a block as one element, and even ranks as many. */
static void differing_types(call *c)
{
    MPI_Datatype whole = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(c->count, map_type, &whole);
    MPI_Type_commit(&whole);
    MPI_Datatype type = c->rank % 2 ? whole : MPI_UNSIGNED;
    int count = c->rank % 2 ? 1 : 2 * c->count;
    reset(c);
    MPI_Gather(c->in, count, type, c->out, count, type, c->root, c->comm);
    if (c->rank == c->root)
        expect_blocks(c, "gather of differing types", c->out, 0);
    MPI_Scatter(c->in, count, type, c->out, count, type, c->root, c->comm);
    expect(c, "scatter of differing types", c->out, input, c->root, c->rank * c->count);
    MPI_Allgather(c->in, count, type, c->out, count, type, c->comm);
    expect_blocks(c, "allgather of differing types", c->out, 0);
    MPI_Alltoall(c->in, count, type, c->out, count, type, c->comm);
    expect_blocks(c, "alltoall of differing types", c->out, c->rank * c->count);
    MPI_Bcast(c->in, count, type, c->root, c->comm);
    expect(c, "bcast of differing types", c->in, input, c->root, 0);
    MPI_Type_free(&whole);
}

static void make_calls(MPI_Comm comm, const char *only)
{
    static const int counts[] = {1, 3, 9, 203, 3001};
    static const struct {
        const char *name;
        void (*run)(call *c);
    } kinds[] = {
        {"ordered", ordered_reductions}, {"in-place", reductions_in_place},
        {"ignored", ignored_arguments},  {"any-count", differing_ignored_arguments},
        {"types", differing_types},      {"gaps", reductions_with_gaps},
        {"pairs", predefined_pairs},
    };
    call c = {.comm = comm};
    MPI_Comm_rank(comm, &c.rank);
    MPI_Comm_size(comm, &c.ranks);
    size_t room = (size_t)c.ranks * 2 * 3001;
    c.in = ct_allocate(2 * room, sizeof(map));
    c.out = c.in + room;
    c.counts = ct_allocate(2 * (size_t)c.ranks, sizeof(int));
    c.displacements = c.counts + c.ranks;
    for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
        c.count = counts[i / 2];
        c.root = i % 2 ? c.ranks - 1 : 0;
        for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
            if (!only || strstr(only, kinds[k].name))
                kinds[k].run(&c);
        MPI_Barrier(comm);
    }
    free(c.in);
    free(c.counts);
}

int main(int argc, char **argv)
{
    int rank = 0;
    int all = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    MPI_Type_contiguous(2, MPI_UNSIGNED, &map_type);
    MPI_Type_commit(&map_type);
    MPI_Datatype second = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(1, 1, (int[]){1}, map_type, &second);
    MPI_Type_create_resized(second, 0, 2 * sizeof(map), &spaced_type);
    MPI_Type_commit(&spaced_type);
    MPI_Op_create(compose_all, 0, &compose_op);
    for (int ranks = 2; ranks <= all; ranks++) {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
        if (rank < ranks) {
            make_calls(comm, argc > 1 ? argv[1] : NULL);
            MPI_Comm_free(&comm);
        }
        if (rank == 0)
            printf("done with %d ranks\n", ranks);
    }
    MPI_Finalize();
    return failures > 0;
}
