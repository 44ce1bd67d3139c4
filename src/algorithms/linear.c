/* Gather and scatter with one message between the root and each other member. */
#include "src/algorithms/parts.h"

ct_cost ct_flat_tree_cost(const ct_shape *shape)
{
    return ct_cost_round(shape, (ct_round){.messages = shape->ranks - 1,
                                           .peers = shape->ranks - 1,
                                           .combines = shape->reduces,
                                           .bytes = shape->bytes});
}

static ct_slice part_of(const ct_task *task, char *all, const ct_cut *cut, int member)
{
    int place = ct_member_place(&task->group, member);
    return ct_parts(task, all, cut, place, place + 1);
}

void ct_linear_parts(const ct_task *task, char *own, char *all, const ct_cut *cut, bool scatters)
{
    int place = ct_member_place(&task->group, task->group.rank);
    ct_slice mine = {own, ct_cut_at(cut, place + 1) - ct_cut_at(cut, place)};
    if (task->group.rank != 0) {
        (scatters ? ct_receive : ct_send)(task, mine, 0);
        return;
    }
    if (!scatters)
        ct_copy(task, own, part_of(task, all, cut, 0));
    ct_request requests[CT_WIDEST_WINDOW];
    for (int member = 1, count = 0; member < task->group.size; member++) {
        if (count < CT_WIDEST_WINDOW && member + 1 < task->group.size) {
            requests[count++] = ct_start(task, part_of(task, all, cut, member), member, scatters);
        } else {
            (scatters ? ct_send : ct_receive)(task, part_of(task, all, cut, member), member);
            ct_wait(task, requests, count);
            count = 0;
        }
    }
    if (scatters)
        ct_copy(task, part_of(task, all, cut, 0).at, mine);
}

static void gather(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_linear_parts(task, (char *)task->in, task->out, &cut, false);
}

const ct_algorithm ct_linear_gather = {
    COLLTUNE_GATHER,
    "colltune.linear",
    .cost = ct_flat_tree_cost,
    .schedule = gather,
};

static void scatter(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_linear_parts(task, task->out, (char *)task->in, &cut, true);
}

const ct_algorithm ct_linear_scatter = {
    COLLTUNE_SCATTER,
    "colltune.linear",
    .cost = ct_flat_tree_cost,
    .schedule = scatter,
};
