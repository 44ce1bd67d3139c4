/* own_algorithms SEED TRIALS [LEAST_RANKS]: runs each of colltune's own algorithms on random calls,
 * on every communicator size, and compares whole buffers, guards and gaps included, with the MPI's.
 *
 * With PRETEND_NODES set, it deals the ranks out at random to that many nodes, of two sockets and
 * caches each. With GPU_DRIVER set, buffers lie at random on the stand-in GPU. */
#include "gpu/device.h"
#include "src/algorithms/algorithm.h"
#include "src/algorithms/uneven.h"
#include "src/selector/selector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { GUARD = 64, MOST_RANKS = 256, PAIR_BYTES = 8, WIDEST_BYTES = 16 };

/* Four ways to lay out a pair of unsigned ints. */
enum { PLAIN, CONTIGUOUS, SPACED, SWAPPED, LAYOUT_COUNT };

/* SimGrid's own collectives, which are the reference there, mishandle gaps and swapped fields. */
#ifdef SMPI_H
enum { LAYOUTS_USED = SPACED };
#else
enum { LAYOUTS_USED = LAYOUT_COUNT };
#endif

typedef struct {
    colltune_collective collective;
    MPI_Comm comm;
    int rank, ranks, root;
    int pairs; /* in a block or a vector */
    int counts[MOST_RANKS];
    int pairs_of[MOST_RANKS]; /* in each rank's block of a gatherv or a scatterv */
    int send_layout, receive_layout;
    MPI_Op op;
    bool in_place;
    size_t room; /* of each buffer, guards included */
} trial;

typedef struct {
    __typeof__(MPI_Allgather) *allgather, *alltoall;
    __typeof__(MPI_Gather) *gather, *scatter;
    __typeof__(MPI_Allreduce) *allreduce, *scan, *exscan, *reduce_scatter_block;
    __typeof__(MPI_Reduce) *reduce;
    __typeof__(MPI_Reduce_scatter) *reduce_scatter;
    __typeof__(MPI_Bcast) *bcast;
    __typeof__(MPI_Gatherv) *gatherv;
    __typeof__(MPI_Scatterv) *scatterv;
    __typeof__(MPI_Allgatherv) *allgatherv;
    __typeof__(MPI_Alltoallv) *alltoallv;
} interface;

static MPI_Datatype types[LAYOUT_COUNT];
static MPI_Op adding, composing;
static unsigned short shared_state[3]; /* advances alike on all ranks of a communicator */

static int draw(int least, int most)
{
    return least + (int)(nrand48(shared_state) % (most - least + 1));
}

static void apply(const unsigned *left, unsigned *right, int count, MPI_Datatype type, bool compose)
{
    size_t stride = type == types[SPACED] ? 4 : 2;
    size_t first = type == types[SPACED] || type == types[SWAPPED] ? 1 : 0;
    size_t second = type == types[SPACED] ? 3 : 1 - first;
    for (size_t i = 0; i < (size_t)count * stride; i += stride) {
        right[i + second] += left[i + second] * (compose ? right[i + first] : 1);
        right[i + first] =
            compose ? left[i + first] * right[i + first] : left[i + first] + right[i + first];
    }
}

/* NOLINTBEGIN(readability-non-const-parameter): MPI fixes these signatures. */
static void add_pairs(void *left, void *right, int *count, MPI_Datatype *type)
{
    apply(left, right, *count, *type, false);
}

/* Composes the maps x -> first x + second, which does not commute. */
static void compose_pairs(void *left, void *right, int *count, MPI_Datatype *type)
{
    apply(left, right, *count, *type, true);
}
/* NOLINTEND(readability-non-const-parameter) */

