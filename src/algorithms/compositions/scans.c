/* The frame of scan and exscan: a scan inside each node, an exscan of the nodes' totals between
 * their last ranks, and that prefix put to the left of each result. This keeps the order of the
 * operands only if each node has a run of ranks. Otherwise all ranks scan as one. */
#include "src/algorithms/compositions/frames.h"

extern const ct_algorithm ct_doubling_scan, ct_doubling_exscan;

static const ct_algorithm *flat_form(const ct_algorithm *composition)
{
    return composition->collective == COLLTUNE_SCAN ? &ct_doubling_scan : &ct_doubling_exscan;
}

/* The first node has no prefix to hand out. */
static ct_cost cost(const ct_levels *levels)
{
    ct_cost inside = ct_on_every_node(levels, flat_form(levels->algorithm)->cost(&levels->node));
    if (levels->leaders.ranks == 1)
        return inside;
    ct_levels later = *levels;
    later.leaders.ranks--;
    ct_cost prefix = ct_node_stage_cost(&later, levels->whole->bytes, false);
    prefix.terms[CT_REDUCED_BYTES] += levels->whole->bytes;
    return ct_cost_add(ct_cost_add(inside, prefix),
                       levels->algorithm->across->cost(&levels->leaders));
}

static void scan_totals(const ct_composed *c, const char *total, char *prefix)
{
    const ct_placement *p = c->placement;
    ct_task task = *c->task;
    int *lasts = ct_scratch_ints(&task, p->nodes);
    if (!lasts)
        return;
    for (int node = 0; node < p->nodes; node++)
        lasts[node] = ct_node_start(p, node + 1) - 1;
    task.group = ct_group_of(p->nodes, lasts, p->domains[CT_NETWORK].own_part, 0);
    task.in = total;
    task.out = prefix;
    c->algorithm->across->schedule(&task);
}

static void run(const ct_composed *c)
{
    const ct_placement *p = c->placement;
    ct_task *task = c->task;
    int first = p->is_blocked ? p->domains[CT_NODE].begin : 0;
    int last = (p->is_blocked ? p->domains[CT_NODE].end : p->size) - 1;
    bool inclusive = c->algorithm->collective == COLLTUNE_SCAN;
    bool has_result = inclusive || p->rank > first;
    int *members = p->is_blocked ? ct_scratch_ints(task, last + 1 - first) : NULL;
    for (int rank = first; members && rank <= last; rank++)
        members[rank - first] = rank;
    ct_slice result = ct_whole(task, task->out);
    ct_slice total =
        inclusive || p->rank < last ? result : ct_whole(task, ct_scratch(task, task->count));
    if (!inclusive && p->rank == last)
        ct_copy(task, task->in, total);
    task->group = ct_group_of(last + 1 - first, members, p->rank - first, 0);
    flat_form(c->algorithm)->schedule(task);
    if (!p->is_blocked)
        return;
    ct_slice prefix = ct_whole(task, ct_scratch(task, task->count));
    if (p->rank == last && !inclusive && has_result)
        ct_combine(task, result.at, total);
    if (p->rank == last)
        scan_totals(c, total.at, prefix.at);
    if (first == 0)
        return;
    ct_node_bcast(c, prefix, last);
    (has_result ? ct_combine : ct_copy)(task, prefix.at, result);
}

const ct_frame ct_scan_frame = {run, cost};
