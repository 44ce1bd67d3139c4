/* Bruck's algorithms: log2 P shifts by 1, 2, 4 and so on, for any number of members. */
#include "src/algorithms/parts.h"

static ct_cost rotation(const ct_shape *shape)
{
    return ct_cost_of(CT_COPIED_BYTES, shape->ranks * shape->bytes);
}

ct_cost ct_bruck_allgather_cost(const ct_shape *shape)
{
    return ct_cost_add(ct_doubling_blocks_cost(shape, true), rotation(shape));
}

/* The blocks are collected from this member's onward, and put in order at the end. */
static void allgather(const ct_task *task)
{
    int rank = task->group.rank;
    int size = task->group.size;
    ct_copy(task, task->in, ct_blocks_at(task, task->out, 0, 1));
    for (int distance = 1; distance < size; distance *= 2) {
        int count = distance < size - distance ? distance : size - distance;
        ct_exchange(task, ct_blocks_at(task, task->out, 0, count), rank - distance,
                    ct_blocks_at(task, task->out, distance, count), rank + distance);
    }
    if (rank == 0)
        return;
    ct_slice wrapped = {ct_scratch(task, rank * task->count), rank * task->count};
    ct_copy(task, ct_blocks_at(task, task->out, size - rank, rank).at, wrapped);
    ct_copy(task, task->out, ct_blocks_at(task, task->out, rank, size - rank));
    ct_copy(task, wrapped.at, ct_blocks_at(task, task->out, 0, rank));
}

const ct_algorithm ct_bruck_allgather = {
    COLLTUNE_ALLGATHER,
    "colltune.bruck",
    .cost = ct_bruck_allgather_cost,
    .schedule = allgather,
};

/* Each round packs and sends the blocks whose index has the distance's bit set. */
ct_cost ct_bruck_alltoall_cost(const ct_shape *shape)
{
    ct_cost cost = ct_cost_times(2, rotation(shape));
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round round = {.messages = shape->ranks,
                          .distance = distance,
                          .shifts = true,
                          .bytes = ct_ranks_with_bit(shape->ranks, distance) * shape->bytes};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
        cost = ct_cost_add(cost, ct_cost_of(CT_COPIED_BYTES, 2 * round.bytes));
    }
    return cost;
}

/* The block that must go i members on travels once for each bit of i. Between its journeys it waits
 * in the place of the block that it will finally be there: that from i members back. */
static void alltoall(const ct_task *task)
{
    int rank = task->group.rank;
    int size = task->group.size;
    char *sent = ct_scratch(task, size / 2 * task->count);
    char *received = ct_scratch(task, size / 2 * task->count);
    for (int distance = 1; distance < size; distance *= 2) {
        int count = 0;
        for (int i = distance; i < size; i = (i + 1) | distance) {
            ct_slice block = i & (distance - 1) ? ct_block_of(task, task->out, rank - i)
                                                : ct_block_of(task, task->in, rank + i);
            ct_copy(task, block.at, ct_blocks_at(task, sent, count++, 1));
        }
        ct_exchange(task, ct_blocks_at(task, sent, 0, count), rank + distance,
                    ct_blocks_at(task, received, 0, count), rank - distance);
        count = 0;
        for (int i = distance; i < size; i = (i + 1) | distance)
            ct_copy(task, ct_blocks_at(task, received, count++, 1).at,
                    ct_block_of(task, task->out, rank - i));
    }
    ct_copy(task, ct_block_of(task, task->in, rank).at, ct_block_of(task, task->out, rank));
}

const ct_algorithm ct_bruck_alltoall = {
    COLLTUNE_ALLTOALL,
    "colltune.bruck",
    .cost = ct_bruck_alltoall_cost,
    .schedule = alltoall,
};
