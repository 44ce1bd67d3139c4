/* The costs of schedules that only MPIs have. */
#include "src/algorithms/fold.h"
#include "src/algorithms/tree.h"

#include <math.h>

/* Each rank halves the run of ranks below it. */
static ct_tree_cost in_order(const ct_shape *shape, double bytes)
{
    ct_tree_cost cost = {0};
    for (int span = shape->ranks; span > 1; span /= 2) {
        int peers = span > 2 ? 2 : 1;
        ct_round level = {.messages = floor((double)shape->ranks / span) * peers,
                          .peers = peers,
                          .distance = span / 2,
                          .stride = span,
                          .combines = shape->reduces,
                          .bytes = bytes};
        cost = ct_tree_with_level(cost, ct_cost_round(shape, level));
    }
    return cost;
}

/* The tree ends at the last rank, which hands the result to the root. */
ct_cost ct_in_order_tree_cost(const ct_shape *shape)
{
    ct_round to_root = {.messages = 1, .distance = shape->ranks - 1, .bytes = shape->bytes};
    return ct_cost_add(ct_pipelined_cost(shape, in_order, shape->bytes),
                       ct_cost_round(shape, to_root));
}

/* Half of the vector goes down each subtree, then neighbours swap halves. */
ct_cost ct_split_binary_tree_cost(const ct_shape *shape)
{
    double half = shape->bytes / 2;
    ct_round swap = {.messages = shape->ranks - 1, .shifts = true, .bytes = half};
    return ct_cost_add(ct_pipelined_cost(shape, ct_binary_levels_cost, half),
                       ct_cost_round(shape, swap));
}

static ct_tree_cost near_binomial(const ct_shape *shape, double bytes)
{
    ct_cost levels = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round level = {.messages = fmin(distance, shape->ranks - distance),
                          .peers = 1,
                          .distance = distance,
                          .combines = shape->reduces,
                          .bytes = bytes};
        level.leaving = ct_leaving_a_node(shape, level, 0);
        levels = ct_cost_add(levels, ct_tree_level(shape, level, 2));
    }
    return ct_tree_through_root(levels);
}

ct_cost ct_near_binomial_tree_cost(const ct_shape *shape)
{
    return ct_pipelined_cost(shape, near_binomial, shape->bytes);
}

static ct_cost up_then_down(const ct_shape *shape, ct_formula tree)
{
    ct_shape down = *shape;
    down.reduces = false;
    return ct_cost_add(tree(shape), tree(&down));
}

ct_cost ct_flat_up_down_cost(const ct_shape *shape)
{
    return up_then_down(shape, ct_flat_tree_cost);
}

ct_cost ct_binomial_up_down_cost(const ct_shape *shape)
{
    return up_then_down(shape, ct_binomial_tree_cost);
}

/* The root calls each rank in turn and waits for its first segment; the rest follows unasked. */
ct_cost ct_synchronous_gather_cost(const ct_shape *shape)
{
    double others = shape->ranks - 1;
    double far = shape->ranks - shape->layout.ppn;
    ct_cost cost = ct_flat_tree_cost(shape);
    cost.terms[CT_HOPS] = 2 * far;
    cost.terms[CT_LOCAL_HOPS] = 2 * (others - far);
    cost.sent_messages = 3 * others;
    return cost;
}

/* A gather, then a broadcast of everything. */
ct_cost ct_flat_allgather_cost(const ct_shape *shape)
{
    ct_shape everything = *shape;
    everything.bytes *= shape->ranks;
    return ct_cost_add(ct_binomial_blocks_cost(shape), ct_binomial_tree_cost(&everything));
}

/* One block with one neighbour, then two at a time with each neighbour in turn. */
ct_cost ct_neighbour_allgather_cost(const ct_shape *shape)
{
    ct_round first = {.messages = shape->ranks, .bytes = ct_shape_heaviest(shape, 1, 1)};
    ct_round later = {
        .messages = shape->ranks, .shifts = true, .bytes = ct_shape_heaviest(shape, 2, 2)};
    return ct_cost_add(ct_cost_round(shape, first),
                       ct_cost_times(shape->ranks / 2.0 - 1, ct_cost_round(shape, later)));
}

/* With an odd share of ranks, those that lack a partner are sent their data in a further step. */
ct_cost ct_doubling_allgather_cost(const ct_shape *shape)
{
    int core = ct_power_of_two_floor(shape->ranks);
    ct_round forward = {.messages = core < shape->ranks ? 2 * core - shape->ranks : 0,
                        .distance = core / 2,
                        .bytes = (shape->ranks - core) * shape->bytes};
    return ct_cost_add(ct_doubling_blocks_cost(shape, false), ct_cost_round(shape, forward));
}

