/* A chain of all members, through which segments follow each other. */
#include "src/algorithms/tree.h"

#include <math.h>

static ct_tree_cost chains(const ct_shape *shape, double bytes)
{
    int count = (int)fmax(1, fmin(shape->fanout, shape->ranks - 1));
    int length = (int)ceil((shape->ranks - 1.0) / count);
    ct_cost heads = ct_cost_round(shape, (ct_round){.messages = count,
                                                    .peers = count,
                                                    .distance = length,
                                                    .combines = shape->reduces,
                                                    .bytes = bytes});
    return (ct_tree_cost){ct_cost_add(heads, ct_cost_relay(shape, length - 1, bytes)), heads};
}

ct_cost ct_chain_cost(const ct_shape *shape)
{
    return ct_pipelined_cost(shape, chains, shape->bytes);
}

ct_cost ct_pipeline_cost(const ct_shape *shape)
{
    ct_shape single = *shape;
    single.fanout = 1;
    return ct_chain_cost(&single);
}

static void find_family(const ct_group *group, ct_family *family)
{
    family->parent = group->rank - 1;
    family->child_count = group->rank + 1 < group->size;
    family->children[0] = group->rank + 1;
}

static void bcast(const ct_task *task)
{
    ct_family family;
    find_family(&task->group, &family);
    ct_flow_down(task, &family, 1);
}

const ct_algorithm ct_pipeline_bcast = {
    COLLTUNE_BCAST,    "colltune.pipeline",           .cost = ct_pipeline_cost,
    .schedule = bcast, .parameters = CT_USES_SEGMENT,
};

static void reduce(const ct_task *task)
{
    ct_family family;
    find_family(&task->group, &family);
    ct_flow_up(task, &family);
}

const ct_algorithm ct_pipeline_reduce = {
    COLLTUNE_REDUCE,    "colltune.pipeline",           .cost = ct_pipeline_cost,
    .schedule = reduce, .parameters = CT_USES_SEGMENT, .reorders = true,
};
