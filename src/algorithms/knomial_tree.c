/* K-nomial trees, whose subtrees are consecutive members. Radix 2 gives the binomial tree. */
#include "src/algorithms/tree.h"

#include <math.h>

static ct_tree_cost levels_cost(const ct_shape *shape, double bytes)
{
    ct_cost levels = {0};
    for (int64_t distance = 1; distance < shape->ranks; distance *= shape->radix) {
        double reached = ceil(shape->ranks / (double)distance);
        ct_round level = {.messages = reached - ceil(reached / shape->radix),
                          .peers = (int)fmin(shape->radix, reached) - 1,
                          .distance = (int)distance,
                          .stride = (int)fmin((double)distance * shape->radix, shape->ranks),
                          .combines = shape->reduces,
                          .bytes = bytes};
        levels = ct_cost_add(levels, ct_tree_level(shape, level, shape->radix));
    }
    return ct_tree_through_root(levels);
}

ct_cost ct_knomial_tree_cost(const ct_shape *shape)
{
    return ct_pipelined_cost(shape, levels_cost, shape->bytes);
}

ct_cost ct_binomial_tree_cost(const ct_shape *shape)
{
    ct_shape base_two = *shape;
    base_two.radix = 2;
    return ct_knomial_tree_cost(&base_two);
}

static void find_family(const ct_group *group, int radix, ct_family *family)
{
    int span = 1;
    while (span < group->size && (group->rank == 0 || group->rank % (span * radix) == 0))
        span *= radix;
    family->parent = group->rank == 0 ? 0 : group->rank - group->rank % (span * radix);
    family->child_count = 0;
    for (int distance = span / radix; distance > 0; distance /= radix)
        for (int digit = 1; digit < radix && group->rank + digit * distance < group->size; digit++)
            family->children[family->child_count++] = group->rank + digit * distance;
}

static void down(const ct_task *task, int radix)
{
    ct_family family;
    find_family(&task->group, radix, &family);
    ct_flow_down(task, &family, radix - 1);
}

static void knomial_bcast(const ct_task *task)
{
    down(task, task->branches);
}

const ct_algorithm ct_knomial_bcast = {
    COLLTUNE_BCAST,
    "colltune.knomial",
    .cost = ct_knomial_tree_cost,
    .schedule = knomial_bcast,
    .parameters = CT_USES_RADIX,
};

static void binomial_bcast(const ct_task *task)
{
    down(task, 2);
}

const ct_algorithm ct_binomial_bcast = {
    COLLTUNE_BCAST,
    "colltune.binomial",
    .cost = ct_binomial_tree_cost,
    .schedule = binomial_bcast,
    .parameters = CT_USES_SEGMENT,
};

static void up(const ct_task *task, int radix)
{
    ct_family family;
    find_family(&task->group, radix, &family);
    ct_flow_up(task, &family);
}

static void knomial_reduce(const ct_task *task)
{
    up(task, task->branches);
}

const ct_algorithm ct_knomial_reduce = {
    COLLTUNE_REDUCE,
    "colltune.knomial",
    .cost = ct_knomial_tree_cost,
    .schedule = knomial_reduce,
    .parameters = CT_USES_RADIX,
    .needs = ct_needs_wide_radix,
    .reorders = true,
};

static void binomial_reduce(const ct_task *task)
{
    up(task, 2);
}

const ct_algorithm ct_binomial_reduce = {
    COLLTUNE_REDUCE,
    "colltune.binomial",
    .cost = ct_binomial_tree_cost,
    .schedule = binomial_reduce,
    .parameters = CT_USES_SEGMENT,
    .reorders = true,
};
