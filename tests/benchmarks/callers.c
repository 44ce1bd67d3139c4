/* callers MIN_BYTES MAX_BYTES: run under the selector, it sets MPI_X against PMPI_X for three kinds
 * of caller. One makes its calls back to back; one has buffers that no cache holds; and one has a
 * late rank, whose wait is not counted. It prints the speed-ups, and their geometric mean for each
 * caller.
 *
 * On two ranks of one node it then prints each call's time over the limit: one transfer of a cache
 * line and a memcpy of the size. There the root moves on, so that no rank runs ahead. */
#include "src/core/memory.h"
#include "src/core/status.h"

#include <math.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { BACK_TO_BACK, COLD, LATE, CALLERS };
enum { BARE, WRAPPED, SIDES };
enum { TURNS = 11, ARENA_BYTES = 256 << 20, PAGE_BYTES = 4096 };

static const char *const CALLER_NAMES[] = {"back to back", "cold", "late rank"};
static const char *const NAMES[] = {"bcast", "reduce", "allreduce", "allgather", "alltoall"};
static const double BATCH_S = 0.002;

static int rank, ranks;
static int root, root_moves;
static char *arena;
static size_t cursor;

#define EITHER(name, ...) (side == BARE ? PMPI_##name : MPI_##name)(__VA_ARGS__, MPI_COMM_WORLD)

static void call(int side, size_t kind, const char *in, char *out, int count)
{
    root = root_moves ? 1 - root : 0;
    if (kind == 0)
        EITHER(Bcast, out, count, MPI_DOUBLE, root);
    else if (kind == 1)
        EITHER(Reduce, in, out, count, MPI_DOUBLE, MPI_SUM, root);
    else if (kind == 2)
        EITHER(Allreduce, in, out, count, MPI_DOUBLE, MPI_SUM);
    else if (kind == 3)
        EITHER(Allgather, in, count, MPI_DOUBLE, out, count, MPI_DOUBLE);
    else
        EITHER(Alltoall, in, count, MPI_DOUBLE, out, count, MPI_DOUBLE);
}

static char *next_buffer(size_t bytes)
{
    bytes = (bytes / PAGE_BYTES + 1) * PAGE_BYTES;
    cursor = cursor + 2 * bytes > ARENA_BYTES ? 0 : cursor + bytes;
    return arena + cursor;
}

static double slowest(double time_s)
{
    PMPI_Allreduce(MPI_IN_PLACE, &time_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time_s;
}

/* The mean time of a call. The ranks take turns at being late by `delay_s`. */
static double batch_s(int side, int caller, size_t kind, int bytes, int calls, double delay_s)
{
    size_t room = (size_t)bytes * (size_t)ranks;
    char *in = next_buffer(room);
    char *out = next_buffer(room);
    double total_s = 0;
    for (int i = 0; i < (caller == LATE ? calls : 1); i++) {
        PMPI_Barrier(MPI_COMM_WORLD);
        double start_s = MPI_Wtime() + delay_s;
        while (i % ranks == rank && MPI_Wtime() < start_s)
            continue;
        for (int k = 0; k < (caller == LATE ? 1 : calls); k++)
            call(side, kind, caller == COLD ? next_buffer(room) : in,
                 caller == COLD ? next_buffer(room) : out, bytes / 8);
        total_s += slowest(MPI_Wtime() - start_s);
    }
    return total_s / calls;
}

static double speed_up(int caller, size_t kind, int bytes)
{
    batch_s(WRAPPED, BACK_TO_BACK, kind, bytes, 1, 0);
    double call_s = batch_s(BARE, BACK_TO_BACK, kind, bytes, 2, 0);
    double delay_s = caller == LATE ? call_s + 2e-5 : 0;
    int calls = ranks * (int)ceil(BATCH_S / (call_s + delay_s) / ranks);
    double ratios[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        double times_s[SIDES];
        for (int i = 0; i < SIDES; i++)
            times_s[(i + turn) % SIDES] =
                batch_s((i + turn) % SIDES, caller, kind, bytes, calls, delay_s);
        ratios[turn] = times_s[BARE] / times_s[WRAPPED];
    }
    ct_sort(ratios, TURNS, sizeof(double), ct_order_doubles);
    return ratios[TURNS / 2];
}

static double line_transfer_s(_Atomic long *line)
{
    enum { PASSES = 2000 };
    long first = atomic_load(line);
    PMPI_Barrier(MPI_COMM_WORLD);
    double start_s = MPI_Wtime();
    for (long next = first + rank; next < first + PASSES; next += 2) {
        while (atomic_load_explicit(line, memory_order_acquire) != next)
            continue;
        atomic_store_explicit(line, next + 1, memory_order_release);
    }
    return slowest(MPI_Wtime() - start_s) / PASSES;
}

static double memcpy_s(size_t bytes)
{
    enum { COPIES = 50 };
    char *from = next_buffer(bytes);
    char *volatile to = next_buffer(bytes);
    memcpy(to, from, bytes);
    double start_s = MPI_Wtime();
    for (int i = 0; i < COPIES; i++)
        memcpy(to, from, bytes);
    return slowest(MPI_Wtime() - start_s) / COPIES;
}

static void print_distances(long least, long most)
{
    MPI_Win window = MPI_WIN_NULL;
    _Atomic long *line = NULL;
    MPI_Win_allocate_shared(sizeof *line, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &line, &window);
    atomic_store(line, 0);
    MPI_Win_shared_query(window, 0, &(MPI_Aint){0}, &(int){0}, &line);
    PMPI_Barrier(MPI_COMM_WORLD);
    root_moves = 1;
    for (size_t kind = 0; kind < CT_LENGTH(NAMES); kind++) {
        printf("%-13s%-10s", "over limit", NAMES[kind]);
        for (long bytes = least; bytes <= most; bytes *= 4) {
            double ratios[TURNS];
            for (int turn = 0; turn < TURNS; turn++) {
                double limit_s = line_transfer_s(line) + memcpy_s((size_t)bytes);
                ratios[turn] = batch_s(WRAPPED, BACK_TO_BACK, kind, (int)bytes, 100, 0) / limit_s;
            }
            ct_sort(ratios, TURNS, sizeof(double), ct_order_doubles);
            printf(" %5.2f", ratios[TURNS / 2]);
        }
        putchar('\n');
    }
    printf("a cache line takes %.0f ns\n", 1e9 * line_transfer_s(line));
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 3 || (rank > 0 && !freopen("/dev/null", "w", stdout)))
        return MPI_Abort(MPI_COMM_WORLD, 2);
    arena = memset(ct_allocate(ARENA_BYTES, 1), 1, ARENA_BYTES);
    for (int caller = 0; caller < CALLERS; caller++) {
        double sum = 0;
        double worst = INFINITY;
        int cases = 0;
        for (size_t kind = 0; kind < CT_LENGTH(NAMES); kind++) {
            printf("%-13s%-10s", CALLER_NAMES[caller], NAMES[kind]);
            for (long bytes = strtol(argv[1], NULL, 10); bytes <= strtol(argv[2], NULL, 10);
                 bytes *= 4, cases++) {
                double gain = speed_up(caller, kind, (int)bytes);
                printf(" %5.2f", gain);
                sum += log(gain);
                worst = fmin(worst, gain);
            }
            putchar('\n');
        }
        printf("%s: %.2fx, worst %.2fx\n", CALLER_NAMES[caller], exp(sum / cases), worst);
    }
    if (ranks == 2)
        print_distances(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
    return MPI_Finalize();
}
