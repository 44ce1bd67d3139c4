/* The double binary tree of Sanders, Speck and Träff. Each of two trees below the root carries half
 * of the vector, and a member with children in one is a leaf in the other. So every link is used in
 * both directions, as in a chain, but the depth is only log2 P. */
#include "src/algorithms/tree.h"

#include <math.h>

enum { TREES = 2, LINKS = 3 };

/* One member's links in one tree, with -1 for no child. */
typedef struct {
    int parent, children[2];
    int depth;
    int first, count; /* the tree's half of the vector */
} branch;

/* The first tree has the members from 1 in order, with the odd ones as leaves. The second is the
 * same, shifted by one. */
static branch branch_of(const ct_task *task, int tree)
{
    int last = task->group.size - 1;
    int rank = task->group.rank;
    int own = rank == 0 ? 0 : (rank - 1 + tree) % last + 1;
    int links[LINKS] = {0, ct_power_of_two_floor(last), 0};
    branch b = {.first = tree * (task->count / 2)};
    b.count = tree ? task->count - b.first : task->count / 2;
    for (int at = 0; at != own; b.depth++) {
        links[0] = at;
        at = links[at == 0 || own < at ? 1 : 2];
        int reach = (at & -at) / 2;
        links[1] = reach ? at - reach : 0;
        while (at + reach > last)
            reach /= 2;
        links[2] = reach ? at + reach : 0;
    }
    for (int i = 0; i < LINKS; i++)
        links[i] = links[i] ? (links[i] - 1 - tree + last) % last + 1 : i ? -1 : 0;
    b.parent = links[0];
    memcpy(b.children, links + 1, sizeof b.children);
    return b;
}

/* All members keep one beat. On each, a member passes on the segment that came on the last. */
typedef struct {
    const ct_task *task;
    branch branches[TREES];
    int length, beats;
    ct_request requests[TREES * LINKS];
    int started;
} flow;

static flow flow_of(const ct_task *task)
{
    flow f = {task, {branch_of(task, 0), branch_of(task, 1)}, .length = ct_segment_length(task)};
    int deepest = 32 - __builtin_clz((unsigned)task->group.size - 1);
    f.length = f.length < f.branches[1].count ? f.length : f.branches[1].count;
    f.beats = (f.branches[1].count - 1) / f.length + deepest;
    return f;
}

/* It is empty where the tree has no such segment. */
static ct_slice segment_of(const flow *f, const branch *b, const char *buffer, int number)
{
    int64_t from = (int64_t)number * f->length;
    if (number < 0 || from >= b->count)
        return (ct_slice){NULL, 0};
    int end = b->count - from < f->length ? b->count : (int)from + f->length;
    return ct_slice_of(f->task, buffer, b->first + (int)from, b->first + end);
}

static void start(flow *f, ct_slice segment, int member, bool sends)
{
    if (segment.count > 0 && member >= 0)
        f->requests[f->started++] = ct_start(f->task, segment, member, sends);
}

static void end_beat(flow *f)
{
    ct_wait(f->task, f->requests, f->started);
    f->started = 0;
}

static void bcast(const ct_task *task)
{
    if (task->group.size == 1)
        return;
    flow f = flow_of(task);
    for (int beat = 0; beat < f.beats; beat++, end_beat(&f)) {
        for (const branch *b = f.branches; b < f.branches + TREES; b++) {
            if (b->depth > 0)
                start(&f, segment_of(&f, b, task->out, beat - b->depth + 1), b->parent, false);
            for (int i = 0; i < 2; i++)
                start(&f, segment_of(&f, b, task->out, beat - b->depth), b->children[i], true);
        }
    }
}

/* The same beats, backward. `sums` starts as the input. */
static void reduce_in(const ct_task *task, char *sums)
{
    ct_copy(task, task->in, ct_whole(task, sums));
    if (task->group.size == 1)
        return;
    flow f = flow_of(task);
    char *inboxes[TREES][2];
    for (int i = 0; i < TREES * 2; i++)
        inboxes[i / 2][i % 2] =
            f.branches[i / 2].children[i % 2] >= 0 ? ct_scratch(task, f.length) : NULL;
    for (int beat = f.beats; beat-- > 0;) {
        ct_slice awaited[TREES];
        for (int tree = 0; tree < TREES; tree++) {
            const branch *b = &f.branches[tree];
            awaited[tree] = segment_of(&f, b, sums, beat - b->depth);
            for (int i = 0; i < 2; i++)
                start(&f, (ct_slice){inboxes[tree][i], awaited[tree].count}, b->children[i], false);
            if (b->depth > 0)
                start(&f, segment_of(&f, b, sums, beat - b->depth + 1), b->parent, true);
        }
        end_beat(&f);
        for (int i = 0; i < TREES * 2; i++)
            if (f.branches[i / 2].children[i % 2] >= 0)
                ct_combine(task, inboxes[i / 2][i % 2], awaited[i / 2]);
    }
}

static void reduce(const ct_task *task)
{
    reduce_in(task, task->group.rank == 0 ? task->out : ct_scratch(task, task->count));
}

static void allreduce(const ct_task *task)
{
    reduce_in(task, task->out);
    bcast(task);
}

/* On each beat a member sends two segments. */
static ct_cost cost(const ct_shape *shape)
{
    double half = shape->bytes / 2;
    double segments = shape->segment_bytes > 0 ? fmax(1, ceil(half / shape->segment_bytes)) : 1;
    ct_round beat = {.messages = 2.0 * shape->layout.nodes,
                     .peers = 2,
                     .distance = shape->layout.ppn,
                     .stride = shape->layout.ppn,
                     .combines = shape->reduces,
                     .bytes = half / segments};
    ct_cost one = ct_cost_round(shape, beat);
    double depth = fmax(1, floor(log2(shape->ranks - 1)));
    ct_cost all =
        ct_cost_add(ct_cost_times(depth, one), ct_cost_times(segments, ct_cost_streamed(one)));
    return ct_cost_carrying(all, 2 * segments * (shape->ranks - 1), half / segments);
}

static ct_cost allreduce_cost(const ct_shape *shape)
{
    ct_shape down = *shape;
    down.reduces = false;
    return ct_cost_add(cost(shape), cost(&down));
}

/* With several ranks on a node, the trees would share its link. Compositions serve those. */
static bool has_a_link_each(const ct_shape *shape)
{
    return shape->layout.ppn == 1 && shape->ranks > 3;
}

#define DOUBLE_TREE(formula, run)                                                                \
    "colltune.double_tree", .cost = (formula), .schedule = (run), .parameters = CT_USES_SEGMENT, \
                            .needs = has_a_link_each, .reorders = true

const ct_algorithm ct_double_tree_bcast = {COLLTUNE_BCAST, DOUBLE_TREE(cost, bcast)};
const ct_algorithm ct_double_tree_reduce = {COLLTUNE_REDUCE, DOUBLE_TREE(cost, reduce)};
const ct_algorithm ct_double_tree_allreduce = {COLLTUNE_ALLREDUCE,
                                               DOUBLE_TREE(allreduce_cost, allreduce)};