/* The distance halves while the number of blocks doubles, and each block is its own message. */
ct_cost ct_sparbit_allgather_cost(const ct_shape *shape)
{
    ct_cost cost = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        double blocks = ceil((shape->ranks - distance) / (2.0 * distance));
        /* The largest block goes in every round, with others of any size. */
        double extra = (ct_shape_heaviest(shape, 1, 1) - shape->bytes) / blocks;
        ct_cost one = ct_cost_round(shape, (ct_round){.messages = shape->ranks,
                                                      .distance = distance,
                                                      .shifts = true,
                                                      .bytes = shape->bytes + extra});
        cost =
            ct_cost_add(cost, ct_cost_add(one, ct_cost_times(blocks - 1, ct_cost_streamed(one))));
    }
    return cost;
}

ct_cost ct_scatter_doubling_bcast_cost(const ct_shape *shape)
{
    return ct_scatter_then_cost(shape, ct_doubling_allgather_cost);
}

ct_cost ct_scatter_ring_bcast_cost(const ct_shape *shape)
{
    return ct_scatter_then_cost(shape, ct_ring_allgather_cost);
}

/* Pairs swap and combine halves, then the one that sits out hands its half over. */
static ct_cost fold_by_halves(const ct_shape *shape)
{
    ct_cost swap = ct_fold_cost(shape, shape->bytes / 2, true);
    swap = ct_cost_carrying(swap, 2 * swap.sent_messages, shape->bytes / 2);
    return ct_cost_add(swap, ct_fold_cost(shape, shape->bytes / 2, false));
}

ct_cost ct_rabenseifner_allreduce_cost(const ct_shape *shape)
{
    return ct_cost_add(fold_by_halves(shape), ct_rabenseifner_core_cost(shape, true));
}

ct_cost ct_rabenseifner_reduce_cost(const ct_shape *shape)
{
    return ct_cost_add(fold_by_halves(shape), ct_rabenseifner_core_cost(shape, false));
}

ct_cost ct_reduce_then_scatter_cost(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_binomial_tree_cost(shape), ct_flat_tree_cost(&blocks));
}

/* Halving from the nearest partner keeps the operands' order but leaves each block at the rank
 * with the reversed bits. */
ct_cost ct_butterfly_reduce_scatter_cost(const ct_shape *shape)
{
    int core = ct_power_of_two_floor(shape->ranks);
    double palindromes = exp2(ceil(log2(core) / 2));
    ct_round home = {
        .messages = core - palindromes, .distance = core / 2, .bytes = shape->bytes / shape->ranks};
    return ct_cost_add(ct_folded_halving_cost(shape, false), ct_cost_round(shape, home));
}

/* Equal blocks on a power of two are permuted beforehand, which saves the last exchange. */
ct_cost ct_butterfly_reduce_scatter_block_cost(const ct_shape *shape)
{
    return ct_is_power_of_two(shape->ranks) ? ct_folded_halving_cost(shape, false)
                                            : ct_butterfly_reduce_scatter_cost(shape);
}

/* How many ranks have a partner at this XOR distance. */
static double paired(int ranks, int distance)
{
    return 2 * ct_ranks_with_bit(ranks, distance);
}

/* Each exchange leaves out only the blocks of the sender's own group. */
ct_cost ct_doubling_reduce_scatter_cost(const ct_shape *shape)
{
    ct_cost cost = ct_copy_cost(shape);
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round round = {.messages = distance == 1 ? paired(shape->ranks, 1) : shape->ranks,
                          .distance = distance,
                          .combines = true,
                          .bytes = shape->bytes * (shape->ranks - distance) / shape->ranks};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}

/* What arrives is combined twice: into the result and into the running total. */
ct_cost ct_doubling_scan_cost(const ct_shape *shape)
{
    ct_cost cost = ct_copy_cost(shape);
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round round = {.messages = paired(shape->ranks, distance),
                          .distance = distance,
                          .combines = true,
                          .bytes = shape->bytes};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
        cost = ct_cost_add(cost, ct_cost_of(CT_REDUCED_BYTES, shape->bytes));
    }
    return cost;
}

ct_cost ct_double_ring_barrier_cost(const ct_shape *shape)
{
    return ct_cost_relay(shape, 2.0 * shape->ranks, 0);
}

/* Data reaches every rank in log2(P) waits at best, and the busiest rank's link carries it all. */
ct_cost ct_unknown_cost(const ct_shape *shape)
{
    ct_shape empty = *shape;
    empty.bytes = 0;
    double blocks = shape->sized_by_block ? shape->ranks - 1 : 1;
    ct_cost data = ct_cost_round(shape, (ct_round){.messages = shape->ranks,
                                                   .distance = shape->ranks,
                                                   .combines = shape->reduces,
                                                   .bytes = blocks * shape->bytes});
    data.terms[CT_MESSAGES] = blocks;
    return ct_cost_carrying(ct_cost_add(ct_binomial_tree_cost(&empty), data), 1, shape->bytes);
}