static void make_types(void)
{
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    types[PLAIN] = MPI_UNSIGNED;
#if MPI_VERSION >= 4
    MPI_Type_contiguous_c(2, MPI_UNSIGNED, &types[CONTIGUOUS]);
#else
    MPI_Type_contiguous(2, MPI_UNSIGNED, &types[CONTIGUOUS]);
#endif
    MPI_Type_indexed(2, (int[]){1, 1}, (int[]){1, 3}, MPI_UNSIGNED, &spaced);
    MPI_Type_create_resized(spaced, 0, WIDEST_BYTES, &types[SPACED]);
    MPI_Type_indexed(2, (int[]){1, 1}, (int[]){1, 0}, MPI_UNSIGNED, &types[SWAPPED]);
    for (int layout = CONTIGUOUS; layout < LAYOUT_COUNT; layout++)
        MPI_Type_commit(&types[layout]);
    MPI_Op_create(add_pairs, 1, &adding);
    MPI_Op_create(compose_pairs, 0, &composing);
}

static int count_in(int layout, int pairs)
{
    return layout == PLAIN ? 2 * pairs : pairs;
}

static void reduce(const trial *t, const interface *mpi, const void *in, void *out)
{
    MPI_Datatype type = types[t->send_layout];
    int count = count_in(t->send_layout, t->pairs);
    bool is_root = t->rank == t->root;
    if (t->collective == COLLTUNE_REDUCE)
        mpi->reduce(t->in_place && is_root ? MPI_IN_PLACE : in, is_root ? out : NULL, count, type,
                    t->op, t->root, t->comm);
    else if (t->collective == COLLTUNE_REDUCE_SCATTER)
        mpi->reduce_scatter(t->in_place ? MPI_IN_PLACE : in, out, t->counts, type, t->op, t->comm);
    else
        (t->collective == COLLTUNE_ALLREDUCE ? mpi->allreduce
         : t->collective == COLLTUNE_SCAN    ? mpi->scan
         : t->collective == COLLTUNE_EXSCAN  ? mpi->exscan
                                             : mpi->reduce_scatter_block)(
            t->in_place ? MPI_IN_PLACE : in, out, count, type, t->op, t->comm);
}

/* Arguments that MPI ignores are null. */
static void move(const trial *t, const interface *mpi, const void *in, void *out)
{
    bool is_root = t->rank == t->root;
    bool scatters = t->collective == COLLTUNE_SCATTER;
    bool gathers = t->collective == COLLTUNE_GATHER;
    bool in_place = t->in_place && (is_root || !(scatters || gathers));
    bool sends = scatters ? is_root : !in_place;
    bool receives = scatters ? !in_place : is_root || !gathers;
    void *unused = in_place ? MPI_IN_PLACE : NULL;
    int send_count = sends ? count_in(t->send_layout, t->pairs) : 0;
    int receive_count = receives ? count_in(t->receive_layout, t->pairs) : 0;
    MPI_Datatype send_type = sends ? types[t->send_layout] : MPI_DATATYPE_NULL;
    MPI_Datatype receive_type = receives ? types[t->receive_layout] : MPI_DATATYPE_NULL;
    if (t->collective == COLLTUNE_BCAST)
        mpi->bcast(out, receive_count, receive_type, t->root, t->comm);
    else if (scatters || gathers)
        (scatters ? mpi->scatter : mpi->gather)(sends ? in : unused, send_count, send_type,
                                                receives ? out : unused, receive_count,
                                                receive_type, t->root, t->comm);
    else
        (t->collective == COLLTUNE_ALLGATHER ? mpi->allgather : mpi->alltoall)(
            sends ? in : unused, send_count, send_type, out, receive_count, receive_type, t->comm);
}

