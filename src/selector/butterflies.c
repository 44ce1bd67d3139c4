#include "src/selector/schedules.h"

/* The first members pair up until a power of two is left. Of each pair, the even one stands for
 * both in the core. */
typedef struct {
    int size;
    int pairs;
    int rank;    /* in the core, or -1 */
    int partner; /* the other member of the pair, or -1 */
} core;

static core core_of(const ct_group *group)
{
    core c = {.size = ct_power_of_two_floor(group->size), .partner = -1};
    c.pairs = group->size - c.size;
    c.rank = group->rank - c.pairs;
    if (group->rank < 2 * c.pairs) {
        c.rank = group->rank % 2 ? -1 : group->rank / 2;
        c.partner = group->rank ^ 1;
    }
    return c;
}

static int member_of(const core *c, int rank)
{
    return rank + (rank < c->pairs ? rank : c->pairs);
}

/* The parts that belong to `count` ranks of the core, from `first`. */
static ct_run core_parts(const ct_task *task, const core *c, const char *buffer, const ct_cut *cut,
                         int first, int count)
{
    return ct_parts(task, buffer, cut, member_of(c, first), member_of(c, first + count));
}

static void unfold(const ct_task *task, const core *c, ct_run run)
{
    if (c->rank < 0)
        ct_receive(task, run, c->partner);
    else if (c->partner >= 0)
        ct_send(task, run, c->partner);
}

void ct_doubling_allgather_parts(const ct_task *task, char *buffer, const ct_cut *cut,
                                 bool root_has_all)
{
    core c = core_of(&task->group);
    int odd = task->group.rank | 1;
    bool folds = c.partner >= 0 && !(root_has_all && odd == 1);
    if (folds && c.rank < 0)
        ct_send(task, ct_parts(task, buffer, cut, odd, odd + 1), c.partner);
    else if (folds)
        ct_receive(task, ct_parts(task, buffer, cut, odd, odd + 1), c.partner);
    for (int distance = 1; c.rank >= 0 && distance < c.size; distance *= 2) {
        int peer = c.rank ^ distance;
        ct_pass_on(task, core_parts(task, &c, buffer, cut, c.rank & -distance, distance),
                   member_of(&c, peer),
                   core_parts(task, &c, buffer, cut, peer & -distance, distance),
                   member_of(&c, peer), root_has_all);
    }
    unfold(task, &c, (ct_run){buffer, cut->count});
}

/* Both sides of an exchange put the lower ranks' operand on the left. So the order of operands is
 * kept, and every member gets the same bits. */
void ct_doubling_reduce_all(const ct_task *task)
{
    core c = core_of(&task->group);
    int count = task->count;
    const char *sum = task->in;
    if (c.rank < 0) {
        ct_send(task, (ct_run){(char *)sum, count}, c.partner);
        unfold(task, &c, (ct_run){task->out, count});
        return;
    }
    char *spare = ct_scratch(task, count);
    for (int distance = c.partner >= 0 ? 0 : 1; distance < c.size;
         distance = distance ? 2 * distance : 1) {
        int peer = distance ? member_of(&c, c.rank ^ distance) : c.partner;
        bool is_lower = task->group.rank < peer;
        /* The result replaces the right operand, which must not be the caller's input. */
        if (!is_lower && sum == task->in) {
            ct_copy(task, sum, (ct_run){task->out, count});
            sum = task->out;
        }
        ct_run theirs = {sum == task->out ? spare : task->out, count};
        if (distance)
            ct_exchange(task, (ct_run){(char *)sum, count}, peer, theirs, peer);
        else
            ct_receive(task, theirs, peer);
        ct_combine(task, is_lower ? sum : theirs.at,
                   is_lower ? theirs : (ct_run){(char *)sum, count});
        sum = is_lower ? theirs.at : sum;
    }
    ct_copy(task, sum, (ct_run){task->out, count});
    unfold(task, &c, (ct_run){task->out, count});
}

/* A reduction by halves in progress. */
typedef struct {
    const ct_task *task;
    const core *core;
    const ct_cut *cut;
    bool by_member;   /* the cut has a part for each member, not for each rank of the core */
    const char *held; /* the input, until `sums` has taken it in */
    char *sums;
    char *inbox;
} halving;

static ct_run share(const halving *h, const char *buffer, int first, int count)
{
    return h->by_member ? core_parts(h->task, h->core, buffer, h->cut, first, count)
                        : ct_parts(h->task, buffer, h->cut, first, first + count);
}

/* Sends `sent`, if it is a run, and adds the peer's share to the `count` shares from `first`. */
static void take_in(halving *h, const ct_run *sent, int peer, int first, int count)
{
    ct_run sum = share(h, h->sums, first, count);
    bool fresh = h->held != h->sums;
    if (!fresh && !h->inbox)
        h->inbox = ct_scratch(h->task, sum.count);
    ct_run landing = {fresh ? sum.at : h->inbox, sum.count};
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
    const core *c = h->core;
    if (c->rank < 0) {
        ct_send(h->task, (ct_run){(char *)h->held, h->cut->count}, c->partner);
        return -1;
    }
    if (c->partner >= 0)
        take_in(h, NULL, c->partner, 0, c->size);
    int first = 0;
    for (int count = c->size / 2; count > 0; count /= 2) {
        int distance = far_first ? count : c->size / 2 / count;
        bool keeps_upper = c->rank & distance;
        ct_run sent = share(h, h->held, keeps_upper ? first : first + count, count);
        first += keeps_upper ? count : 0;
        take_in(h, &sent, member_of(c, c->rank ^ distance), first, count);
    }
    return first;
}

void ct_halving_reduce_parts(const ct_task *task, const ct_cut *cut, char *own)
{
    int rank = task->group.rank;
    core c = core_of(&task->group);
    halving h = {task, &c, cut, true, task->in, NULL, NULL};
    h.sums = c.rank >= 0 ? ct_scratch(task, cut->count) : NULL;
    halve(&h, true);
    ct_run part = ct_parts(task, h.held, cut, rank, rank + 1);
    if (c.rank < 0) {
        ct_receive(task, (ct_run){own, part.count}, c.partner);
        return;
    }
    if (c.partner >= 0)
        ct_send(task, ct_parts(task, h.held, cut, rank + 1, rank + 2), c.partner);
    ct_copy(task, part.at, (ct_run){own, part.count});
}

/* Rabenseifner's algorithm: halving, then the same steps backwards to bring the shares together,
 * on every member or only on the root. */
void ct_halving_then_collect(const ct_task *task, bool everywhere)
{
    core c = core_of(&task->group);
    ct_cut cut = ct_cut_of(task->count, c.size, NULL);
    halving h = {task, &c, &cut, false, task->in, task->out, NULL};
    if (!everywhere && c.rank > 0)
        h.sums = ct_scratch(task, task->count);
    int first = halve(&h, false);
    if (c.size == 1)
        ct_copy(task, h.held, (ct_run){h.sums, task->count});
    for (int count = 1; first >= 0 && count < c.size; first &= ~count, count *= 2) {
        int distance = c.size / 2 / count;
        int peer = member_of(&c, c.rank ^ distance);
        ct_run mine = share(&h, h.sums, first, count);
        ct_run theirs = share(&h, h.sums, first ^ count, count);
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
        unfold(task, &c, (ct_run){task->out, task->count});
}
