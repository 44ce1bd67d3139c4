/* Recursive doubling: exchanges with the members at XOR distance 1, 2, 4 and so on. */
#include "src/algorithms/fold.h"

#include <math.h>

ct_cost ct_doubling_blocks_cost(const ct_shape *shape, bool shifts)
{
    ct_cost cost = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        int count = (int)fmin(distance, shape->ranks - distance);
        ct_round round = {.messages = shape->ranks,
                          .distance = distance,
                          .shifts = shifts,
                          .bytes = ct_shape_heaviest(shape, count, shifts ? 1 : distance)};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}

/* The spare ranks hand their block to a neighbour, and get everything back at the end. */
ct_cost ct_folded_allgather_cost(const ct_shape *shape)
{
    ct_shape core = *shape;
    core.ranks = ct_power_of_two_floor(shape->ranks);
    core.bytes = shape->bytes * shape->ranks / core.ranks;
    ct_round fold = {.messages = shape->ranks - core.ranks, .stride = 2, .bytes = shape->bytes};
    ct_round unfold = fold;
    unfold.bytes *= shape->ranks;
    return ct_cost_add(ct_doubling_blocks_cost(&core, false),
                       ct_cost_add(ct_cost_round(shape, fold), ct_cost_round(shape, unfold)));
}

void ct_doubling_allgather_parts(const ct_task *task, char *buffer, const ct_cut *cut,
                                 bool root_has_all)
{
    ct_core c = ct_core_of(&task->group);
    int odd = task->group.rank | 1;
    bool folds = c.partner >= 0 && !(root_has_all && odd == 1);
    if (folds && c.rank < 0)
        ct_send(task, ct_parts(task, buffer, cut, odd, odd + 1), c.partner);
    else if (folds)
        ct_receive(task, ct_parts(task, buffer, cut, odd, odd + 1), c.partner);
    for (int distance = 1; c.rank >= 0 && distance < c.size; distance *= 2) {
        int peer = c.rank ^ distance;
        ct_pass_on(task, ct_core_parts(task, &c, buffer, cut, c.rank & -distance, distance),
                   ct_core_member(&c, peer),
                   ct_core_parts(task, &c, buffer, cut, peer & -distance, distance),
                   ct_core_member(&c, peer), root_has_all);
    }
    ct_unfold(task, &c, (ct_slice){buffer, cut->count});
}

static void allgather(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_copy(task, task->in, ct_block_of(task, task->out, task->group.rank));
    ct_doubling_allgather_parts(task, task->out, &cut, false);
}

const ct_algorithm ct_doubling_allgather = {
    COLLTUNE_ALLGATHER,
    "colltune.recursive_doubling",
    .cost = ct_folded_allgather_cost,
    .schedule = allgather,
};

/* With no bytes, this is also the recursive-doubling barrier. */
ct_cost ct_doubling_allreduce_cost(const ct_shape *shape)
{
    int core = ct_power_of_two_floor(shape->ranks);
    ct_cost cost = ct_cost_add(ct_fold_cost(shape, shape->bytes, true),
                               ct_fold_cost(shape, shape->bytes, false));
    for (int distance = 1; distance < core; distance *= 2) {
        ct_round round = {
            .messages = core, .distance = distance, .combines = true, .bytes = shape->bytes};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return ct_cost_add(cost, ct_copy_cost(shape));
}

/* Both sides of an exchange put the lower ranks' operand on the left. So the order of operands is
 * kept, and every member gets the same bits. */
static void allreduce(const ct_task *task)
{
    ct_core c = ct_core_of(&task->group);
    int count = task->count;
    const char *sum = task->in;
    if (c.rank < 0) {
        ct_send(task, ct_whole(task, sum), c.partner);
        ct_unfold(task, &c, ct_whole(task, task->out));
        return;
    }
    char *spare = ct_scratch(task, count);
    for (int distance = c.partner >= 0 ? 0 : 1; distance < c.size;
         distance = distance ? 2 * distance : 1) {
        int peer = distance ? ct_core_member(&c, c.rank ^ distance) : c.partner;
        bool is_lower = task->group.rank < peer;
        /* The result replaces the right operand, which must not be the caller's input. */
        if (!is_lower && sum == task->in) {
            ct_copy(task, sum, ct_whole(task, task->out));
            sum = task->out;
        }
        ct_slice theirs = {sum == task->out ? spare : task->out, count};
        if (distance)
            ct_exchange(task, ct_whole(task, sum), peer, theirs, peer);
        else
            ct_receive(task, theirs, peer);
        ct_combine(task, is_lower ? sum : theirs.at, is_lower ? theirs : ct_whole(task, sum));
        sum = is_lower ? theirs.at : sum;
    }
    ct_copy(task, sum, ct_whole(task, task->out));
    ct_unfold(task, &c, ct_whole(task, task->out));
}

const ct_algorithm ct_doubling_allreduce = {
    COLLTUNE_ALLREDUCE,
    "colltune.recursive_doubling",
    .cost = ct_doubling_allreduce_cost,
    .schedule = allreduce,
};