/* The root's blocks lie in reverse order, with gaps, and half of them before its address. */
static void move_uneven(const trial *t, const interface *mpi, const void *in, void *out)
{
    bool is_root = t->rank == t->root || t->collective == COLLTUNE_ALLGATHERV;
    bool scatters = t->collective == COLLTUNE_SCATTERV;
    int own_layout = scatters ? t->receive_layout : t->send_layout;
    int all_layout = scatters ? t->send_layout : t->receive_layout;
    int counts[MOST_RANKS];
    int offsets[MOST_RANKS];
    int middle = t->ranks / 2 * t->pairs;
    for (int rank = 0; rank < t->ranks; rank++) {
        counts[rank] = count_in(all_layout, t->pairs_of[rank]);
        offsets[rank] = count_in(all_layout, (t->ranks - 1 - rank) * t->pairs - middle);
    }
    size_t shift = (size_t)middle * (all_layout == SPACED ? WIDEST_BYTES : PAIR_BYTES);
    bool in_place = t->in_place && is_root;
    int count = in_place ? -1 : count_in(own_layout, t->pairs_of[t->rank]);
    MPI_Datatype type = in_place ? MPI_DATATYPE_NULL : types[own_layout];
    MPI_Datatype all_type = is_root ? types[all_layout] : MPI_DATATYPE_NULL;
    if (t->collective == COLLTUNE_ALLGATHERV)
        mpi->allgatherv(in_place ? MPI_IN_PLACE : in, count, type, (char *)out + shift, counts,
                        offsets, all_type, t->comm);
    else if (scatters)
        mpi->scatterv(is_root ? (const char *)in + shift : NULL, is_root ? counts : NULL,
                      is_root ? offsets : NULL, all_type, in_place ? MPI_IN_PLACE : out, count,
                      type, t->root, t->comm);
    else
        mpi->gatherv(in_place ? MPI_IN_PLACE : in, count, type,
                     is_root ? (char *)out + shift : NULL, is_root ? counts : NULL,
                     is_root ? offsets : NULL, all_type, t->root, t->comm);
}

/* The block from rank i to rank j is as long as rank i + j's would be in a gatherv. */
static void exchange_uneven(const trial *t, const interface *mpi, const void *in, void *out)
{
    int counts[2][MOST_RANKS];
    int offsets[2][MOST_RANKS];
    const int layouts[] = {t->send_layout, t->receive_layout};
    for (int i = 0; i < 2 * t->ranks; i++) {
        counts[i % 2][i / 2] = count_in(layouts[i % 2], t->pairs_of[(t->rank + i / 2) % t->ranks]);
        offsets[i % 2][i / 2] = count_in(layouts[i % 2], (t->ranks - 1 - i / 2) * t->pairs);
    }
    mpi->alltoallv(in, counts[0], offsets[0], types[layouts[0]], out, counts[1], offsets[1],
                   types[layouts[1]], t->comm);
}

/* Empty blocks, short ones, and those on both sides of the longest that a tree relays. */
static void draw_blocks(trial *t)
{
    int limit = CT_LONGEST_RELAYED_BYTES / PAIR_BYTES;
    const int choices[] = {0, 1, draw(0, 40), limit, limit + 1, draw(0, 8 * limit)};
    int kinds = draw(0, 5) ? 6 : draw(1, 3);
    int usual = t->pairs;
    t->pairs = 0;
    for (int rank = 0; rank < t->ranks; rank++) {
        /* The selector passes an allgatherv on if its blocks are very uneven. */
        t->pairs_of[rank] = t->collective == COLLTUNE_ALLGATHERV ? draw(usual / 2, usual)
                                                                 : choices[draw(0, kinds - 1)];
        t->pairs = t->pairs_of[rank] > t->pairs ? t->pairs_of[rank] : t->pairs;
    }
}

