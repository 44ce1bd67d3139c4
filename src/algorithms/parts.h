/* Buffers that have a part for each member, and the schedules that others are built from. */
#ifndef CT_PARTS_H
#define CT_PARTS_H

#include "src/algorithms/algorithm.h"
#include "src/algorithms/formulas.h"

/* A vector cut into one part for each member: at `starts` if there are any, else evenly. */
typedef struct {
    int count;
    int parts;
    const int *starts;
    int shortest;
    int longer; /* how many parts, from the first, have one more element */
} ct_cut;

static inline ct_cut ct_cut_of(int count, int parts, const int *starts)
{
    return (ct_cut){count, parts, starts, count / parts, count % parts};
}

static inline int ct_cut_at(const ct_cut *cut, int part)
{
    if (part >= cut->parts)
        return cut->count;
    return cut->starts ? cut->starts[part]
                       : part * cut->shortest + (part < cut->longer ? part : cut->longer);
}

static inline int ct_longest_part(const ct_cut *cut)
{
    if (!cut->starts)
        return cut->shortest + (cut->longer > 0);
    int longest = 0;
    for (int part = 0; part < cut->parts; part++)
        if (ct_cut_at(cut, part + 1) - ct_cut_at(cut, part) > longest)
            longest = ct_cut_at(cut, part + 1) - ct_cut_at(cut, part);
    return longest;
}

/* The parts from `first` up to, but not including, `end`. */
static inline ct_slice ct_parts(const ct_task *task, const char *buffer, const ct_cut *cut,
                                int first, int end)
{
    return ct_slice_of(task, buffer, ct_cut_at(cut, first), ct_cut_at(cut, end));
}

static inline ct_cut ct_even_cut(const ct_task *task)
{
    return ct_cut_of(task->count, task->group.size, task->starts);
}

static inline char *ct_own_part(const ct_task *task, const ct_cut *cut)
{
    return ct_parts(task, task->out, cut, task->group.rank, task->group.rank + 1).at;
}

static inline ct_slice ct_blocks_at(const ct_task *task, const char *buffer, int first, int count)
{
    return ct_slice_of(task, buffer, first * task->count, (first + count) * task->count);
}

/* The block that belongs to a member, counted round the group. Blocks lie in the order of places.
 */
static inline ct_slice ct_block_of(const ct_task *task, const char *buffer, int member)
{
    return ct_blocks_at(task, buffer, ct_member_place(&task->group, member), 1);
}

static inline ct_cut ct_block_cut(const ct_task *task)
{
    if (task->starts)
        return ct_even_cut(task);
    return (ct_cut){task->count * task->group.size, task->group.size, .shortest = task->count};
}

/* How many members there are in this one's binomial subtree, itself included. */
static inline int ct_subtree_size(const ct_group *group)
{
    int rest = group->size - group->rank;
    int span = group->rank & -group->rank;
    return span == 0 || span > rest ? rest : span;
}

/* A step of an allgather. With `root_has_all`, nothing is written to the buffer of member 0, which
 * in a broadcast may be a constant. It still gets an empty message, or it would run ahead and
 * crowd the links with later steps. */
static inline void ct_pass_on(const ct_task *task, ct_slice sent, int to, ct_slice received,
                              int from, bool root_has_all)
{
    if (root_has_all && task->group.rank == 0)
        received.count = 0;
    if (root_has_all && (to == 0 || to == task->group.size))
        sent.count = 0;
    ct_exchange(task, sent, to, received, from);
}

/* Runs a reduce-scatter that writes its output while it still reads its input. In place, the output
 * goes to scratch memory first. */
static inline void ct_reduce_scatter_aside(const ct_task *task,
                                           void (*reduce_parts)(const ct_task *, const ct_cut *))
{
    ct_cut cut = ct_even_cut(task);
    if (task->in != task->out) {
        reduce_parts(task, &cut);
        return;
    }
    int part = ct_peer(&task->group, task->group.rank);
    ct_slice own = {task->out, ct_cut_at(&cut, part + 1) - ct_cut_at(&cut, part)};
    ct_task aside = *task;
    aside.out = ct_scratch(task, own.count);
    if (!ct_failed(task))
        reduce_parts(&aside, &cut);
    ct_copy(task, aside.out, own);
}

/* Moves each member's `own` part to or from its place in `all` on member 0, in one message. */
void ct_linear_parts(const ct_task *task, char *own, char *all, const ct_cut *cut, bool scatters);

/* `own` is where this member's part lies, with those of its binomial subtree after it. */
void ct_binomial_scatter_parts(const ct_task *task, char *own, const ct_cut *cut);

/* Each member starts with its own part in `buffer`, and ends with all. */
void ct_ring_allgather_parts(const ct_task *task, char *buffer, const ct_cut *cut,
                             bool root_has_all);
void ct_doubling_allgather_parts(const ct_task *task, char *buffer, const ct_cut *cut,
                                 bool root_has_all);

#endif
