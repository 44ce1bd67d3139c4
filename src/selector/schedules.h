/* The few schedules that colltune's own algorithms are made of. */
#ifndef CT_SCHEDULES_H
#define CT_SCHEDULES_H

#include "src/call.h"
#include "src/selector/wire.h"

enum { CT_MOST_BRANCHES = 32, CT_MOST_CHILDREN = 7 * CT_MOST_BRANCHES };

/* One member's links in a tree whose root is member 0. */
typedef struct {
    int parent;
    int child_count;
    int children[CT_MOST_CHILDREN]; /* the largest subtree first */
} ct_family;

/* trees.c */
void ct_knomial_family(const ct_group *group, int radix, ct_family *family);
void ct_heap_family(const ct_group *group, int arity, ct_family *family); /* 1 gives a chain */
void ct_flow_down(const ct_task *task, const ct_family *family, int burst);
void ct_flow_up(const ct_task *task, const ct_family *family);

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

/* The parts from `first` up to, but not including, `end`. */
static inline ct_run ct_parts(const ct_task *task, const char *buffer, const ct_cut *cut, int first,
                              int end)
{
    return ct_run_of(task, buffer, ct_cut_at(cut, first), ct_cut_at(cut, end));
}

/* How many members there are in this one's binomial subtree, itself included. */
int ct_subtree_size(const ct_group *group);

/* trees.c. `own` is where this member's part lies, with those of its subtree after it. */
void ct_scatter_parts(const ct_task *task, char *own, const ct_cut *cut);
void ct_gather_parts(const ct_task *task, char *own, const ct_cut *cut);

/* A step of an allgather. With `root_has_all`, nothing is written to the buffer of member 0, which
 * in a broadcast may be a constant. It still gets an empty message, or it would run ahead and
 * crowd the links with later steps. */
static inline void ct_pass_on(const ct_task *task, ct_run sent, int to, ct_run received, int from,
                              bool root_has_all)
{
    if (root_has_all && task->group.rank == 0)
        received.count = 0;
    if (root_has_all && (to == 0 || to == task->group.size))
        sent.count = 0;
    ct_exchange(task, sent, to, received, from);
}

/* rings.c */
void ct_ring_allgather_parts(const ct_task *task, char *buffer, const ct_cut *cut,
                             bool root_has_all);
void ct_ring_reduce_parts(const ct_task *task, const ct_cut *cut, char *own);

/* butterflies.c. These run on the largest power of two of members; the others fold into them. */
void ct_doubling_allgather_parts(const ct_task *task, char *buffer, const ct_cut *cut,
                                 bool root_has_all);
void ct_doubling_reduce_all(const ct_task *task);
void ct_halving_reduce_parts(const ct_task *task, const ct_cut *cut, char *own);
void ct_halving_then_collect(const ct_task *task, bool everywhere);

#endif
