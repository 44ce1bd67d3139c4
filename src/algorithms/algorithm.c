#include "src/algorithms/algorithm.h"
#include "src/algorithms/formulas.h"

#include <math.h>

bool ct_needs_two_ranks(const ct_shape *shape)
{
    return shape->ranks == 2;
}

bool ct_needs_two_levels(const ct_shape *shape)
{
    return shape->layout.nodes > 1 && shape->layout.ppn > 1;
}

bool ct_needs_several_nodes(const ct_shape *shape)
{
    return shape->layout.nodes > 1;
}

bool ct_needs_wide_radix(const ct_shape *shape)
{
    return shape->radix > 2 && shape->ranks > 2 && shape->layout.nodes > 1;
}

bool ct_needs_even_ranks(const ct_shape *shape)
{
    return shape->ranks % 2 == 0;
}

bool ct_needs_power_of_two(const ct_shape *shape)
{
    return ct_is_power_of_two(shape->ranks);
}

bool ct_needs_element_per_rank(const ct_shape *shape)
{
    return shape->bytes / shape->element_bytes >= shape->ranks;
}

bool ct_needs_element_per_core_rank(const ct_shape *shape)
{
    return shape->bytes / shape->element_bytes >= ct_power_of_two_floor(shape->ranks);
}

bool ct_needs_segment_per_rank(const ct_shape *shape)
{
    return shape->segment_bytes > 0 && shape->bytes >= shape->ranks * shape->segment_bytes;
}

bool ct_needs_two_segments(const ct_shape *shape)
{
    return shape->bytes >= 2 * fmax(shape->element_bytes, shape->segment_bytes);
}

ct_shape ct_algorithm_shape(const ct_algorithm *algorithm, const colltune_choice *choice,
                            const colltune_call *call)
{
    bool segmented = algorithm->parameters & CT_USES_SEGMENT;
    ct_shape shape = {
        .layout = call->layout,
        .ranks = ct_layout_ranks(call->layout),
        .bytes = ct_is_barrier(call->collective) ? 0 : (double)call->bytes,
        .element_bytes = CT_ELEMENT_BYTES,
        .segment_bytes = segmented ? choice->segment_bytes : 0,
        .fanout = choice->fanout > 0 ? choice->fanout : CT_USUAL_FANOUT,
        .radix = choice->radix > 1 ? choice->radix : CT_USUAL_RADIX,
        .reduces = ct_collectives[call->collective].reduces,
        .sized_by_block = ct_collectives[call->collective].sized_by_block,
    };
    if (algorithm->own_segment_bytes)
        shape.segment_bytes = algorithm->own_segment_bytes(&shape);
    return shape;
}

unsigned ct_algorithm_hazards(const ct_algorithm *algorithm, const colltune_choice *choice)
{
    return algorithm->hazards | (choice->segment_bytes > 0 ? algorithm->segment_hazards : 0);
}

bool ct_algorithm_has_formula(const ct_algorithm *algorithm)
{
    return algorithm->cost || algorithm->across;
}

ct_cost ct_algorithm_cost_at(const ct_algorithm *algorithm, const ct_shape *shape)
{
    if (algorithm->across)
        return algorithm->composer->cost(algorithm, shape);
    return algorithm->cost ? algorithm->cost(shape) : ct_unknown_cost(shape);
}

/* Where neither blocks nor operands lie in the order of ranks, a node's ranks are made neighbours.
 */
void ct_algorithm_run(const ct_algorithm *algorithm, ct_task *task, const ct_placement *p, int root)
{
    task->root = root;
    if (algorithm->shares) {
        task->group = ct_group_of(p->size, p->order, p->position[p->rank], 0);
        if (!ct_failed(task))
            algorithm->schedule(task);
        return;
    }
    if (algorithm->across) {
        algorithm->composer->run(algorithm, task, p);
        return;
    }
    const ct_collective *c = &ct_collectives[algorithm->collective];
    bool any_order = p->nodes > 1 &&
                     (c->sized_at_root || !(c->flow & (CT_BLOCK_TO_EACH | CT_BLOCK_FROM_EACH))) &&
                     (!c->reduces || algorithm->reorders);
    task->group = any_order
                      ? ct_group_of(p->size, p->order, p->position[p->rank], p->position[root])
                      : ct_group_of(p->size, NULL, p->rank, root);
    algorithm->schedule(task);
}