static trial draw_trial(const ct_algorithm *algorithm, MPI_Comm comm)
{
    colltune_collective collective = algorithm->collective;
    trial t = {.collective = collective, .comm = comm};
    MPI_Comm_rank(comm, &t.rank);
    MPI_Comm_size(comm, &t.ranks);
    const int most_pairs[] = {0, 1, t.ranks, t.ranks, 40, 40, 40, 20000 / t.ranks / t.ranks};
    t.pairs = draw(0, most_pairs[draw(0, 7)]) + (draw(0, 9) > 0);
    t.root = draw(0, t.ranks - 1);
    t.in_place = draw(0, 2) == 0;
    bool reduces = ct_collectives[collective].reduces;
    int layouts = draw(0, 1 << 20);
    t.send_layout = (reduces ? layouts : layouts >> t.rank % 9) % LAYOUTS_USED;
    if (reduces && (algorithm->shares || algorithm->across) && draw(0, 2) > 0)
        t.send_layout = PLAIN; /* the others cannot use shared memory */
    t.receive_layout = (layouts >> (t.rank % 7 + 9)) % LAYOUTS_USED;
    bool commutes = draw(0, 3) > 0;
#ifdef MPICH
    /* Its own algorithms for these overrun their scratch memory otherwise. */
    commutes |= t.send_layout == SPACED && (collective == COLLTUNE_REDUCE_SCATTER ||
                                            collective == COLLTUNE_REDUCE_SCATTER_BLOCK);
#elif defined(SMPI_H)
    commutes |= collective == COLLTUNE_SCAN ||
                collective == COLLTUNE_EXSCAN; /* it reorders their operands */
#endif
    t.op = t.send_layout == PLAIN ? MPI_SUM : commutes ? adding : composing;
    for (int rank = 0; rank < t.ranks; rank++)
        t.counts[rank] = count_in(t.send_layout, draw(0, t.pairs));
    if (ct_collectives[collective].uneven)
        draw_blocks(&t);
    bool one_vector = collective == COLLTUNE_BCAST || collective == COLLTUNE_REDUCE ||
                      collective == COLLTUNE_ALLREDUCE;
    t.room =
        (size_t)(one_vector ? 1 : t.ranks) * (size_t)t.pairs * WIDEST_BYTES + (size_t)2 * GUARD;
    return t;
}

/* What a reduce-scatter in place leaves after its own part is undefined. */
static size_t defined_bytes(const trial *t)
{
    if (t->collective == COLLTUNE_EXSCAN && t->rank == 0)
        return GUARD;
    bool block = t->collective == COLLTUNE_REDUCE_SCATTER_BLOCK;
    if (!t->in_place || (!block && t->collective != COLLTUNE_REDUCE_SCATTER))
        return t->room;
    int pairs = block ? t->pairs : t->counts[t->rank] / count_in(t->send_layout, 1);
    return GUARD + (size_t)pairs * (t->send_layout == SPACED ? WIDEST_BYTES : PAIR_BYTES);
}

static char *filled(size_t bytes, uint64_t state)
{
    uint64_t *words = malloc(bytes);
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
        words[i] = state ^ state >> 29;
    }
    return (char *)words;
}

#if MPI_VERSION >= 4 && !defined(SMPI_H)
/* Odd ranks make the same calls with large counts. */
#define LARGE(name, parameters, ...)        \
    static int large_##name parameters      \
    {                                       \
        return MPI_##name##_c(__VA_ARGS__); \
    }
#define MOVING \
    const void *in, int in_count, MPI_Datatype in_type, void *out, int count, MPI_Datatype type
#define MOVED in, in_count, in_type, out, count, type
#define REDUCING const void *in, void *out, int count, MPI_Datatype type, MPI_Op op
#define REDUCED in, out, count, type, op

LARGE(Allgather, (MOVING, MPI_Comm comm), MOVED, comm)
LARGE(Alltoall, (MOVING, MPI_Comm comm), MOVED, comm)
LARGE(Gather, (MOVING, int root, MPI_Comm comm), MOVED, root, comm)
LARGE(Scatter, (MOVING, int root, MPI_Comm comm), MOVED, root, comm)
LARGE(Allreduce, (REDUCING, MPI_Comm comm), REDUCED, comm)
LARGE(Scan, (REDUCING, MPI_Comm comm), REDUCED, comm)
LARGE(Exscan, (REDUCING, MPI_Comm comm), REDUCED, comm)
LARGE(Reduce_scatter_block, (REDUCING, MPI_Comm comm), REDUCED, comm)
LARGE(Reduce, (REDUCING, int root, MPI_Comm comm), REDUCED, root, comm)
LARGE(Bcast, (void *out, int count, MPI_Datatype type, int root, MPI_Comm comm), out, count, type,
      root, comm)

