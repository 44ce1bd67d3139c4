#include "models/patterns.h"

#include <math.h>

/* The ranks beyond a power of two pair up with others, so that a power of two runs the core. */
static ct_cost fold(const ct_shape *shape, double bytes, bool combines)
{
    int spare = shape->ranks - ct_power_of_two_floor(shape->ranks);
    return ct_cost_round(
        shape, (ct_round){.messages = spare, .stride = 2, .combines = combines, .bytes = bytes});
}

/* The core's exchanges, of half of what is left each time. */
static ct_cost halving(const ct_shape *shape, bool far_first, bool combines)
{
    int core = ct_power_of_two_floor(shape->ranks);
    ct_cost cost = {0};
    for (int parts = 2; parts <= core; parts *= 2) {
        ct_round round = {.messages = core,
                          .distance = far_first ? core / parts : parts / 2,
                          .combines = combines,
                          .bytes = shape->bytes / parts};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}

/* Pairs swap and combine halves, then the one that sits out hands its half over. */
static ct_cost fold_by_halves(const ct_shape *shape)
{
    ct_cost swap = fold(shape, shape->bytes / 2, true);
    swap = ct_cost_carrying(swap, 2 * swap.sent_messages, shape->bytes / 2);
    return ct_cost_add(swap, fold(shape, shape->bytes / 2, false));
}

static ct_cost scratch_copy(const ct_shape *shape)
{
    return ct_cost_of(CT_COPIED_BYTES, shape->bytes);
}

/* With no bytes, this is also the recursive-doubling barrier. */
ct_cost ct_doubling_allreduce(const ct_shape *shape)
{
    int core = ct_power_of_two_floor(shape->ranks);
    ct_cost cost = ct_cost_add(fold(shape, shape->bytes, true), fold(shape, shape->bytes, false));
    for (int distance = 1; distance < core; distance *= 2) {
        ct_round round = {
            .messages = core, .distance = distance, .combines = true, .bytes = shape->bytes};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return ct_cost_add(cost, scratch_copy(shape));
}

/* P-1 steps that pass one block on and combine it, once for each segment of the block. */
ct_cost ct_ring_reduce_scatter(const ct_shape *shape)
{
    double block = shape->bytes / shape->ranks;
    double laps = shape->segment_bytes > 0 ? fmax(1, round(block / shape->segment_bytes)) : 1;
    ct_round pass = {
        .messages = shape->ranks, .shifts = true, .combines = true, .bytes = block / laps};
    return ct_cost_add(ct_cost_times(laps * (shape->ranks - 1), ct_cost_round(shape, pass)),
                       scratch_copy(shape));
}

ct_cost ct_ring_allreduce(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_ring_reduce_scatter(shape), ct_ring_allgather(&blocks));
}

ct_cost ct_rabenseifner_allreduce(const ct_shape *shape)
{
    ct_cost core = ct_cost_add(halving(shape, false, true), halving(shape, false, false));
    ct_cost folds = ct_cost_add(fold_by_halves(shape), fold(shape, shape->bytes, false));
    return ct_cost_add(ct_cost_add(core, folds), scratch_copy(shape));
}

/* The gather retraces the halving, with only the ranks that still hold something. */
ct_cost ct_rabenseifner_reduce(const ct_shape *shape)
{
    ct_cost cost = ct_cost_add(fold_by_halves(shape), halving(shape, false, true));
    for (int distance = 1; 2 * distance <= shape->ranks; distance *= 2) {
        ct_round round = {
            .messages = distance, .distance = distance, .bytes = shape->bytes / (2 * distance)};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return ct_cost_add(cost, scratch_copy(shape));
}

ct_cost ct_reduce_then_scatter(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_binomial_tree(shape), ct_flat_tree(&blocks));
}

static ct_cost folded_reduce_scatter(const ct_shape *shape, bool far_first)
{
    ct_cost folds = ct_cost_add(fold(shape, shape->bytes, true),
                                fold(shape, shape->bytes / shape->ranks, false));
    return ct_cost_add(ct_cost_add(folds, halving(shape, far_first, true)), scratch_copy(shape));
}

ct_cost ct_halving_reduce_scatter(const ct_shape *shape)
{
    return folded_reduce_scatter(shape, true);
}

/* Halving from the nearest partner keeps the operands' order but leaves each block at the rank
 * with the reversed bits. */
ct_cost ct_butterfly_reduce_scatter(const ct_shape *shape)
{
    int core = ct_power_of_two_floor(shape->ranks);
    double palindromes = exp2(ceil(log2(core) / 2));
    ct_round home = {
        .messages = core - palindromes, .distance = core / 2, .bytes = shape->bytes / shape->ranks};
    return ct_cost_add(folded_reduce_scatter(shape, false), ct_cost_round(shape, home));
}

/* Equal blocks on a power of two are permuted beforehand, which saves the last exchange. */
ct_cost ct_butterfly_reduce_scatter_block(const ct_shape *shape)
{
    return ct_is_power_of_two(shape->ranks) ? folded_reduce_scatter(shape, false)
                                            : ct_butterfly_reduce_scatter(shape);
}

/* How many ranks have a partner at this XOR distance. */
static double paired(int ranks, int distance)
{
    return 2 * ct_ranks_with_bit(ranks, distance);
}

/* Each exchange leaves out only the blocks of the sender's own group. */
ct_cost ct_doubling_reduce_scatter(const ct_shape *shape)
{
    ct_cost cost = scratch_copy(shape);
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
ct_cost ct_doubling_scan(const ct_shape *shape)
{
    ct_cost cost = scratch_copy(shape);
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

ct_cost ct_double_ring_barrier(const ct_shape *shape)
{
    return ct_cost_relay(shape, 2.0 * shape->ranks, 0);
}

ct_cost ct_dissemination_barrier(const ct_shape *shape)
{
    ct_cost cost = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round round = {.messages = shape->ranks, .distance = distance, .shifts = true};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}
