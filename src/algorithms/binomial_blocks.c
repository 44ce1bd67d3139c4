/* Gather and scatter on a binomial tree: each message holds a whole subtree's blocks. */
#include "src/algorithms/parts.h"

#include <math.h>

ct_cost ct_binomial_blocks_cost(const ct_shape *shape)
{
    ct_cost cost = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round level = {.messages = ceil((shape->ranks - distance) / (2.0 * distance)),
                          .distance = distance,
                          .stride = 2 * distance,
                          .bytes = fmin(distance, shape->ranks - distance) * shape->bytes,
                          .total_bytes = ct_ranks_with_bit(shape->ranks, distance) * shape->bytes};
        cost = ct_cost_add(cost, ct_tree_level(shape, level, 2));
    }
    return cost;
}

/* The parts of the subtree that starts `distance` members after this one. */
static ct_slice subtree_parts(const ct_task *task, const char *own, const ct_cut *cut, int distance,
                              int size)
{
    int rank = task->group.rank;
    int origin = ct_cut_at(cut, rank);
    return ct_slice_of(task, own, ct_cut_at(cut, rank + distance) - origin,
                       ct_cut_at(cut, rank + distance + size) - origin);
}

void ct_binomial_scatter_parts(const ct_task *task, char *own, const ct_cut *cut)
{
    int rank = task->group.rank;
    int size = ct_subtree_size(&task->group);
    if (rank != 0)
        ct_receive(task, subtree_parts(task, own, cut, 0, size), rank & (rank - 1));
    for (int distance = size > 1 ? ct_power_of_two_floor(size - 1) : 0; distance > 0; distance /= 2)
        ct_send(task, subtree_parts(task, own, cut, distance, distance), rank + distance);
}

static void gather_parts(const ct_task *task, char *own, const ct_cut *cut)
{
    int rank = task->group.rank;
    int size = ct_subtree_size(&task->group);
    for (int distance = 1; distance < size; distance *= 2)
        ct_receive(task, subtree_parts(task, own, cut, distance, distance), rank + distance);
    if (rank != 0)
        ct_send(task, subtree_parts(task, own, cut, 0, size), rank & (rank - 1));
}

/* Block i of `to` becomes block i + shift of `from`, counted round. */
static void rotate(const ct_task *task, const char *from, char *to, int shift)
{
    int rest = task->group.size - shift;
    ct_copy(task, ct_blocks_at(task, from, shift, rest).at, ct_blocks_at(task, to, 0, rest));
    ct_copy(task, from, ct_blocks_at(task, to, rest, shift));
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

static void gather(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    char *blocks = subtree_blocks(task, task->in, task->out);
    ct_copy(task, task->in, ct_blocks_at(task, blocks, 0, 1));
    gather_parts(task, blocks, &cut);
    if (task->group.rank == 0 && task->group.shift != 0)
        rotate(task, blocks, task->out, task->group.size - task->group.shift);
}

const ct_algorithm ct_binomial_gather = {
    COLLTUNE_GATHER,
    "colltune.binomial",
    .cost = ct_binomial_blocks_cost,
    .schedule = gather,
};

static void scatter(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    char *blocks = subtree_blocks(task, task->out, task->in);
    if (task->group.rank == 0 && task->group.shift != 0)
        rotate(task, task->in, blocks, task->group.shift);
    ct_binomial_scatter_parts(task, blocks, &cut);
    const char *own = task->group.rank == 0 ? ct_block_of(task, task->in, 0).at : blocks;
    ct_copy(task, own, ct_blocks_at(task, task->out, 0, 1));
}

const ct_algorithm ct_binomial_scatter = {
    COLLTUNE_SCATTER,
    "colltune.binomial",
    .cost = ct_binomial_blocks_cost,
    .schedule = scatter,
};
