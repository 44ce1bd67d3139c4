/* Exchanges between pairs need a power of two of members. The others fold into that core. */
#ifndef CT_FOLD_H
#define CT_FOLD_H

#include "src/algorithms/parts.h"

/* The first members pair up until a power of two is left. Of each pair, the even one stands for
 * both in the core. */
typedef struct {
    int size;
    int pairs;
    int rank;    /* in the core, or -1 */
    int partner; /* the other member of the pair, or -1 */
} ct_core;

/* `size` is at least half of the group's. */
static inline ct_core ct_core_of_size(const ct_group *group, int size)
{
    ct_core c = {.size = size, .partner = -1};
    c.pairs = group->size - c.size;
    c.rank = group->rank - c.pairs;
    if (group->rank < 2 * c.pairs) {
        c.rank = group->rank % 2 ? -1 : group->rank / 2;
        c.partner = group->rank ^ 1;
    }
    return c;
}

static inline ct_core ct_core_of(const ct_group *group)
{
    return ct_core_of_size(group, ct_power_of_two_floor(group->size));
}

static inline int ct_core_member(const ct_core *c, int rank)
{
    return rank + (rank < c->pairs ? rank : c->pairs);
}

/* The parts that belong to `count` ranks of the core, from `first`. */
static inline ct_slice ct_core_parts(const ct_task *task, const ct_core *c, const char *buffer,
                                     const ct_cut *cut, int first, int count)
{
    return ct_parts(task, buffer, cut, ct_core_member(c, first), ct_core_member(c, first + count));
}

static inline void ct_unfold(const ct_task *task, const ct_core *c, ct_slice run)
{
    if (c->rank < 0)
        ct_receive(task, run, c->partner);
    else if (c->partner >= 0)
        ct_send(task, run, c->partner);
}

static inline ct_cost ct_fold_cost(const ct_shape *shape, double bytes, bool combines)
{
    int spare = shape->ranks - ct_power_of_two_floor(shape->ranks);
    return ct_cost_round(
        shape, (ct_round){.messages = spare, .stride = 2, .combines = combines, .bytes = bytes});
}

#endif
