/* Gather and scatter with one message between the root and each other member. */
#include "src/algorithms/parts.h"

ct_cost ct_flat_tree_cost(const ct_shape *shape)
{
    return ct_cost_round(shape, (ct_round){.messages = shape->ranks - 1,
                                           .peers = shape->ranks - 1,
                                           .combines = shape->reduces,
                                           .bytes = shape->bytes});
}

/* The root's part in a linear gather or scatter. */
static void with_all_others(const ct_task *task, const char *buffer, bool sends)
{
    ct_request requests[CT_WIDEST_WINDOW];
    for (int member = 1, count = 0; member < task->group.size; member++) {
        if (count < CT_WIDEST_WINDOW && member + 1 < task->group.size) {
            requests[count++] = ct_start(task, ct_block_of(task, buffer, member), member, sends);
        } else {
            (sends ? ct_send : ct_receive)(task, ct_block_of(task, buffer, member), member);
            ct_wait(task, requests, count);
            count = 0;
        }
    }
}

static void gather(const ct_task *task)
{
    if (task->group.rank != 0) {
        ct_send(task, ct_blocks_at(task, task->in, 0, 1), 0);
        return;
    }
    ct_copy(task, task->in, ct_block_of(task, task->out, 0));
    with_all_others(task, task->out, false);
}

const ct_algorithm ct_linear_gather = {
    COLLTUNE_GATHER,
    "colltune.linear",
    .cost = ct_flat_tree_cost,
    .schedule = gather,
};

static void scatter(const ct_task *task)
{
    if (task->group.rank != 0) {
        ct_receive(task, ct_blocks_at(task, task->out, 0, 1), 0);
        return;
    }
    with_all_others(task, task->in, true);
    ct_copy(task, ct_block_of(task, task->in, 0).at, ct_blocks_at(task, task->out, 0, 1));
}

const ct_algorithm ct_linear_scatter = {
    COLLTUNE_SCATTER,
    "colltune.linear",
    .cost = ct_flat_tree_cost,
    .schedule = scatter,
};
