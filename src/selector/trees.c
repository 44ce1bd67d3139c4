#include "src/selector/schedules.h"

void ct_knomial_family(const ct_group *group, int radix, ct_family *family)
{
    int span = 1;
    while (span < group->size && (group->rank == 0 || group->rank % (span * radix) == 0))
        span *= radix;
    family->parent = group->rank == 0 ? 0 : group->rank - group->rank % (span * radix);
    family->child_count = 0;
    for (int distance = span / radix; distance > 0; distance /= radix)
        for (int digit = 1; digit < radix && group->rank + digit * distance < group->size; digit++)
            family->children[family->child_count++] = group->rank + digit * distance;
}

void ct_heap_family(const ct_group *group, int arity, ct_family *family)
{
    family->parent = (group->rank - 1) / arity;
    family->child_count = 0;
    for (int64_t child = (int64_t)arity * group->rank + 1;
         family->child_count < arity && child < group->size; child++)
        family->children[family->child_count++] = (int)child;
}

static int segment_length(const ct_task *task)
{
    if (task->segment_bytes == 0 || task->segment_bytes >= task->count * task->element.size)
        return task->count;
    return task->segment_bytes > task->element.size ? task->segment_bytes / task->element.size : 1;
}

static ct_run segment_at(const ct_task *task, const char *buffer, int from, int length)
{
    return ct_run_of(task, buffer, from, task->count - from > length ? from + length : task->count);
}

/* Sends that share a link delay each other, so only a burst of them goes at a time. */
static void send_in_bursts(const ct_task *task, const ct_family *family, ct_run run, int burst)
{
    for (int first = 0; first < family->child_count; first += burst) {
        MPI_Request requests[CT_MOST_CHILDREN];
        int last =
            first + burst < family->child_count ? first + burst - 1 : family->child_count - 1;
        for (int i = first; i < last; i++)
            requests[i - first] = ct_start_send(task, run, family->children[i]);
        ct_send(task, run, family->children[last]);
        ct_wait(task, requests, last - first);
    }
}

/* The next segment arrives while this one is passed on. */
static void stream_down(const ct_task *task, const ct_family *family, int length)
{
    for (int from = 0; from < task->count;) {
        ct_run run = segment_at(task, task->out, from, length);
        from += run.count;
        MPI_Request next = MPI_REQUEST_NULL;
        bool awaits = task->group.rank != 0 && from < task->count;
        if (awaits)
            next =
                ct_start_receive(task, segment_at(task, task->out, from, length), family->parent);
        send_in_bursts(task, family, run, CT_MOST_CHILDREN);
        ct_wait(task, &next, awaits);
    }
}

/* Broadcasts `out`. */
void ct_flow_down(const ct_task *task, const ct_family *family, int burst)
{
    ct_run first = {task->out, segment_length(task)};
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

static ct_run sum_of(const ascent *a, arrival at)
{
    if (!a->sums[0])
        return segment_at(a->task, a->task->out, at.from, a->length);
    int rest = a->task->count - at.from;
    return (ct_run){a->sums[at.number % 2], rest < a->length ? rest : a->length};
}

/* The first child's share lands in the sum itself, which saves copying the input there. */
static bool lands_in_sum(const ascent *a, arrival at)
{
    return at.turn == 0 && (a->sums[0] || a->task->in != a->task->out);
}

static ct_run landing(const ascent *a, arrival at)
{
    ct_run sum = sum_of(a, at);
    int index = at.number * a->family->child_count + at.turn;
    return lands_in_sum(a, at) ? sum : (ct_run){a->inboxes[index % 2], sum.count};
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
        ct_run sum = sum_of(a, now);
        bool completes = now.turn + 1 == a->family->child_count;
        arrival next = completes ? (arrival){now.from + sum.count, 0, now.number + 1}
                                 : (arrival){now.from, now.turn + 1, now.number};
        bool awaits = next.from < task->count;
        MPI_Request request =
            awaits ? ct_start_receive(task, landing(a, next), sender(a, next)) : MPI_REQUEST_NULL;
        ct_combine(task,
                   lands_in_sum(a, now) ? segment_at(task, task->in, now.from, a->length).at
                                        : landing(a, now).at,
                   sum);
        if (completes && task->group.rank != 0)
            ct_send(task, sum, a->family->parent);
        ct_wait(task, &request, awaits);
        now = next;
    }
}

/* Reduces `in` into the root's `out`, with the operands in any order. */
void ct_flow_up(const ct_task *task, const ct_family *family)
{
    ascent a = {task, family, segment_length(task), {NULL}, {NULL}};
    bool is_root = task->group.rank == 0;
    if (family->child_count == 0 && is_root) {
        ct_copy(task, task->in, (ct_run){task->out, task->count});
    } else if (family->child_count == 0) {
        for (int from = 0; from < task->count;
             from += segment_at(task, task->in, from, a.length).count)
            ct_send(task, segment_at(task, task->in, from, a.length), family->parent);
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

int ct_subtree_size(const ct_group *group)
{
    int rest = group->size - group->rank;
    int span = group->rank & -group->rank;
    return span == 0 || span > rest ? rest : span;
}

/* The parts of the subtree that starts `distance` members after this one. */
static ct_run subtree_parts(const ct_task *task, const char *own, const ct_cut *cut, int distance,
                            int size)
{
    int rank = task->group.rank;
    int origin = ct_cut_at(cut, rank);
    return ct_run_of(task, own, ct_cut_at(cut, rank + distance) - origin,
                     ct_cut_at(cut, rank + distance + size) - origin);
}

void ct_scatter_parts(const ct_task *task, char *own, const ct_cut *cut)
{
    int rank = task->group.rank;
    int size = ct_subtree_size(&task->group);
    if (rank != 0)
        ct_receive(task, subtree_parts(task, own, cut, 0, size), rank & (rank - 1));
    for (int distance = size > 1 ? ct_power_of_two_floor(size - 1) : 0; distance > 0; distance /= 2)
        ct_send(task, subtree_parts(task, own, cut, distance, distance), rank + distance);
}

void ct_gather_parts(const ct_task *task, char *own, const ct_cut *cut)
{
    int rank = task->group.rank;
    int size = ct_subtree_size(&task->group);
    for (int distance = 1; distance < size; distance *= 2)
        ct_receive(task, subtree_parts(task, own, cut, distance, distance), rank + distance);
    if (rank != 0)
        ct_send(task, subtree_parts(task, own, cut, 0, size), rank & (rank - 1));
}
