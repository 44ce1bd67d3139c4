#include "models/patterns.h"

#include <math.h>

ct_shape ct_shape_in_blocks(const ct_shape *shape)
{
    ct_shape blocks = *shape;
    blocks.bytes /= shape->ranks;
    blocks.reduces = false;
    blocks.sized_by_block = true;
    return blocks;
}

double ct_ranks_with_bit(int ranks, int distance)
{
    return floor(ranks / (2.0 * distance)) * distance + fmax(0, ranks % (2 * distance) - distance);
}

static ct_cost rotation(const ct_shape *shape)
{
    return ct_cost_of(CT_COPIED_BYTES, shape->ranks * shape->bytes);
}

/* Gather or scatter: each message holds a whole subtree's blocks. */
ct_cost ct_binomial_blocks(const ct_shape *shape)
{
    ct_cost cost = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round level = {.messages = ceil((shape->ranks - distance) / (2.0 * distance)),
                          .distance = distance,
                          .stride = 2 * distance,
                          .bytes = fmin(distance, shape->ranks - distance) * shape->bytes,
                          .total_bytes = ct_ranks_with_bit(shape->ranks, distance) * shape->bytes};
        cost = ct_cost_add(cost, ct_tree_level(shape, level, 2));
    }
    return cost;
}

/* The root calls each rank in turn and waits for its first segment; the rest follows unasked. */
ct_cost ct_synchronous_gather(const ct_shape *shape)
{
    double others = shape->ranks - 1;
    double far = shape->ranks - shape->layout.ppn;
    ct_cost cost = ct_flat_tree(shape);
    cost.terms[CT_HOPS] = 2 * far;
    cost.terms[CT_LOCAL_HOPS] = 2 * (others - far);
    cost.sent_messages = 3 * others;
    return cost;
}

/* A gather, then a broadcast of everything. */
ct_cost ct_flat_allgather(const ct_shape *shape)
{
    ct_shape everything = *shape;
    everything.bytes *= shape->ranks;
    return ct_cost_add(ct_binomial_blocks(shape), ct_binomial_tree(&everything));
}

/* The largest block takes part in every step, and sets its pace. */
ct_cost ct_ring_allgather(const ct_shape *shape)
{
    ct_round pass = {
        .messages = shape->ranks, .shifts = true, .bytes = ct_shape_heaviest(shape, 1, 1)};
    return ct_cost_times(shape->ranks - 1, ct_cost_round(shape, pass));
}

/* One block with one neighbour, then two at a time with each neighbour in turn. */
ct_cost ct_neighbour_allgather(const ct_shape *shape)
{
    ct_round first = {.messages = shape->ranks, .bytes = ct_shape_heaviest(shape, 1, 1)};
    ct_round later = {
        .messages = shape->ranks, .shifts = true, .bytes = ct_shape_heaviest(shape, 2, 2)};
    return ct_cost_add(ct_cost_round(shape, first),
                       ct_cost_times(shape->ranks / 2.0 - 1, ct_cost_round(shape, later)));
}

static ct_cost doubling_blocks(const ct_shape *shape, bool shifts)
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

/* With an odd share of ranks, those that lack a partner are sent their data in a further step. */
ct_cost ct_doubling_allgather(const ct_shape *shape)
{
    int core = ct_power_of_two_floor(shape->ranks);
    ct_round forward = {.messages = core < shape->ranks ? 2 * core - shape->ranks : 0,
                        .distance = core / 2,
                        .bytes = (shape->ranks - core) * shape->bytes};
    return ct_cost_add(doubling_blocks(shape, false), ct_cost_round(shape, forward));
}

/* The spare ranks hand their block to a neighbour, and get everything back at the end. */
ct_cost ct_folded_allgather(const ct_shape *shape)
{
    ct_shape core = *shape;
    core.ranks = ct_power_of_two_floor(shape->ranks);
    core.bytes = shape->bytes * shape->ranks / core.ranks;
    ct_round fold = {.messages = shape->ranks - core.ranks, .stride = 2, .bytes = shape->bytes};
    ct_round unfold = fold;
    unfold.bytes *= shape->ranks;
    return ct_cost_add(doubling_blocks(&core, false),
                       ct_cost_add(ct_cost_round(shape, fold), ct_cost_round(shape, unfold)));
}

ct_cost ct_bruck_allgather(const ct_shape *shape)
{
    return ct_cost_add(doubling_blocks(shape, true), rotation(shape));
}

/* The distance halves while the number of blocks doubles, and each block is its own message. */
ct_cost ct_sparbit_allgather(const ct_shape *shape)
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

/* With uneven blocks, each rank sends its own size to every other. */
ct_cost ct_flat_alltoall(const ct_shape *shape)
{
    return ct_cost_round(shape, (ct_round){.messages = shape->ranks * (shape->ranks - 1.0),
                                           .peers = shape->ranks - 1,
                                           .bytes = ct_shape_heaviest(shape, 1, 1)});
}

/* The same messages, each waited for before the next. */
ct_cost ct_pairwise_alltoall(const ct_shape *shape)
{
    ct_cost cost = ct_flat_alltoall(shape);
    cost.terms[CT_HOPS] = shape->ranks - shape->layout.ppn;
    cost.terms[CT_SWITCH_LEVELS] *= cost.terms[CT_HOPS];
    cost.terms[CT_LOCAL_HOPS] = shape->layout.ppn - 1;
    cost.terms[CT_MESSAGES] = 0;
    return cost;
}

/* The same again, with one wait for each window of them. */
ct_cost ct_windowed_alltoall(const ct_shape *shape)
{
    double waiting = ceil((shape->ranks - 1.0) / shape->fanout) / (shape->ranks - 1);
    ct_cost pairwise = ct_pairwise_alltoall(shape);
    return ct_cost_add(ct_cost_times(waiting, pairwise),
                       ct_cost_times(1 - waiting, ct_cost_streamed(pairwise)));
}

/* Each round packs and sends the blocks whose index has the distance's bit set. */
ct_cost ct_bruck_alltoall(const ct_shape *shape)
{
    ct_cost cost = ct_cost_times(2, rotation(shape));
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round round = {.messages = shape->ranks,
                          .distance = distance,
                          .shifts = true,
                          .bytes = ct_ranks_with_bit(shape->ranks, distance) * shape->bytes};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
        cost = ct_cost_add(cost, ct_cost_of(CT_COPIED_BYTES, 2 * round.bytes));
    }
    return cost;
}

ct_cost ct_scatter_doubling_bcast(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_binomial_blocks(&blocks), ct_doubling_allgather(&blocks));
}

ct_cost ct_scatter_folded_bcast(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_binomial_blocks(&blocks), ct_folded_allgather(&blocks));
}

ct_cost ct_scatter_ring_bcast(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_binomial_blocks(&blocks), ct_ring_allgather(&blocks));
}

/* Data reaches every rank in log2(P) waits at best, and the busiest rank's link carries it all. */
ct_cost ct_unknown_pattern(const ct_shape *shape)
{
    ct_shape empty = *shape;
    empty.bytes = 0;
    double blocks = shape->sized_by_block ? shape->ranks - 1 : 1;
    ct_cost data = ct_cost_round(shape, (ct_round){.messages = shape->ranks,
                                                   .distance = shape->ranks,
                                                   .combines = shape->reduces,
                                                   .bytes = blocks * shape->bytes});
    /* Some take time for each rank. A little of that lets a refit find out. */
    data.terms[CT_MESSAGES] = fmax(blocks, shape->ranks / 8.0);
    return ct_cost_carrying(ct_cost_add(ct_binomial_tree(&empty), data), 1, shape->bytes);
}
