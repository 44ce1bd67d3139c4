#include "src/algorithms/cost.h"

#include <math.h>

const char *const ct_term_names[] = {
    "calls",        "hops",         "switch_levels", "local_hops",    "messages",     "link_bytes",
    "shared_bytes", "switch_bytes", "local_bytes",   "reduced_bytes", "copied_bytes",
};

/* The step out of a leaf counts as much as a doubling of the leaves beyond it. */
static double levels_spanned(double leaves)
{
    return leaves > 1 ? (1 + log2(leaves)) / 2 : 0;
}

static int at_least_one(int number)
{
    return number > 0 ? number : 1;
}

ct_cost ct_cost_round(const ct_shape *shape, ct_round round)
{
    ct_cost cost = {0};
    if (round.messages <= 0)
        return cost;
    int peers = at_least_one(round.peers);
    int distance = at_least_one(round.distance);
    double stride = at_least_one(round.stride);
    double ppn = shape->layout.ppn;
    double senders = ceil(round.messages / peers);

    bool one_node = shape->layout.nodes == 1;
    double near = one_node ? peers : fmin(peers, ceil(ppn / distance) - 1);
    double far = peers - near;
    double sharing = fmin(senders, fmax(1, ppn / stride));
    double hops = far > 0;
    bool straddles = round.shifts || fmod(ppn, (double)distance * (peers + 1)) != 0;
    if (far == 0 && round.leaving > 0) {
        /* The first sender's peers are on its node, but those of later ones are not. */
        far = hops = 1;
        sharing = round.leaving;
    } else if (far == 0 && !one_node && straddles && senders * stride >= ppn) {
        /* Only the ranks at a node's edge use its link. */
        far = 1;
        sharing = fmax(1, distance / stride);
        hops = round.shifts ? distance / ppn : 1;
    }

    cost.terms[CT_HOPS] = hops;
    /* A shift by one node already leaves the leaf, where aligned groups must outgrow it first. */
    double leaf = ct_shape_leaf_nodes(shape);
    double span = (round.shifts ? leaf : 1) * (peers + 1.0) * distance / ppn;
    cost.terms[CT_SWITCH_LEVELS] = hops * levels_spanned(fmin(shape->layout.nodes, span) / leaf);
    cost.terms[CT_LOCAL_HOPS] = 1 - hops;
    cost.terms[CT_MESSAGES] = peers - 1;
    cost.terms[CT_LINK_BYTES] = far * round.bytes;
    cost.terms[CT_SHARED_BYTES] = far * round.bytes * (sharing - 1);
    /* Of a short shift, only the messages at the leaf's edge cross it. */
    double crossing = round.shifts ? fmin(1, peers * (distance / ppn) / leaf) : 1;
    cost.terms[CT_SWITCH_BYTES] =
        crossing * far * round.bytes * sharing * cost.terms[CT_SWITCH_LEVELS];
    cost.terms[CT_LOCAL_BYTES] = near * round.bytes;
    cost.terms[CT_REDUCED_BYTES] = round.combines ? peers * round.bytes : 0;
    double mean_bytes = round.total_bytes > 0 ? round.total_bytes / round.messages : round.bytes;
    return ct_cost_carrying(cost, round.messages, mean_bytes);
}

ct_cost ct_cost_relay(const ct_shape *shape, double hops, double bytes)
{
    double far = hops * (shape->layout.nodes - 1) / at_least_one(shape->ranks - 1);
    ct_cost cost = {0};
    cost.terms[CT_HOPS] = far;
    cost.terms[CT_LOCAL_HOPS] = hops - far;
    cost.terms[CT_LINK_BYTES] = far * bytes;
    cost.terms[CT_LOCAL_BYTES] = (hops - far) * bytes;
    cost.terms[CT_REDUCED_BYTES] = shape->reduces ? hops * bytes : 0;
    return ct_cost_carrying(cost, hops, bytes);
}

ct_cost ct_cost_of(ct_term term, double amount)
{
    ct_cost cost = {0};
    cost.terms[term] = amount;
    return cost;
}

ct_cost ct_cost_add(ct_cost a, ct_cost b)
{
    for (int term = 0; term < CT_TERM_COUNT; term++)
        a.terms[term] += b.terms[term];
    a.sent_messages += b.sent_messages;
    a.sent_bytes += b.sent_bytes;
    a.sent_squares += b.sent_squares;
    return a;
}

ct_cost ct_cost_times(double factor, ct_cost cost)
{
    for (int term = 0; term < CT_TERM_COUNT; term++)
        cost.terms[term] *= factor;
    cost.sent_messages *= factor;
    cost.sent_bytes *= factor;
    cost.sent_squares *= factor;
    return cost;
}

ct_cost ct_cost_streamed(ct_cost cost)
{
    cost.terms[CT_MESSAGES] += cost.terms[CT_HOPS] + cost.terms[CT_LOCAL_HOPS];
    cost.terms[CT_HOPS] = 0;
    cost.terms[CT_SWITCH_LEVELS] = 0;
    cost.terms[CT_LOCAL_HOPS] = 0;
    return cost;
}

ct_cost ct_cost_carrying(ct_cost cost, double messages, double bytes)
{
    cost.sent_messages = messages;
    cost.sent_bytes = messages * bytes;
    cost.sent_squares = messages * bytes * bytes;
    return cost;
}

double ct_cost_message_bytes(const ct_cost *cost)
{
    return cost->sent_bytes > 0 ? cost->sent_squares / cost->sent_bytes : 0;
}

ct_shape ct_shape_in_blocks(const ct_shape *shape)
{
    ct_shape blocks = *shape;
    blocks.bytes /= shape->ranks;
    blocks.reduces = false;
    blocks.sized_by_block = true;
    return blocks;
}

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

double ct_ranks_with_bit(int ranks, int distance)
{
    return floor(ranks / (2.0 * distance)) * distance + fmax(0, ranks % (2 * distance) - distance);
}

ct_cost ct_copy_cost(const ct_shape *shape)
{
    return ct_cost_of(CT_COPIED_BYTES, shape->bytes);
}
