#include "src/algorithms/tree.h"

#include <math.h>

/* Every rank but the root handles each segment once. */
ct_cost ct_pipelined_cost(const ct_shape *shape, ct_tree_formula segment_cost, double bytes)
{
    double segments = shape->segment_bytes > 0 ? fmax(1, ceil(bytes / shape->segment_bytes)) : 1;
    ct_tree_cost one = segment_cost(shape, bytes / segments);
    ct_cost all = ct_cost_add(one.fill, ct_cost_times(segments - 1, ct_cost_streamed(one.stage)));
    return ct_cost_carrying(all, (shape->ranks - 1) * segments, bytes / segments);
}

ct_tree_cost ct_tree_with_level(ct_tree_cost so_far, ct_cost level)
{
    double load = level.terms[CT_LINK_BYTES] + level.terms[CT_SHARED_BYTES];
    double most = so_far.stage.terms[CT_LINK_BYTES] + so_far.stage.terms[CT_SHARED_BYTES];
    bool busier = load > most || so_far.stage.sent_messages == 0;
    return (ct_tree_cost){ct_cost_add(so_far.fill, level), busier ? level : so_far.stage};
}

/* The busiest node is the senders' or, if they fill it only in part, the next. */
int ct_leaving_a_node(const ct_shape *shape, ct_round level, int first)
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

ct_cost ct_tree_level(const ct_shape *shape, ct_round level, int radix)
{
    /* The deepest rank is the first with a digit in every level. Without it, one wait is saved. */
    double deepest = ((double)level.distance * radix - 1) / (radix - 1);
    ct_cost cost = ct_cost_round(shape, level);
    return deepest < shape->ranks ? cost : ct_cost_streamed(cost);
}

int ct_segment_length(const ct_task *task)
{
    if (task->segment_bytes == 0 || task->segment_bytes >= task->count * task->element.size)
        return task->count;
    return task->segment_bytes > task->element.size ? task->segment_bytes / task->element.size : 1;
}

ct_slice ct_segment_at(const ct_task *task, const char *buffer, int from, int length)
{
    return ct_slice_of(task, buffer, from,
                       task->count - from > length ? from + length : task->count);
}

/* Sends that share a link delay each other, so only a burst of them goes at a time. */
static void send_in_bursts(const ct_task *task, const ct_family *family, ct_slice run, int burst)
{
    for (int first = 0; first < family->child_count; first += burst) {
        ct_request requests[CT_MOST_CHILDREN];
        int started = 0;
        for (; started + 1 < burst && first + started + 1 < family->child_count; started++)
            requests[started] = ct_start_send(task, run, family->children[first + started]);
        ct_send(task, run, family->children[first + started]);
        ct_wait(task, requests, started);
    }
}

/* The next segment arrives while this one is passed on. */
static void stream_down(const ct_task *task, const ct_family *family, int length)
{
    for (int from = 0; from < task->count;) {
        ct_slice run = ct_segment_at(task, task->out, from, length);
        from += run.count;
        ct_request next = 0;
        bool awaits = task->group.rank != 0 && from < task->count;
        if (awaits)
            next = ct_start_receive(task, ct_segment_at(task, task->out, from, length),
                                    family->parent);
        send_in_bursts(task, family, run, CT_MOST_CHILDREN);
        ct_wait(task, &next, awaits);
    }
}

void ct_flow_down(const ct_task *task, const ct_family *family, int burst)
{
    ct_slice first = {task->out, ct_segment_length(task)};
    if (task->group.rank != 0)
        ct_receive(task, first, family->parent);
    if (first.count < task->count)
        stream_down(task, family, first.count);
    else if (family->child_count == 1)
        ct_send(task, first, family->children[0]);
    else if (family->child_count > 1)
        send_in_bursts(task, family, first, burst);
}

/* One child's share of one segment. Children come smallest subtree first, as they are ready. */
typedef struct {
    int from;
    int turn;
    int number; /* of the segment */
} arrival;

typedef struct {
    const ct_task *task;
    const ct_family *family;
    int length;
    char *sums[2];    /* where a member without an output adds up, for segments in turn */
    char *inboxes[2]; /* for arrivals in turn */
} ascent;

static ct_slice sum_of(const ascent *a, arrival at)
{
    if (!a->sums[0])
        return ct_segment_at(a->task, a->task->out, at.from, a->length);
    int rest = a->task->count - at.from;
    return (ct_slice){a->sums[at.number % 2], rest < a->length ? rest : a->length};
}

/* The first child's share lands in the sum itself, which saves copying the input there. */
static bool lands_in_sum(const ascent *a, arrival at)
{
    return at.turn == 0 && (a->sums[0] || a->task->in != a->task->out);
}

static ct_slice landing(const ascent *a, arrival at)
{
    ct_slice sum = sum_of(a, at);
    int index = at.number * a->family->child_count + at.turn;
    return lands_in_sum(a, at) ? sum : (ct_slice){a->inboxes[index % 2], sum.count};
}

static int sender(const ascent *a, arrival at)
{
    return a->family->children[a->family->child_count - 1 - at.turn];
}

static void add_up(const ascent *a)
{
    const ct_task *task = a->task;
    arrival now = {0};
    ct_receive(task, landing(a, now), sender(a, now));
    while (now.from < task->count) {
        ct_slice sum = sum_of(a, now);
        bool completes = now.turn + 1 == a->family->child_count;
        arrival next = completes ? (arrival){now.from + sum.count, 0, now.number + 1}
                                 : (arrival){now.from, now.turn + 1, now.number};
        bool awaits = next.from < task->count;
        ct_request request = awaits ? ct_start_receive(task, landing(a, next), sender(a, next)) : 0;
        ct_combine(task,
                   lands_in_sum(a, now) ? ct_segment_at(task, task->in, now.from, a->length).at
                                        : landing(a, now).at,
                   sum);
        if (completes && task->group.rank != 0)
            ct_send(task, sum, a->family->parent);
        ct_wait(task, &request, awaits);
        now = next;
    }
}

void ct_flow_up(const ct_task *task, const ct_family *family)
{
    ascent a = {task, family, ct_segment_length(task), {NULL}, {NULL}};
    bool is_root = task->group.rank == 0;
    if (family->child_count == 0 && is_root) {
        ct_copy(task, task->in, ct_whole(task, task->out));
    } else if (family->child_count == 0) {
        for (int from = 0; from < task->count;
             from += ct_segment_at(task, task->in, from, a.length).count)
            ct_send(task, ct_segment_at(task, task->in, from, a.length), family->parent);
    } else {
        bool segmented = a.length < task->count;
        bool needs_inbox = family->child_count > 1 || (is_root && task->in == task->out);
        for (int i = 0; i < 2; i++) {
            a.sums[i] = !is_root && (i == 0 || segmented) ? ct_scratch(task, a.length) : NULL;
            a.inboxes[i] = needs_inbox ? ct_scratch(task, a.length) : NULL;
        }
        add_up(&a);
    }
}
