/* One call with over 2 GiB in all, from a root other than 0. Prints "right" or "wrong".
 *
 *   mpirun -np 4 huge COLLECTIVE ELEMENT_BYTES COUNT
 *
 * Only a few bytes of each block are checked. The pages between them all share a little memory. */
#include "probes/conformance/arguments.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SHARED_BYTES = 4 << 20, MARKS = 3, MOST_RANKS = 8, ROOT = 1 };

typedef struct {
    colltune_collective collective;
    int rank, ranks;
    int count;
    size_t block_bytes, element_bytes;
} plan;

static unsigned char *mark_at(const plan *p, unsigned char *buffer, int block, int mark)
{
    size_t element = (size_t)(p->count - 1) * (size_t)mark / (MARKS - 1);
    return buffer + (size_t)block * p->block_bytes + element * p->element_bytes;
}

/* Small enough for sums that need no carry. */
static unsigned char mark_value(int from, int to, int mark)
{
    return (unsigned char)(1 + (from * 7 + to * 3 + mark * 11) % 31);
}

static void *map(void *at, size_t bytes, int flags, int file)
{
    void *mapped = mmap(at, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
    if (mapped == MAP_FAILED) {
        perror("huge: mmap");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    return mapped;
}

static unsigned char *make_buffer(const plan *p, int blocks)
{
    size_t bytes = (size_t)blocks * p->block_bytes;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int shared = memfd_create("huge", 0);
    if (shared < 0 || ftruncate(shared, SHARED_BYTES) != 0)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    unsigned char *buffer =
        map(NULL, bytes + SHARED_BYTES, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    for (size_t at = 0; at < bytes; at += SHARED_BYTES)
        map(buffer + at, SHARED_BYTES, MAP_SHARED | MAP_FIXED | MAP_POPULATE, shared);
    for (int i = 0; i < blocks * MARKS; i++) {
        size_t at = (size_t)(mark_at(p, buffer, i / MARKS, i % MARKS) - buffer);
        map(buffer + at / page * page, page, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1);
    }
    return buffer;
}

static void call(const plan *p, void *in, void *out)
{
    MPI_Datatype type = p->element_bytes == 1 ? MPI_UINT8_T : MPI_UINT64_T;
    int n = p->count;
    int counts[MOST_RANKS];
    int starts[MOST_RANKS];
    for (int rank = 0; rank < p->ranks; rank++) {
        counts[rank] = n;
        starts[rank] = (int)((int64_t)rank * n);
    }
    ct_arguments sent = {in, n, counts, starts, type};
    ct_arguments received = sent;
    received.address = p->collective == COLLTUNE_BCAST && p->rank == ROOT ? in : out;
    ct_make_call(p->collective, &sent, &received, MPI_SUM, ROOT, MPI_COMM_WORLD);
}

static bool is_right(const plan *p)
{
    unsigned flow = ct_collectives[p->collective].flow;
    bool is_root = p->rank == ROOT;
    int inputs = flow & CT_BLOCK_TO_EACH && (is_root || !(flow & CT_ROOT_SENDS)) ? p->ranks : 1;
    int outputs =
        flow & CT_BLOCK_FROM_EACH && (is_root || !(flow & CT_ROOT_RECEIVES)) ? p->ranks : 1;
    unsigned char *in = make_buffer(p, inputs);
    unsigned char *out = make_buffer(p, outputs);
    for (int i = 0; i < inputs * MARKS; i++)
        *mark_at(p, in, i / MARKS, i % MARKS) = mark_value(p->rank, i / MARKS, i % MARKS);
    call(p, in, out);
    bool right = true;
    for (int i = 0; i < outputs * MARKS; i++) {
        ct_ranks sources = ct_sources_of(p->collective, p->rank, p->ranks, ROOT, i / MARKS);
        int sum = 0;
        for (int from = sources.first; from < sources.end; from++)
            sum += mark_value(from, flow & CT_BLOCK_TO_EACH ? p->rank : 0, i % MARKS);
        right &= sum == 0 || *mark_at(p, out, i / MARKS, i % MARKS) == sum;
    }
    return right;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plan p = {0};
    MPI_Comm_rank(MPI_COMM_WORLD, &p.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &p.ranks);
    if (argc != 4 || !colltune_collective_find(argv[1], &p.collective) || p.ranks > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    p.element_bytes = strtoul(argv[2], NULL, 10);
    p.count = (int)strtol(argv[3], NULL, 10);
    p.block_bytes = (size_t)p.count * p.element_bytes;
    int right = is_right(&p);
    if (p.rank != 0)
        MPI_Send(&right, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int rank = 1, theirs = 0; p.rank == 0 && rank < p.ranks; rank++) {
        MPI_Recv(&theirs, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        right &= theirs;
    }
    if (p.rank == 0)
        puts(right ? "right" : "wrong");
    return MPI_Finalize();
}
