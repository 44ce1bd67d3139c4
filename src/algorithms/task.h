/* What a schedule works with: a sink, a group of ranks, and one rank's buffers. */
#ifndef CT_TASK_H
#define CT_TASK_H

#include "src/algorithms/sink.h"

#include <stdlib.h>
#include <string.h>

/* Some of the sink's ranks, numbered from 0. The root of a rooted collective is member 0. */
typedef struct {
    int size;
    int rank;
    const int *members; /* NULL if they are the sink's ranks in order */
    int shift;          /* member 0 is members[shift]... */
    int first;          /* ...unless this names another rank to stand in for it; else -1 */
} ct_group;

typedef struct ct_lane ct_lane;

/* `count` is that of the vector, or for the collectives with equal blocks that of one. A buffer of
 * all blocks is in the order of the sink's ranks, whichever of them is the root. */
typedef struct {
    ct_sink *sink;
    ct_group group;
    ct_element element;
    const char *in; /* for a call in place, where the input lies in `out` */
    char *out;
    int count;
    const int *starts; /* for reduce_scatter and allgatherv: where each rank's part starts */
    int segment_bytes;
    int branches;  /* a fan-out, a radix or a window */
    int root;      /* among the sink's ranks */
    ct_lane *lane; /* NULL if this call cannot use shared memory */
} ct_task;

enum { CT_MOST_BRANCHES = 32 };

static inline ct_slice ct_slice_of(const ct_task *task, const char *buffer, int from, int to)
{
    return (ct_slice){(char *)buffer + from * task->element.extent, to - from};
}

static inline ct_slice ct_whole(const ct_task *task, const char *buffer)
{
    return (ct_slice){(char *)buffer, task->count};
}

static inline bool ct_failed(const ct_task *task)
{
    return task->sink->error != 0;
}

/* A member's place in `members`, counted round the group. `member` is above -size and below
 * 2 x size. */
static inline int ct_member_place(const ct_group *group, int member)
{
    member += member < 0 ? group->size : member >= group->size ? -group->size : 0;
    return member + group->shift - (member + group->shift >= group->size ? group->size : 0);
}

/* The sink's rank of such a member. */
static inline int ct_peer(const ct_group *group, int member)
{
    int place = ct_member_place(group, member);
    if (place == group->shift && group->first >= 0)
        return group->first;
    return group->members ? group->members[place] : place;
}

/* `own` and `root` are places in `members`. */
static inline ct_group ct_group_of(int size, const int *members, int own, int root)
{
    return (ct_group){size, own - root + (own < root ? size : 0), members, root, .first = -1};
}

static inline void ct_send(const ct_task *t, ct_slice data, int to)
{
    t->sink->steps->send(t->sink, data.at, data.count, &t->element, ct_peer(&t->group, to));
}

static inline void ct_receive(const ct_task *t, ct_slice data, int from)
{
    t->sink->steps->receive(t->sink, data.at, data.count, &t->element, ct_peer(&t->group, from));
}

static inline ct_request ct_start(const ct_task *t, ct_slice data, int member, bool sends)
{
    ct_start_step *start = sends ? t->sink->steps->start_send : t->sink->steps->start_receive;
    return start(t->sink, data.at, data.count, &t->element, ct_peer(&t->group, member));
}

static inline ct_request ct_start_send(const ct_task *t, ct_slice data, int to)
{
    return ct_start(t, data, to, true);
}

static inline ct_request ct_start_receive(const ct_task *t, ct_slice data, int from)
{
    return ct_start(t, data, from, false);
}

static inline void ct_wait(const ct_task *t, const ct_request *requests, int count)
{
    for (int i = 0; i < count; i++)
        if (requests[i])
            t->sink->steps->wait(t->sink, requests[i]);
}

static inline void ct_exchange(const ct_task *t, ct_slice sent, int to, ct_slice received, int from)
{
    t->sink->steps->exchange(t->sink, sent, received, &t->element, ct_peer(&t->group, to),
                             ct_peer(&t->group, from));
}

/* into = left op into. */
static inline void ct_combine(const ct_task *t, const char *left, ct_slice into)
{
    if (into.count == 0 || ct_failed(t))
        return;
    if (t->element.kernel)
        t->element.kernel(left, into.at, into.at, into.count);
    else
        t->sink->steps->reduce(t->sink, left, into.at, into.count, &t->element);
}

/* Does nothing if both are the same place. */
static inline void ct_copy(const ct_task *t, const char *from, ct_slice to)
{
    if (from == to.at || to.count == 0 || ct_failed(t))
        return;
    if (t->element.dense)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): null scratch fails the task */
        memmove(to.at, from, (size_t)to.count * (size_t)t->element.size);
    else
        t->sink->steps->convert(t->sink, (ct_portion){(char *)from, to.count, &t->element},
                                (ct_portion){to.at, to.count, &t->element});
}

/* result = left op right, for an operation that commutes. The result may be either operand. */
static inline void ct_merge(const ct_task *t, const char *left, const char *right, ct_slice result)
{
    if (t->element.kernel && result.count > 0) {
        t->element.kernel(left, right, result.at, result.count);
    } else if (result.at == left) {
        ct_combine(t, right, result);
    } else {
        ct_copy(t, right, result);
        ct_combine(t, left, result);
    }
}

/* Room for `count` elements, as aligned as the caller's. An element's data need not start at its
 * address, and its extent may be negative. */
static inline char *ct_scratch(const ct_task *t, int count)
{
    const ct_element *e = &t->element;
    ptrdiff_t last = (count > 0 ? count - 1 : 0) * e->extent;
    ptrdiff_t lowest = e->true_lb + (last < 0 ? last : 0);
    ptrdiff_t slack = lowest & (CT_ALIGNMENT - 1);
    char *room = t->sink->steps->scratch(t->sink, (size_t)(slack + labs(last) + e->true_extent));
    return room ? room + (slack - lowest) : NULL;
}

/* NULL if the task has failed. */
static inline int *ct_scratch_ints(const ct_task *t, int count)
{
    return t->sink->steps->scratch(t->sink, (size_t)count * sizeof(int));
}

#endif
