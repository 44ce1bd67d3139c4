/* traced PROGRAM [SCALE]: the communication of five kinds of application, to be traced under
 * SimGrid. Only the calls matter, so the data is never looked at. SCALE multiplies the sizes. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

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

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"stencil", stencil},     {"solver", solver},       {"spectral", spectral},
                    {"wavefront", wavefront}, {"particles", particles}, {"oddities", oddities}};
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
    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++)
        if (strcmp(argv[1], programs[i].name) == 0)
            programs[i].run();
    free(in);
    free(out);
    return MPI_Finalize();
}