static int large_Reduce_scatter(const void *in, void *out, const int *counts, MPI_Datatype type,
                                MPI_Op op, MPI_Comm comm)
{
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    MPI_Count wide[MOST_RANKS];
    for (int rank = 0; rank < ranks; rank++)
        wide[rank] = counts[rank];
    return MPI_Reduce_scatter_c(in, out, wide, type, op, comm);
}
#define ON_ODD_RANKS(name) large_##name
#else
#define ON_ODD_RANKS(name) MPI_##name
#endif

/* Each rank draws for itself. `place` is the buffer's among the call's two. */
static char *perhaps_on_device(char *buffer, size_t bytes, int place, int rank)
{
    static unsigned short own_state[3];
    own_state[0] += (unsigned short)rank;
    char *device = nrand48(own_state) % 2 ? open_device() : NULL;
    if (!device)
        return buffer;
    device += place * DEVICE_BYTES / 2;
    memcpy(behind_device(device), buffer, bytes);
    return device;
}

static bool agrees_with_mpi(const trial *t)
{
    static const interface sides[] = {
        {PMPI_Allgather, PMPI_Alltoall, PMPI_Gather, PMPI_Scatter, PMPI_Allreduce, PMPI_Scan,
         PMPI_Exscan, PMPI_Reduce_scatter_block, PMPI_Reduce, PMPI_Reduce_scatter, PMPI_Bcast,
         PMPI_Gatherv, PMPI_Scatterv, PMPI_Allgatherv, PMPI_Alltoallv},
        {MPI_Allgather, MPI_Alltoall, MPI_Gather, MPI_Scatter, MPI_Allreduce, MPI_Scan, MPI_Exscan,
         MPI_Reduce_scatter_block, MPI_Reduce, MPI_Reduce_scatter, MPI_Bcast, MPI_Gatherv,
         MPI_Scatterv, MPI_Allgatherv, MPI_Alltoallv},
        {ON_ODD_RANKS(Allgather), ON_ODD_RANKS(Alltoall), ON_ODD_RANKS(Gather),
         ON_ODD_RANKS(Scatter), ON_ODD_RANKS(Allreduce), ON_ODD_RANKS(Scan), ON_ODD_RANKS(Exscan),
         ON_ODD_RANKS(Reduce_scatter_block), ON_ODD_RANKS(Reduce), ON_ODD_RANKS(Reduce_scatter),
         ON_ODD_RANKS(Bcast), MPI_Gatherv, MPI_Scatterv, MPI_Allgatherv, MPI_Alltoallv},
    };
    const ct_collective *kind = &ct_collectives[t->collective];
    char *in[2];
    char *out[2];
    for (int side = 0; side < 2; side++) {
        in[side] = filled(t->room, 2 * (uint64_t)t->rank + ((uint64_t)shared_state[0] << 32));
        out[side] = filled(t->room, 2 * (uint64_t)t->rank + 1);
        char *from = side ? perhaps_on_device(in[side], t->room, 0, t->rank) : in[side];
        char *to = side ? perhaps_on_device(out[side], t->room, 1, t->rank) : out[side];
        (kind->reduces                         ? reduce
         : t->collective == COLLTUNE_ALLTOALLV ? exchange_uneven
         : kind->uneven                        ? move_uneven
                        : move)(t, &sides[side ? 1 + t->rank % 2 : 0], from + GUARD, to + GUARD);
        memmove(in[side], behind_device(from), t->room);
        memmove(out[side], behind_device(to), t->room);
    }
    size_t last_guard = t->room - GUARD;
    bool same = !memcmp(in[0], in[1], t->room) && !memcmp(out[0], out[1], defined_bytes(t)) &&
                !memcmp(out[0] + last_guard, out[1] + last_guard, GUARD);
    for (int side = 0; side < 2; side++) {
        free(in[side]);
        free(out[side]);
    }
    return same;
}

