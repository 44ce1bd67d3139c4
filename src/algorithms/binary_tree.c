/* A binary tree, in which member v of a level of width w has the children v + w and v + 2w. */
#include "src/algorithms/tree.h"

#include <math.h>

ct_tree_cost ct_binary_levels_cost(const ct_shape *shape, double bytes)
{
    ct_tree_cost cost = {0};
    for (int width = 1; 2 * width - 1 < shape->ranks; width *= 2) {
        double children = fmin(2 * width, shape->ranks - (2 * width - 1));
        ct_round level = {.messages = children,
                          .peers = children > width ? 2 : 1,
                          .distance = width,
                          .combines = shape->reduces,
                          .bytes = bytes};
        level.leaving = ct_leaving_a_node(shape, level, width - 1);
        cost = ct_tree_with_level(cost, ct_cost_round(shape, level));
    }
    return cost;
}

ct_cost ct_binary_tree_cost(const ct_shape *shape)
{
    return ct_pipelined_cost(shape, ct_binary_levels_cost, shape->bytes);
}

static void bcast(const ct_task *task)
{
    int rank = task->group.rank;
    int width = ct_power_of_two_floor(rank + 1);
    ct_family family;
    family.parent = rank - (rank + 1 - width < width / 2 ? width / 2 : width);
    family.children[0] = rank + width;
    family.children[1] = rank + 2 * width;
    family.child_count =
        (family.children[0] < task->group.size) + (family.children[1] < task->group.size);
    ct_flow_down(task, &family, 2);
}

const ct_algorithm ct_binary_tree_bcast = {
    COLLTUNE_BCAST,    "colltune.binary_tree",        .cost = ct_binary_tree_cost,
    .schedule = bcast, .parameters = CT_USES_SEGMENT,
};
