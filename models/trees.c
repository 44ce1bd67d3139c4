#include "models/patterns.h"

#include <math.h>

/* A tree's cost for one segment. */
typedef struct {
    ct_cost fill;  /* from the root to the last leaf */
    ct_cost stage; /* at the busiest rank or link, which every later segment waits for */
} tree_cost;

typedef tree_cost (*tree)(const ct_shape *shape, double bytes);

double ct_shape_segments(const ct_shape *shape, double bytes)
{
    return shape->segment_bytes > 0 ? fmax(1, ceil(bytes / shape->segment_bytes)) : 1;
}

/* Every rank but the root handles each segment once. */
static ct_cost pipelined(const ct_shape *shape, tree cost_of, double bytes)
{
    double segments = ct_shape_segments(shape, bytes);
    tree_cost one = cost_of(shape, bytes / segments);
    ct_cost all = ct_cost_add(one.fill, ct_cost_times(segments - 1, ct_cost_streamed(one.stage)));
    return ct_cost_carrying(all, (shape->ranks - 1) * segments, bytes / segments);
}

/* In a binomial or k-nomial tree, the root takes part in every level. */
static tree_cost through_root(ct_cost levels)
{
    return (tree_cost){levels, levels};
}

static tree_cost with_level(tree_cost so_far, ct_cost level)
{
    double load = level.terms[CT_LINK_BYTES] + level.terms[CT_SHARED_BYTES];
    double most = so_far.stage.terms[CT_LINK_BYTES] + so_far.stage.terms[CT_SHARED_BYTES];
    bool busier = load > most || so_far.stage.sent_messages == 0;
    return (tree_cost){ct_cost_add(so_far.fill, level), busier ? level : so_far.stage};
}

static tree_cost chains(const ct_shape *shape, double bytes)
{
    int count = (int)fmax(1, fmin(shape->fanout, shape->ranks - 1));
    int length = (int)ceil((shape->ranks - 1.0) / count);
    ct_cost heads = ct_cost_round(shape, (ct_round){.messages = count,
                                                    .peers = count,
                                                    .distance = length,
                                                    .combines = shape->reduces,
                                                    .bytes = bytes});
    return (tree_cost){ct_cost_add(heads, ct_cost_relay(shape, length - 1, bytes)), heads};
}

/* In a tree that is numbered level by level, the senders are the `distance` ranks from `first` up.
 * The busiest node is theirs or, if they fill it only in part, the next. */
static int leaving_a_node(const ct_shape *shape, ct_round level, int first)
{
    int ppn = shape->layout.ppn;
    double most = 0;
    for (int node = first / ppn; node <= first / ppn + 1; node++) {
        double leaving = 0;
        for (int reach = level.distance; reach <= level.peers * level.distance;
             reach += level.distance) {
            double from = fmax(first, (node + 1.0) * ppn - fmin(ppn, reach));
            double end =
                fmin((node + 1.0) * ppn, fmin(first + level.distance, shape->ranks - reach));
            leaving += fmax(0, end - from);
        }
        most = fmax(most, leaving);
    }
    return (int)most;
}

/* The children of rank v in a level of width w are v + w and v + 2w. */
static tree_cost binary(const ct_shape *shape, double bytes)
{
    tree_cost cost = {0};
    for (int width = 1; 2 * width - 1 < shape->ranks; width *= 2) {
        double children = fmin(2 * width, shape->ranks - (2 * width - 1));
        ct_round level = {.messages = children,
                          .peers = children > width ? 2 : 1,
                          .distance = width,
                          .combines = shape->reduces,
                          .bytes = bytes};
        level.leaving = leaving_a_node(shape, level, width - 1);
        cost = with_level(cost, ct_cost_round(shape, level));
    }
    return cost;
}

/* Each rank halves the run of ranks below it. */
static tree_cost in_order(const ct_shape *shape, double bytes)
{
    tree_cost cost = {0};
    for (int span = shape->ranks; span > 1; span /= 2) {
        int peers = span > 2 ? 2 : 1;
        ct_round level = {.messages = floor((double)shape->ranks / span) * peers,
                          .peers = peers,
                          .distance = span / 2,
                          .stride = span,
                          .combines = shape->reduces,
                          .bytes = bytes};
        cost = with_level(cost, ct_cost_round(shape, level));
    }
    return cost;
}

ct_cost ct_tree_level(const ct_shape *shape, ct_round level, int radix)
{
    /* The deepest rank is the first with a digit in every level. Without it, one wait is saved. */
    double deepest = ((double)level.distance * radix - 1) / (radix - 1);
    ct_cost cost = ct_cost_round(shape, level);
    return deepest < shape->ranks ? cost : ct_cost_streamed(cost);
}

static tree_cost near_binomial(const ct_shape *shape, double bytes)
{
    ct_cost levels = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round level = {.messages = fmin(distance, shape->ranks - distance),
                          .peers = 1,
                          .distance = distance,
                          .combines = shape->reduces,
                          .bytes = bytes};
        level.leaving = leaving_a_node(shape, level, 0);
        levels = ct_cost_add(levels, ct_tree_level(shape, level, 2));
    }
    return through_root(levels);
}

static tree_cost knomial(const ct_shape *shape, double bytes)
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
    return through_root(levels);
}

ct_cost ct_flat_tree(const ct_shape *shape)
{
    return ct_cost_round(shape, (ct_round){.messages = shape->ranks - 1,
                                           .peers = shape->ranks - 1,
                                           .combines = shape->reduces,
                                           .bytes = shape->bytes});
}

ct_cost ct_chain(const ct_shape *shape)
{
    return pipelined(shape, chains, shape->bytes);
}

ct_cost ct_pipeline(const ct_shape *shape)
{
    ct_shape single = *shape;
    single.fanout = 1;
    return ct_chain(&single);
}

ct_cost ct_binary_tree(const ct_shape *shape)
{
    return pipelined(shape, binary, shape->bytes);
}

/* The tree ends at the last rank, which hands the result to the root. */
ct_cost ct_in_order_tree(const ct_shape *shape)
{
    ct_round to_root = {.messages = 1, .distance = shape->ranks - 1, .bytes = shape->bytes};
    return ct_cost_add(pipelined(shape, in_order, shape->bytes), ct_cost_round(shape, to_root));
}

/* Half of the vector goes down each subtree, then neighbours swap halves. */
ct_cost ct_split_binary_tree(const ct_shape *shape)
{
    double half = shape->bytes / 2;
    ct_round swap = {.messages = shape->ranks - 1, .shifts = true, .bytes = half};
    return ct_cost_add(pipelined(shape, binary, half), ct_cost_round(shape, swap));
}

ct_cost ct_near_binomial_tree(const ct_shape *shape)
{
    return pipelined(shape, near_binomial, shape->bytes);
}

ct_cost ct_knomial_tree(const ct_shape *shape)
{
    return pipelined(shape, knomial, shape->bytes);
}

ct_cost ct_binomial_tree(const ct_shape *shape)
{
    ct_shape base_two = *shape;
    base_two.radix = 2;
    return ct_knomial_tree(&base_two);
}

static ct_cost up_then_down(const ct_shape *shape, ct_pattern pattern)
{
    ct_shape down = *shape;
    down.reduces = false;
    return ct_cost_add(pattern(shape), pattern(&down));
}

ct_cost ct_flat_up_down(const ct_shape *shape)
{
    return up_then_down(shape, ct_flat_tree);
}

ct_cost ct_binomial_up_down(const ct_shape *shape)
{
    return up_then_down(shape, ct_binomial_tree);
}
