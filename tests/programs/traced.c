/* traced PROGRAM [SCALE [again]]: the communication of five kinds of application, to be traced
 * under SimGrid. Only the calls matter, so the data is never looked at. SCALE multiplies the sizes.
 * With `again` the program runs a second time, from a common start, and prints how long that took.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD

enum { BUFFER_DOUBLES = 1 << 20, MOST_RANKS = 256 };

static int rank, ranks, side, scale = 1;
static double *in, *out;

/* On a square grid that wraps around. */
static int neighbour(int right, int down)
{
    return (rank % side + right + side) % side + (rank / side + down + side) % side * side;
}

/* Jacobi iteration: halos with four neighbours, and now and then a residual. */
static void stencil(void)
{
    const int peers[] = {neighbour(1, 0), neighbour(-1, 0), neighbour(0, 1), neighbour(0, -1)};
    int edge = scale * 40000 / side;
    for (int step = 0; step < 40; step++) {
        MPI_Request requests[8];
        for (int i = 0; i < 4; i++)
            MPI_Irecv(out + (size_t)i * edge, edge, MPI_DOUBLE, peers[i], i ^ 1, WORLD,
                      &requests[i]);
        for (int i = 0; i < 4; i++)
            MPI_Isend(in, edge, MPI_DOUBLE, peers[i], i, WORLD, &requests[4 + i]);
        MPI_Waitall(8, requests, (MPI_Status[8]){0});
        if (step % 4 == 3)
            MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    }
}

