#include "models/algorithm.h"

#include "models/patterns.h"

#include <math.h>
#include <string.h>

bool ct_needs_two_ranks(const ct_shape *shape)
{
    return shape->ranks == 2;
}

bool ct_needs_two_levels(const ct_shape *shape)
{
    return shape->layout.nodes > 1 && shape->layout.ppn > 1;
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

const ct_algorithm *ct_catalog_find(const ct_catalog *catalog, colltune_collective collective,
                                    const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->items[i].collective == collective && !strcmp(catalog->items[i].name, name))
            return &catalog->items[i];
    return NULL;
}

ct_shape ct_algorithm_shape(const ct_algorithm *algorithm, const colltune_choice *choice,
                            const colltune_call *call)
{
    bool segmented = algorithm->parameters & CT_USES_SEGMENT;
    ct_shape shape = {
        .layout = call->layout,
        .ranks = ct_layout_ranks(call->layout),
        .bytes = call->collective == COLLTUNE_BARRIER ? 0 : (double)call->bytes,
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

static bool applies_with(const ct_algorithm *algorithm, const colltune_choice *choice,
                         const colltune_call *call, int element_bytes)
{
    if (!algorithm->needs)
        return true;
    ct_shape shape = ct_algorithm_shape(algorithm, choice, call);
    shape.element_bytes = element_bytes;
    return algorithm->needs(&shape);
}

bool ct_algorithm_applies(const ct_algorithm *algorithm, const colltune_choice *choice,
                          const colltune_call *call)
{
    return applies_with(algorithm, choice, call, CT_ELEMENT_BYTES);
}

const ct_algorithm *ct_algorithm_resolve_with(const ct_catalog *catalog,
                                              const ct_algorithm *algorithm,
                                              const colltune_choice *choice,
                                              const colltune_call *call, int element_bytes)
{
    while (algorithm && !applies_with(algorithm, choice, call, element_bytes))
        algorithm = algorithm->fallback
                        ? ct_catalog_find(catalog, call->collective, algorithm->fallback)
                        : NULL;
    return algorithm;
}

const ct_algorithm *ct_algorithm_resolve(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                         const colltune_choice *choice, const colltune_call *call)
{
    return ct_algorithm_resolve_with(catalog, algorithm, choice, call, CT_ELEMENT_BYTES);
}

static ct_cost in_two_levels(const ct_shape *shape, ct_pattern between, ct_pattern within)
{
    ct_shape leaders = *shape;
    leaders.layout.ppn = 1;
    leaders.ranks = shape->layout.nodes;
    ct_shape node = *shape;
    node.layout.nodes = 1;
    node.ranks = shape->layout.ppn;
    node.segment_bytes = 0;
    ct_cost inside = within(&node);
    inside = ct_cost_carrying(inside, inside.sent_messages * leaders.ranks, shape->bytes);
    return leaders.ranks > 1 ? ct_cost_add(between(&leaders), inside) : inside;
}

ct_cost ct_algorithm_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call)
{
    return ct_algorithm_uneven_cost(catalog, algorithm, choice, call, NULL);
}

ct_cost ct_algorithm_uneven_cost(const ct_catalog *catalog, const ct_algorithm *algorithm,
                                 const colltune_choice *choice, const colltune_call *call,
                                 const double *blocks)
{
    const ct_algorithm *running = ct_algorithm_resolve(catalog, algorithm, choice, call);
    running = running ? running : algorithm;
    ct_shape shape = ct_algorithm_shape(running, choice, call);
    shape.blocks = blocks;
    ct_pattern pattern = running->pattern ? running->pattern : ct_unknown_pattern;
    ct_pattern within =
        call->collective == COLLTUNE_ALLREDUCE ? ct_binomial_up_down : ct_binomial_tree;
    return ct_cost_add(ct_cost_of(CT_CALLS, 1),
                       running->by_node ? in_two_levels(&shape, pattern, within) : pattern(&shape));
}

unsigned ct_algorithm_hazards(const ct_algorithm *algorithm, const colltune_choice *choice)
{
    return algorithm->hazards | (choice->segment_bytes > 0 ? algorithm->segment_hazards : 0);
}
