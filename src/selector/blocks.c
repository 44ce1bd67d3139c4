/* The algorithms for collectives that move one block of bytes for each rank. A buffer of all blocks
 * is in the order of the wire's ranks, whichever of them is the root. */
#include "src/selector/algorithms.h"
#include "src/selector/schedules.h"

/* More requests than this at once gain nothing, and slow down an MPI's matching. */
enum { WIDEST_WINDOW = 64 };

static ct_run blocks_at(const ct_task *task, const char *buffer, int first, int count)
{
    return ct_run_of(task, buffer, first * task->count, (first + count) * task->count);
}

/* The block that belongs to a member, counted round the group. */
static ct_run block_of(const ct_task *task, const char *buffer, int member)
{
    return blocks_at(task, buffer, ct_peer(&task->group, member), 1);
}

static ct_cut block_cut(const ct_task *task)
{
    return (ct_cut){task->count * task->group.size, task->group.size, .shortest = task->count};
}

/* Block i of `to` becomes block i + shift of `from`, counted round. */
static void rotate(const ct_task *task, const char *from, char *to, int shift)
{
    int rest = task->group.size - shift;
    ct_copy(task, blocks_at(task, from, shift, rest).at, blocks_at(task, to, 0, rest));
    ct_copy(task, from, blocks_at(task, to, rest, shift));
}

static void allgather_ring(const ct_task *task)
{
    ct_cut cut = block_cut(task);
    ct_copy(task, task->in, block_of(task, task->out, task->group.rank));
    ct_ring_allgather_parts(task, task->out, &cut, false);
}

static void allgather_doubling(const ct_task *task)
{
    ct_cut cut = block_cut(task);
    ct_copy(task, task->in, block_of(task, task->out, task->group.rank));
    ct_doubling_allgather_parts(task, task->out, &cut, false);
}

/* The blocks are collected from this member's onward, and put in order at the end. */
static void allgather_bruck(const ct_task *task)
{
    int rank = task->group.rank;
    int size = task->group.size;
    ct_copy(task, task->in, blocks_at(task, task->out, 0, 1));
    for (int distance = 1; distance < size; distance *= 2) {
        int count = distance < size - distance ? distance : size - distance;
        ct_exchange(task, blocks_at(task, task->out, 0, count), rank - distance,
                    blocks_at(task, task->out, distance, count), rank + distance);
    }
    if (rank == 0)
        return;
    ct_run wrapped = {ct_scratch(task, rank * task->count), rank * task->count};
    ct_copy(task, blocks_at(task, task->out, size - rank, rank).at, wrapped);
    ct_copy(task, task->out, blocks_at(task, task->out, rank, size - rank));
    ct_copy(task, wrapped.at, blocks_at(task, task->out, 0, rank));
}

static MPI_Request start_swap(const ct_task *task, int distance, bool sends)
{
    int peer = task->group.rank + (sends ? distance : -distance);
    return sends ? ct_start_send(task, block_of(task, task->in, peer), peer)
                 : ct_start_receive(task, block_of(task, task->out, peer), peer);
}

/* Swaps blocks with the members at growing distances. `window` receives and as many sends are under
 * way at a time, and each that ends makes room for the next of its kind. */
static void alltoall_in_windows(const ct_task *task, int window)
{
    int rank = task->group.rank;
    int others = task->group.size - 1;
    window = window < others ? window : others;
    MPI_Request requests[2 * WIDEST_WINDOW]; /* the receives, then the sends */
    int started[2] = {0, 0};
    for (int i = 0; i < 2 * window; i++)
        requests[i] = start_swap(task, ++started[i >= window], i >= window);
    while ((started[0] < others || started[1] < others) && !ct_failed(task)) {
        int i = ct_wait_for_any(task, requests, 2 * window);
        if (!ct_failed(task) && started[i >= window] < others)
            requests[i] = start_swap(task, ++started[i >= window], i >= window);
    }
    ct_copy(task, block_of(task, task->in, rank).at, block_of(task, task->out, rank));
    ct_wait(task, requests, 2 * window);
}

static void alltoall_linear(const ct_task *task)
{
    alltoall_in_windows(task, WIDEST_WINDOW);
}

static void alltoall_windowed(const ct_task *task)
{
    alltoall_in_windows(task, task->branches);
}

static void alltoall_pairwise(const ct_task *task)
{
    int rank = task->group.rank;
    for (int step = 1; step < task->group.size; step++)
        ct_exchange(task, block_of(task, task->in, rank + step), rank + step,
                    block_of(task, task->out, rank - step), rank - step);
    ct_copy(task, block_of(task, task->in, rank).at, block_of(task, task->out, rank));
}

/* The block that must go i members on travels once for each bit of i. Between its journeys it waits
 * in the place of the block that it will finally be there: that from i members back. */
