/* Recursive halving: partners swap and reduce half of what they have left, in each step. */
#include "src/algorithms/fold.h"

/* The core's exchanges, of half of what is left each time. */
static ct_cost halving_cost(const ct_shape *shape, bool far_first, bool combines)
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

/* A reduction by halves in progress. */
typedef struct {
    const ct_task *task;
    const ct_core *core;
    const ct_cut *cut;
    bool by_member;   /* the cut has a part for each member, not for each rank of the core */
    const char *held; /* the input, until `sums` has taken it in */
    char *sums;
    char *inbox;
} halving;

static ct_slice share(const halving *h, const char *buffer, int first, int count)
{
    return h->by_member ? ct_core_parts(h->task, h->core, buffer, h->cut, first, count)
                        : ct_parts(h->task, buffer, h->cut, first, first + count);
}

/* Sends `sent`, if it is a run, and adds the peer's share to the `count` shares from `first`. */
static void take_in(halving *h, const ct_slice *sent, int peer, int first, int count)
{
    ct_slice sum = share(h, h->sums, first, count);
    bool fresh = h->held != h->sums;
    if (!fresh && !h->inbox)
        h->inbox = ct_scratch(h->task, sum.count);
    ct_slice landing = {fresh ? sum.at : h->inbox, sum.count};
    if (sent)
        ct_exchange(h->task, *sent, peer, landing, peer);
    else
        ct_receive(h->task, landing, peer);
    ct_combine(h->task, fresh ? share(h, h->held, first, count).at : h->inbox, sum);
    h->held = h->sums;
}

/* Returns which of the core's shares this member ends up with, or -1 if it folded away. Far
 * partners first leaves each rank its own share; near ones first keeps the large messages close. */
static int halve(halving *h, bool far_first)
{
    const ct_core *c = h->core;
    if (c->rank < 0) {
        ct_send(h->task, (ct_slice){(char *)h->held, h->cut->count}, c->partner);
        return -1;
    }
    if (c->partner >= 0)
        take_in(h, NULL, c->partner, 0, c->size);
    int first = 0;
    for (int count = c->size / 2; count > 0; count /= 2) {
        int distance = far_first ? count : c->size / 2 / count;
        bool keeps_upper = c->rank & distance;
        ct_slice sent = share(h, h->held, keeps_upper ? first : first + count, count);
        first += keeps_upper ? count : 0;
        take_in(h, &sent, ct_core_member(c, c->rank ^ distance), first, count);
    }
    return first;
}

ct_cost ct_folded_halving_cost(const ct_shape *shape, bool far_first)
{
    ct_cost folds = ct_cost_add(ct_fold_cost(shape, shape->bytes, true),
                                ct_fold_cost(shape, shape->bytes / shape->ranks, false));
    return ct_cost_add(ct_cost_add(folds, halving_cost(shape, far_first, true)),
                       ct_copy_cost(shape));
}

ct_cost ct_halving_reduce_scatter_cost(const ct_shape *shape)
{
    return ct_folded_halving_cost(shape, true);
}

static void reduce_scatter(const ct_task *task)
{
    ct_cut cut = ct_even_cut(task);
    int rank = task->group.rank;
    ct_core c = ct_core_of(&task->group);
    halving h = {task, &c, &cut, true, task->in, NULL, NULL};
    h.sums = c.rank >= 0 ? ct_scratch(task, cut.count) : NULL;
    halve(&h, true);
    ct_slice part = ct_parts(task, h.held, &cut, rank, rank + 1);
    if (c.rank < 0) {
        ct_receive(task, (ct_slice){task->out, part.count}, c.partner);
        return;
    }
    if (c.partner >= 0)
        ct_send(task, ct_parts(task, h.held, &cut, rank + 1, rank + 2), c.partner);
    ct_copy(task, part.at, (ct_slice){task->out, part.count});
}

CT_REDUCE_SCATTERS(ct_halving_reduce_scatter, "colltune.recursive_halving",
                   .cost = ct_halving_reduce_scatter_cost, .schedule = reduce_scatter,
                   .reorders = true);

/* All but the fold at the start, which MPIs do in another way. A gather has only the senders that
 * still hold something. */
ct_cost ct_rabenseifner_core_cost(const ct_shape *shape, bool everywhere)
{
    ct_cost cost = ct_cost_add(halving_cost(shape, false, true), ct_copy_cost(shape));
    if (everywhere)
        return ct_cost_add(ct_cost_add(cost, halving_cost(shape, false, false)),
                           ct_fold_cost(shape, shape->bytes, false));
    for (int distance = 1; 2 * distance <= shape->ranks; distance *= 2) {
        ct_round round = {
            .messages = distance, .distance = distance, .bytes = shape->bytes / (2 * distance)};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}

/* Rabenseifner's algorithm: halving, then the same steps backwards to bring the shares together,
 * on every member or only on the root. */
static void rabenseifner(const ct_task *task, bool everywhere)
{
    ct_core c = ct_core_of(&task->group);
    ct_cut cut = ct_cut_of(task->count, c.size, NULL);
    halving h = {task, &c, &cut, false, task->in, task->out, NULL};
    if (!everywhere && c.rank > 0)
        h.sums = ct_scratch(task, task->count);
    int first = halve(&h, false);
    if (c.size == 1)
        ct_copy(task, h.held, ct_whole(task, h.sums));
    for (int count = 1; first >= 0 && count < c.size; first &= ~count, count *= 2) {
        int distance = c.size / 2 / count;
        int peer = ct_core_member(&c, c.rank ^ distance);
        ct_slice mine = share(&h, h.sums, first, count);
        ct_slice theirs = share(&h, h.sums, first ^ count, count);
        if (everywhere) {
            ct_exchange(task, mine, peer, theirs, peer);
        } else if (c.rank & distance) {
            ct_send(task, mine, peer);
            return;
        } else {
            ct_receive(task, theirs, peer);
        }
    }
    if (everywhere)
        ct_unfold(task, &c, ct_whole(task, task->out));
}

static ct_cost allreduce_cost(const ct_shape *shape)
{
    return ct_cost_add(ct_fold_cost(shape, shape->bytes, true),
                       ct_rabenseifner_core_cost(shape, true));
}

static void allreduce(const ct_task *task)
{
    rabenseifner(task, true);
}

const ct_algorithm ct_rabenseifner_allreduce = {
    COLLTUNE_ALLREDUCE,    "colltune.rabenseifner", .cost = allreduce_cost,
    .schedule = allreduce, .reorders = true,
};

static ct_cost reduce_cost(const ct_shape *shape)
{
    return ct_cost_add(ct_fold_cost(shape, shape->bytes, true),
                       ct_rabenseifner_core_cost(shape, false));
}

static void reduce(const ct_task *task)
{
    rabenseifner(task, false);
}

const ct_algorithm ct_rabenseifner_reduce = {
    COLLTUNE_REDUCE,    "colltune.rabenseifner", .cost = reduce_cost,
    .schedule = reduce, .reorders = true,
};