/* Sums of such different magnitudes depend on the order of the additions. */
static bool gives_the_same_bits(const trial *t)
{
    enum { COUNT = 37 };
    union {
        double numbers[COUNT];
        uint64_t bits[COUNT];
    } sums, roots;
    for (int i = 0; i < COUNT; i++)
        sums.numbers[i] = ((t->rank + i) % 3 ? 1.0 : -1e9) / (t->rank + i + 3);
    MPI_Allreduce(MPI_IN_PLACE, sums.numbers, COUNT, MPI_DOUBLE, MPI_SUM, t->comm);
    roots = sums;
    PMPI_Bcast(roots.numbers, COUNT, MPI_DOUBLE, 0, t->comm);
    return memcmp(sums.bits, roots.bits, sizeof sums.bits) == 0;
}

/* No rank may leave before a late one has come. All ranks of these tests share a clock. */
static bool waits_for_all(const trial *t)
{
    struct timespec times[2];
    if (t->rank == t->root)
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    clock_gettime(CLOCK_MONOTONIC, &times[0]);
    MPI_Barrier(t->comm);
    clock_gettime(CLOCK_MONOTONIC, &times[1]);
    PMPI_Bcast(&times[0], sizeof times[0], MPI_BYTE, t->root, t->comm);
    return (times[1].tv_sec - times[0].tv_sec) * 1000000000 + times[1].tv_nsec >= times[0].tv_nsec;
}

/* A composition has little to do on one node, and an algorithm in shared memory nothing on several.
 */
static int try_algorithms(MPI_Comm comm, int trials, bool on_one_node)
{
    int failures = 0;
    const ct_algorithm *algorithm = NULL;
    for (int i = 0; (algorithm = ct_own_algorithms[i / trials]); i++) {
        if (on_one_node ? algorithm->across && i % trials > 0 : algorithm->shares && i % trials > 0)
            continue;
        colltune_choice choice = ct_choice_named(algorithm->name);
        choice.segment_bytes = draw(0, 1) ? 0 : 1 << draw(2, 10);
        choice.radix = draw(2, 9);
        trial t = draw_trial(algorithm, comm);
        bool right = ct_selector_force(comm, t.collective, &choice) &&
                     (t.collective == COLLTUNE_BARRIER ? waits_for_all(&t) : agrees_with_mpi(&t));
        right &= t.collective != COLLTUNE_ALLREDUCE || gives_the_same_bits(&t);
        if (!right)
            printf(
                "wrong: %s %s, rank %d of %d, root %d, %d pairs, layouts %d and %d, segment %d%s\n",
                ct_collectives[t.collective].name, algorithm->name, t.rank, t.ranks, t.root,
                t.pairs, t.send_layout, t.receive_layout, choice.segment_bytes,
                t.in_place ? ", in place" : "");
        failures += !right;
    }
    return failures;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    unsigned short seed = (unsigned short)strtol(argv[1], NULL, 10);
    int trials = (int)strtol(argv[2], NULL, 10);
    int least = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 1;
    const char *nodes = getenv("PRETEND_NODES");
    int rank = 0;
    int all = 0;
    /* MPICH's reduce by node and Open MPI's ring overrun their memory on some of these calls, so
     * the plain algorithms are the reference. */
    setenv("OMPI_MCA_coll_tuned_priority", "0", 1);
    setenv("MPIR_CVAR_DEVICE_COLLECTIVES", "none", 1);
    ct_selector_is_forced = true;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    make_types();
    shared_state[2] = seed;
    for (int i = 0; nodes && i < all; i++)
        ct_selector.seats[i] = (ct_seat){draw(1, (int)strtol(nodes, NULL, 10)),
                                         (uint16_t)draw(0, 1), (uint16_t)draw(0, 1)};
    int failures = 0;
    for (int ranks = least; ranks <= all && all <= MOST_RANKS; ranks++) {
        memcpy(shared_state, (unsigned short[]){1, (unsigned short)ranks, seed},
               sizeof shared_state);
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED,
                       (rank * draw(1, 99) + 5) % 11, &comm);
        if (rank < ranks) {
            failures += try_algorithms(comm, trials, !nodes);
            MPI_Comm_free(&comm);
        }
        if (rank == 0)
            printf("done with %d ranks\n", ranks);
    }
    MPI_Finalize();
    return failures > 0;
}