static void alltoall_bruck(const ct_task *task)
{
    int rank = task->group.rank;
    int size = task->group.size;
    char *sent = ct_scratch(task, size / 2 * task->count);
    char *received = ct_scratch(task, size / 2 * task->count);
    for (int distance = 1; distance < size; distance *= 2) {
        int count = 0;
        for (int i = distance; i < size; i = (i + 1) | distance) {
            ct_run block = i & (distance - 1) ? block_of(task, task->out, rank - i)
                                              : block_of(task, task->in, rank + i);
            ct_copy(task, block.at, blocks_at(task, sent, count++, 1));
        }
        ct_exchange(task, blocks_at(task, sent, 0, count), rank + distance,
                    blocks_at(task, received, 0, count), rank - distance);
        count = 0;
        for (int i = distance; i < size; i = (i + 1) | distance)
            ct_copy(task, blocks_at(task, received, count++, 1).at,
                    block_of(task, task->out, rank - i));
    }
    ct_copy(task, block_of(task, task->in, rank).at, block_of(task, task->out, rank));
}

/* The root's part in a linear gather or scatter. */
static void with_all_others(const ct_task *task, const char *buffer,
                            MPI_Request (*start)(const ct_task *, ct_run, int),
                            void (*finish)(const ct_task *, ct_run, int))
{
    MPI_Request requests[WIDEST_WINDOW];
    for (int member = 1, count = 0; member < task->group.size; member++) {
        if (count < WIDEST_WINDOW && member + 1 < task->group.size) {
            requests[count++] = start(task, block_of(task, buffer, member), member);
        } else {
            finish(task, block_of(task, buffer, member), member);
            ct_wait(task, requests, count);
            count = 0;
        }
    }
}

static void gather_linear(const ct_task *task)
{
    if (task->group.rank != 0) {
        ct_send(task, blocks_at(task, task->in, 0, 1), 0);
        return;
    }
    ct_copy(task, task->in, block_of(task, task->out, 0));
    with_all_others(task, task->out, ct_start_receive, ct_receive);
}

static void scatter_linear(const ct_task *task)
{
    if (task->group.rank != 0) {
        ct_receive(task, blocks_at(task, task->out, 0, 1), 0);
        return;
    }
    with_all_others(task, task->in, ct_start_send, ct_send);
    ct_copy(task, block_of(task, task->in, 0).at, blocks_at(task, task->out, 0, 1));
}

/* Where a member of a binomial tree keeps its subtree's blocks: in the caller's buffer if that
 * holds just those, in that order. */
static char *subtree_blocks(const ct_task *task, const char *own_block, const char *all_blocks)
{
    int size = ct_subtree_size(&task->group);
    if (task->group.rank == 0 && task->group.shift == 0)
        return (char *)all_blocks;
    return size == 1 ? (char *)own_block : ct_scratch(task, size * task->count);
}

static void gather_binomial(const ct_task *task)
{
    ct_cut cut = block_cut(task);
    char *blocks = subtree_blocks(task, task->in, task->out);
    ct_copy(task, task->in, blocks_at(task, blocks, 0, 1));
    ct_gather_parts(task, blocks, &cut);
    if (task->group.rank == 0 && task->group.shift != 0)
        rotate(task, blocks, task->out, task->group.size - task->group.shift);
}

static void scatter_binomial(const ct_task *task)
{
    ct_cut cut = block_cut(task);
    char *blocks = subtree_blocks(task, task->out, task->in);
    if (task->group.rank == 0 && task->group.shift != 0)
        rotate(task, task->in, blocks, task->group.shift);
    ct_scatter_parts(task, blocks, &cut);
    const char *own = task->group.rank == 0 ? block_of(task, task->in, 0).at : blocks;
    ct_copy(task, own, blocks_at(task, task->out, 0, 1));
}

const ct_own_algorithm ct_block_algorithms[] = {
    {COLLTUNE_ALLGATHER, "colltune.bruck", .run = allgather_bruck},
    {COLLTUNE_ALLGATHER, "colltune.ring", .run = allgather_ring},
    {COLLTUNE_ALLGATHER, "colltune.recursive_doubling", .run = allgather_doubling},

    {COLLTUNE_ALLTOALL, "colltune.bruck", .run = alltoall_bruck},
    {COLLTUNE_ALLTOALL, "colltune.pairwise", .run = alltoall_pairwise},
    {COLLTUNE_ALLTOALL, "colltune.linear", .run = alltoall_linear},
    {COLLTUNE_ALLTOALL, "colltune.windowed", .run = alltoall_windowed},

    {COLLTUNE_GATHER, "colltune.linear", .run = gather_linear},
    {COLLTUNE_GATHER, "colltune.binomial", .run = gather_binomial},

    {COLLTUNE_SCATTER, "colltune.linear", .run = scatter_linear},
    {COLLTUNE_SCATTER, "colltune.binomial", .run = scatter_binomial},
    {0},
};
