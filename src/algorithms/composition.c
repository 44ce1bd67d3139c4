#include "src/algorithms/composition.h"

extern const ct_algorithm ct_binomial_reduce, ct_binomial_bcast;

#define ON_EVERY_LEVEL(...)           \
    {                                 \
        {__VA_ARGS__}, {__VA_ARGS__}, \
        {                             \
            __VA_ARGS__               \
        }                             \
    }

const ct_stage ct_binomial_up[] = ON_EVERY_LEVEL(&ct_binomial_reduce, NULL);
const ct_stage ct_binomial_down[] = ON_EVERY_LEVEL(NULL, &ct_binomial_bcast);
const ct_stage ct_binomial_up_down[] = ON_EVERY_LEVEL(&ct_binomial_reduce, &ct_binomial_bcast);

/* A layout does not tell of sockets and caches, so a node counts as one level. */
ct_cost ct_composition_cost(const ct_algorithm *composition, const ct_shape *shape)
{
    const ct_stage *stage = &composition->inside[CT_NODE];
    ct_shape node = *shape;
    node.layout.nodes = 1;
    node.ranks = shape->layout.ppn;
    node.segment_bytes = 0;
    ct_cost inside = stage->up ? stage->up->cost(&node) : (ct_cost){0};
    node.reduces = false;
    inside = stage->down ? ct_cost_add(inside, stage->down->cost(&node)) : inside;

    ct_shape leaders = *shape;
    leaders.layout.ppn = 1;
    leaders.ranks = shape->layout.nodes;
    inside = ct_cost_carrying(inside, inside.sent_messages * leaders.ranks, shape->bytes);
    return leaders.ranks > 1 ? ct_cost_add(composition->across->cost(&leaders), inside) : inside;
}

void ct_composition_run(const ct_algorithm *composition, ct_task *task,
                        const ct_placement *placement, int root)
{
    ct_group groups[CT_NETWORK];
    int segment_bytes = task->segment_bytes;
    task->segment_bytes = 0;
    bool has_output = composition->collective != COLLTUNE_REDUCE || placement->rank == root;
    bool leads = true;
    int level = 0;
    for (; leads && level < CT_NETWORK; level++) {
        if (placement->domains[level].parts == 1)
            continue;
        task->group = groups[level] = ct_placement_group(placement, level, root);
        leads = task->group.rank == 0;
        if (!composition->inside[level].up)
            continue;
        task->out = has_output || !leads ? task->out : ct_scratch(task, task->count);
        has_output = true;
        composition->inside[level].up->schedule(task);
        task->in = task->out;
    }
    if (leads) {
        task->group = ct_placement_group(placement, CT_NETWORK, root);
        task->segment_bytes = segment_bytes;
        composition->across->schedule(task);
        task->segment_bytes = 0;
    }
    while (level-- > 0) {
        if (placement->domains[level].parts > 1 && composition->inside[level].down) {
            task->group = groups[level];
            composition->inside[level].down->schedule(task);
        }
    }
}