/* Conjugate gradients on a dense matrix: the whole vector, and two dot products, in each step. */
static void solver(void)
{
    int rows = scale * 24000 / ranks;
    MPI_Scatter(in, rows, MPI_DOUBLE, out, rows, MPI_DOUBLE, 0, WORLD);
    for (int step = 0; step < 20; step++) {
        MPI_Allgather(in, rows, MPI_DOUBLE, out, rows, MPI_DOUBLE, WORLD);
        MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        MPI_Allreduce(in, out, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    }
    MPI_Gather(in, rows, MPI_DOUBLE, out, rows, MPI_DOUBLE, 0, WORLD);
}

/* A spectral code: a transpose each way, and a checksum. */
static void spectral(void)
{
    int block = scale * 1500000 / ranks / ranks;
    MPI_Bcast(in, 100, MPI_INT, 0, WORLD);
    for (int step = 0; step < 4; step++) {
        MPI_Alltoall(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, WORLD);
        MPI_Alltoall(in, block, MPI_DOUBLE, out, block, MPI_DOUBLE, WORLD);
        MPI_Reduce(in, out, 2, MPI_DOUBLE, MPI_SUM, 0, WORLD);
    }
}

/* A transport sweep: waves of blocking messages from two corners of the grid. */
static void wavefront(void)
{
    int face = scale * 3000;
    for (int wave = 0; wave < 24; wave++) {
        int way = wave / 6 % 2 ? -1 : 1;
        int x = way > 0 ? rank % side : side - 1 - rank % side;
        int y = way > 0 ? rank / side : side - 1 - rank / side;
        if (x > 0)
            MPI_Recv(out, face, MPI_DOUBLE, rank - way, 0, WORLD, MPI_STATUS_IGNORE);
        if (y > 0)
            MPI_Recv(out, face, MPI_DOUBLE, rank - way * side, 0, WORLD, MPI_STATUS_IGNORE);
        if (x + 1 < side)
            MPI_Send(in, face, MPI_DOUBLE, rank + way, 0, WORLD);
        if (y + 1 < side)
            MPI_Send(in, face, MPI_DOUBLE, rank + way * side, 0, WORLD);
    }
    MPI_Barrier(WORLD);
}

/* Particles in uneven shares: dealt out, passed round a ring, and collected. */
static void particles(void)
{
    int counts[MOST_RANKS];
    int starts[MOST_RANKS];
    for (int i = 0, start = 0; i < ranks; start += counts[i++]) {
        counts[i] = scale * (1000 + 250 * (i * 7 % 9));
        starts[i] = start;
    }
    for (int step = 0; step < 3; step++) {
        MPI_Scatterv(in, counts, starts, MPI_FLOAT, out, counts[rank], MPI_FLOAT, 0, WORLD);
        for (int shift = 1; shift < ranks; shift++) {
            int held = (rank + ranks - shift + 1) % ranks;
            MPI_Sendrecv(in, counts[held], MPI_FLOAT, (rank + 1) % ranks, 0, out,
                         counts[(held + ranks - 1) % ranks], MPI_FLOAT, (rank + ranks - 1) % ranks,
                         0, WORLD, MPI_STATUS_IGNORE);
        }
        MPI_Gatherv(in, counts[rank], MPI_FLOAT, out, counts, starts, MPI_FLOAT, 0, WORLD);
    }
}

/* Not an application: every kind of line that SimGrid writes, in its oddest forms. */
static void oddities(void)
{
    int counts[MOST_RANKS];
    int starts[MOST_RANKS];
    int own[MOST_RANKS];
    for (int i = 0; i < ranks; i++) {
        counts[i] = 1 + i;
        own[i] = 1 + rank;
        starts[i] = i * ranks;
    }
    int next = (rank + 1) % ranks;
    int index = 0;
    MPI_Request requests[4];
    MPI_Irecv(out, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, requests);
    MPI_Ssend(in, 5, MPI_INT, next, 7, WORLD);
    MPI_Waitany(1, requests, &index, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    const int peers[] = {rank ? rank - 1 : MPI_PROC_NULL, next ? next : MPI_PROC_NULL};
    for (int i = 0; i < 2; i++)
        MPI_Irecv(out + i, 1, MPI_INT, peers[i], 0, WORLD, &requests[i]);
    for (int i = 0; i < 2; i++)
        MPI_Send(in, 1, MPI_INT, peers[i], 0, WORLD);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    int at_root = rank == 2;
    MPI_Gather(in, 2, MPI_DOUBLE, out, 2 * at_root, MPI_DOUBLE, 2, WORLD);
    MPI_Scatter(in, 3 * at_root, MPI_INT, out, 3, MPI_INT, 2, WORLD);
    MPI_Allreduce(in, out, 3, MPI_2INT, MPI_MAXLOC, WORLD);
    MPI_Scan(in, out, 3, MPI_SHORT, MPI_SUM, WORLD);
    MPI_Exscan(in, out, 3, MPI_FLOAT, MPI_SUM, WORLD);
    MPI_Allgatherv(in, 1 + rank, MPI_INT, out, counts, starts, MPI_INT, WORLD);
    MPI_Alltoallv(in, counts, starts, MPI_INT, out, own, starts, MPI_INT, WORLD);
    MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(in, out, 7, MPI_INT, MPI_SUM, WORLD);
}

static void messages_with_requests(int next, int previous)
{
    static char buffer[1024];
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Request pair[2];
    MPI_Recv_init(out, 5, MPI_INT, previous, 1, WORLD, &pair[0]);
    MPI_Send_init(in, 5, MPI_INT, next, 1, WORLD, &pair[1]);
    for (int i = 0; i < 2; i++)
        MPI_Start(&pair[i]);
    for (int i = 0; i < 2; i++) {
        MPI_Wait(&pair[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&pair[i]);
    }
    MPI_Bsend(in, 5, MPI_INT, next, 2, WORLD);
    MPI_Probe(previous, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(out, 5, MPI_INT, previous, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 5, MPI_INT, next, 3, previous, 3, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(out, 5, MPI_INT, previous, 4, WORLD, &pair[0]);
    MPI_Ibsend(in, 5, MPI_INT, next, 4, WORLD, &pair[1]);
    for (int done = 0; !done;)
        MPI_Testall(2, pair, &done, (MPI_Status[2]){0});
}

static void non_blocking_collectives(void)
{
    int ones[MOST_RANKS];
    int starts[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
    for (int i = 0; i < ranks; i++) {
        ones[i] = 1;
        starts[i] = i * (int)sizeof(int);
        types[i] = MPI_INT;
    }
    MPI_Request request;
#define AWAITED(call, ...) (call(__VA_ARGS__, &request), MPI_Wait(&request, MPI_STATUS_IGNORE))
    AWAITED(MPI_Ibarrier, WORLD);
    AWAITED(MPI_Ibcast, in, 1, MPI_INT, 0, WORLD);
    AWAITED(MPI_Ireduce, in, out, 1, MPI_INT, MPI_SUM, 0, WORLD);
    AWAITED(MPI_Iallreduce, in, out, 1, MPI_INT, MPI_SUM, WORLD);
    AWAITED(MPI_Iscan, in, out, 1, MPI_INT, MPI_SUM, WORLD);
    AWAITED(MPI_Iexscan, in, out, 1, MPI_INT, MPI_SUM, WORLD);
    AWAITED(MPI_Igather, in, 1, MPI_INT, out, 1, MPI_INT, 0, WORLD);
    AWAITED(MPI_Iscatter, in, 1, MPI_INT, out, 1, MPI_INT, 0, WORLD);
    AWAITED(MPI_Iallgather, in, 1, MPI_INT, out, 1, MPI_INT, WORLD);
    AWAITED(MPI_Ialltoall, in, 1, MPI_INT, out, 1, MPI_INT, WORLD);
    AWAITED(MPI_Igatherv, in, 1, MPI_INT, out, ones, starts, MPI_INT, 0, WORLD);
    AWAITED(MPI_Iscatterv, in, ones, starts, MPI_INT, out, 1, MPI_INT, 0, WORLD);
    AWAITED(MPI_Iallgatherv, in, 1, MPI_INT, out, ones, starts, MPI_INT, WORLD);
    AWAITED(MPI_Ialltoallv, in, ones, starts, MPI_INT, out, ones, starts, MPI_INT, WORLD);
    AWAITED(MPI_Ialltoallw, in, ones, starts, types, out, ones, starts, types, WORLD);
    AWAITED(MPI_Ireduce_scatter, in, out, ones, MPI_INT, MPI_SUM, WORLD);
    AWAITED(MPI_Ireduce_scatter_block, in, out, 1, MPI_INT, MPI_SUM, WORLD);
}

static void accesses(int target)
{
    MPI_Win window;
    MPI_Request request;
    MPI_Win_create(out, 4 * sizeof *out, sizeof *out, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(in, 1, MPI_INT, target, 0, 1, MPI_INT, window);
    MPI_Get(in + 1, 1, MPI_INT, target, 1, 1, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
    AWAITED(MPI_Rput, in, 1, MPI_INT, target, 0, 1, MPI_INT, window);
    AWAITED(MPI_Rget, in, 1, MPI_INT, target, 1, 1, MPI_INT, window);
    AWAITED(MPI_Raccumulate, in, 1, MPI_INT, target, 2, 1, MPI_INT, MPI_SUM, window);
    MPI_Fetch_and_op(in, in + 1, MPI_INT, target, 2, MPI_SUM, window);
    MPI_Compare_and_swap(in, in + 1, in + 2, MPI_INT, target, 3, window);
    MPI_Win_unlock(target, window);
    MPI_Win_free(&window);
}

/* Nor is this: the calls that end later than they start. */
static void with_requests(void)
{
    messages_with_requests((rank + 1) % ranks, (rank + ranks - 1) % ranks);
    non_blocking_collectives();
    accesses((rank + 1) % ranks);
}

/* Simulated clocks agree, and no program here takes a second. */
static void time_again(void (*run)(void))
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * (1 - MPI_Wtime()))}, NULL);
    double start_s = MPI_Wtime();
    run();
    double time_s = MPI_Wtime() - start_s;
    double slowest_s = 0;
    MPI_Reduce(&time_s, &slowest_s, 1, MPI_DOUBLE, MPI_MAX, 0, WORLD);
    if (rank == 0)
        printf("%g\n", slowest_s);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"stencil", stencil},       {"solver", solver},       {"spectral", spectral},
                    {"wavefront", wavefront},   {"particles", particles}, {"oddities", oddities},
                    {"requests", with_requests}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    while (side * side < ranks)
        side++;
    scale = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    if (argc < 2 || side * side != ranks || ranks < 4 || ranks > MOST_RANKS || scale < 1 ||
        scale > 8)
        MPI_Abort(WORLD, 2);
    in = calloc(BUFFER_DOUBLES, sizeof *in);
    out = calloc(BUFFER_DOUBLES, sizeof *out);
    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) != 0)
            continue;
        programs[i].run();
        if (argc > 3)
            time_again(programs[i].run);
    }
    free(in);
    free(out);
    return MPI_Finalize();
}
