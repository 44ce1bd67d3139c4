/* Van de Geijn's broadcast: a binomial scatter of the vector, then an allgather of its parts. */
#include "src/algorithms/parts.h"

ct_cost ct_scatter_then_cost(const ct_shape *shape, ct_formula allgather)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_binomial_blocks_cost(&blocks), allgather(&blocks));
}

/* The root has all parts already, so what goes to it is empty. */
static ct_cost sparing_the_root(const ct_shape *shape, ct_cost cost)
{
    double bytes = cost.sent_bytes - shape->bytes * (shape->ranks - 1) / shape->ranks;
    cost.sent_squares *= bytes > 0 ? bytes / cost.sent_bytes : 0;
    cost.sent_bytes = bytes;
    return cost;
}

/* Nor does its partner fold into it. */
static ct_cost doubling_cost(const ct_shape *shape)
{
    ct_cost cost = sparing_the_root(shape, ct_scatter_then_cost(shape, ct_folded_allgather_cost));
    cost.sent_messages -= !ct_is_power_of_two(shape->ranks);
    return cost;
}

static void doubling(const ct_task *task)
{
    ct_cut cut = ct_even_cut(task);
    ct_binomial_scatter_parts(task, ct_own_part(task, &cut), &cut);
    ct_doubling_allgather_parts(task, task->out, &cut, true);
}

const ct_algorithm ct_scatter_doubling_bcast = {
    COLLTUNE_BCAST,
    "colltune.scatter_allgather",
    .cost = doubling_cost,
    .schedule = doubling,
};

static ct_cost ring_cost(const ct_shape *shape)
{
    return sparing_the_root(shape, ct_scatter_then_cost(shape, ct_ring_allgather_cost));
}

static void ring(const ct_task *task)
{
    ct_cut cut = ct_even_cut(task);
    ct_binomial_scatter_parts(task, ct_own_part(task, &cut), &cut);
    ct_ring_allgather_parts(task, task->out, &cut, true);
}

const ct_algorithm ct_scatter_ring_bcast = {
    COLLTUNE_BCAST,
    "colltune.scatter_allgather_ring",
    .cost = ring_cost,
    .schedule = ring,
};
