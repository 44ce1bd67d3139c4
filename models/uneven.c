#include "models/patterns.h"

#include <math.h>
#include <stddef.h>

/* The length that goes before each block in the tree. */
static const double HEADER_BYTES = 4;

double ct_shape_heaviest(const ct_shape *shape, int count, int step)
{
    if (!shape->blocks)
        return count * shape->bytes;
    double sum = 0;
    for (int rank = 0; rank < count; rank++)
        sum += shape->blocks[rank % shape->ranks];
    double most = 0;
    for (int first = 0; first < shape->ranks; first++) {
        most = first % step == 0 ? fmax(most, sum) : most;
        sum += shape->blocks[(first + count) % shape->ranks] - shape->blocks[first];
    }
    return most;
}

typedef struct {
    double count;
    double bytes;
} load;

/* The blocks of the ranks from `first` up to `end` that are longer than `limit`. */
static load longer_than(const ct_shape *shape, double limit, int first, int end)
{
    load sum = {0};
    if (!shape->blocks && shape->bytes > limit)
        return (load){end - first, (end - first) * shape->bytes};
    for (int rank = first; shape->blocks && rank < end; rank++) {
        sum.count += shape->blocks[rank] > limit;
        sum.bytes += shape->blocks[rank] > limit ? shape->blocks[rank] : 0;
    }
    return sum;
}

/* All of those pass the root, one after the other. */
static ct_cost straight(const ct_shape *shape, double limit)
{
    load near = longer_than(shape, limit, 1, shape->layout.ppn);
    load far = longer_than(shape, limit, shape->layout.ppn, shape->ranks);
    double count = near.count + far.count;
    if (count == 0)
        return (ct_cost){0};
    ct_cost cost = far.count > 0 ? ct_flat_tree(shape) : ct_cost_of(CT_LOCAL_HOPS, 1);
    cost.terms[CT_MESSAGES] = count - 1;
    cost.terms[CT_LINK_BYTES] = far.bytes;
    cost.terms[CT_LOCAL_BYTES] = near.bytes;
    return ct_cost_carrying(cost, count, (near.bytes + far.bytes) / count);
}

/* Empty blocks are not sent. */
ct_cost ct_flat_blocks(const ct_shape *shape)
{
    return shape->blocks ? straight(shape, 0) : ct_flat_tree(shape);
}

/* The root meets each short block once, so their mean gives the tree's critical path. */
ct_cost ct_short_blocks_by_tree(const ct_shape *shape)
{
    double short_bytes = longer_than(shape, 0, 1, shape->ranks).bytes -
                         longer_than(shape, CT_LONGEST_RELAYED_BYTES, 1, shape->ranks).bytes;
    ct_shape records = *shape;
    records.blocks = NULL;
    records.bytes = HEADER_BYTES + short_bytes / (shape->ranks - 1);
    ct_cost tree =
        ct_cost_add(ct_binomial_blocks(&records), ct_cost_of(CT_COPIED_BYTES, short_bytes));
    return ct_cost_add(tree, straight(shape, CT_LONGEST_RELAYED_BYTES));
}
