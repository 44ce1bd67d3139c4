/* The frames of the collectives with one block for each rank. Their blocks are put in the
 * placement's order, in which those of a node make one part. */
#include "src/algorithms/compositions/frames.h"

typedef struct {
    const ct_composed *c;
    ct_cut by_rank;
    ct_cut sorted;   /* the same blocks in the placement's order */
    ct_cut in_node;  /* this node's, from 0 */
    int node_origin; /* where those start among the sorted ones */
    int leader;
    bool leads;
} layout;

/* The starts of `count` blocks in the placement's order from `first`, if they differ in length. */
static ct_cut sorted_cut(const layout *l, int first, int count)
{
    const ct_cut *all = &l->by_rank;
    if (!all->starts)
        return (ct_cut){count * all->shortest, count, .shortest = all->shortest};
    int *starts = ct_scratch_ints(l->c->task, count);
    int length = 0;
    for (int i = 0; starts && i < count; i++) {
        int rank = l->c->placement->order[first + i];
        starts[i] = length;
        length += ct_cut_at(all, rank + 1) - ct_cut_at(all, rank);
    }
    return ct_cut_of(length, count, starts);
}

static layout layout_of(const ct_composed *c, bool splits_a_vector)
{
    const ct_placement *p = c->placement;
    const ct_domain *node = &p->domains[CT_NODE];
    c->task->group = ct_group_of(p->size, NULL, p->rank, 0);
    layout l = {c, splits_a_vector ? ct_even_cut(c->task) : ct_block_cut(c->task),
                .leader = ct_node_leader(p, c->task->root)};
    l.sorted = p->is_sorted ? l.by_rank : sorted_cut(&l, 0, p->size);
    l.in_node = sorted_cut(&l, node->begin, node->end - node->begin);
    l.node_origin = ct_cut_at(&l.sorted, node->begin);
    l.leads = l.leader == p->rank;
    return l;
}

/* The caller's buffer of all blocks, if that is in the placement's order. */
static char *sorted_buffer(const layout *l, const char *by_rank)
{
    return l->c->placement->is_sorted ? (char *)by_rank : ct_scratch(l->c->task, l->sorted.count);
}

static void reorder(const layout *l, const char *by_rank, const char *sorted, bool sorts)
{
    const ct_task *task = l->c->task;
    const ct_placement *p = l->c->placement;
    for (int i = 0; !p->is_sorted && i < p->size; i++) {
        ct_slice there = ct_parts(task, by_rank, &l->by_rank, p->order[i], p->order[i] + 1);
        ct_slice here = ct_parts(task, sorted, &l->sorted, i, i + 1);
        ct_copy(task, sorts ? there.at : here.at, sorts ? here : there);
    }
}

static char *own_node_in(const layout *l, const char *sorted)
{
    return ct_slice_of(l->c->task, sorted, l->node_origin, l->node_origin).at;
}

static void go_across(const layout *l, const char *in, char *out)
{
    const ct_placement *p = l->c->placement;
    ct_task task = *l->c->task;
    int *starts = l->leads ? ct_scratch_ints(&task, p->nodes) : NULL;
    if (!starts)
        return;
    for (int node = 0; node < p->nodes; node++)
        starts[node] = ct_cut_at(&l->sorted, ct_node_start(p, node));
    task.group = ct_placement_group(p, CT_NETWORK, task.root);
    task.in = in;
    task.out = out;
    task.count = l->sorted.count;
    task.starts = starts;
    l->c->algorithm->across->schedule(&task);
}

/* One message between a node's leader and each of its other ranks. */
static ct_cost node_parts_cost(const ct_levels *levels, double block_bytes)
{
    ct_shape node = levels->node;
    node.bytes = block_bytes;
    node.reduces = false;
    return ct_on_every_node(levels, ct_flat_tree_cost(&node));
}

static ct_cost gathering_cost(const ct_levels *levels)
{
    ct_shape leaders = levels->leaders;
    leaders.bytes *= levels->node.ranks;
    return ct_cost_add(node_parts_cost(levels, levels->whole->bytes),
                       levels->algorithm->across->cost(&leaders));
}

static void rooted(const ct_composed *c)
{
    const ct_task *task = c->task;
    bool scatters = c->algorithm->collective == COLLTUNE_SCATTER;
    bool is_root = c->placement->rank == task->root;
    layout l = layout_of(c, false);
    const char *by_rank = scatters ? task->in : task->out;
    char *all = is_root ? sorted_buffer(&l, by_rank) : NULL;
    char *of_node = is_root   ? own_node_in(&l, all)
                    : l.leads ? ct_scratch(task, l.in_node.count)
                              : NULL;
    if (scatters) {
        if (is_root)
            reorder(&l, by_rank, all, true);
        go_across(&l, all, of_node);
        ct_node_parts(c, task->out, of_node, &l.in_node, l.leader, true);
    } else {
        ct_node_parts(c, (char *)task->in, of_node, &l.in_node, l.leader, false);
        go_across(&l, of_node, all);
        if (is_root)
            reorder(&l, by_rank, all, false);
    }
}

const ct_frame ct_rooted_blocks_frame = {rooted, gathering_cost};

/* Without a root, each node's first rank leads. */
static layout unrooted_layout_of(const ct_composed *c, bool splits_a_vector)
{
    c->task->root = c->placement->order[0];
    return layout_of(c, splits_a_vector);
}

static ct_cost allgather_cost(const ct_levels *levels)
{
    return ct_cost_add(
        gathering_cost(levels),
        ct_node_stage_cost(levels, levels->whole->bytes * levels->whole->ranks, false));
}

static void allgather(const ct_composed *c)
{
    layout l = unrooted_layout_of(c, false);
    char *all = sorted_buffer(&l, c->task->out);
    ct_node_parts(c, (char *)c->task->in, own_node_in(&l, all), &l.in_node, l.leader, false);
    go_across(&l, own_node_in(&l, all), all);
    ct_node_bcast(c, (ct_slice){all, l.sorted.count}, l.leader);
    reorder(&l, c->task->out, all, false);
}

const ct_frame ct_allgather_frame = {allgather, allgather_cost};

static ct_cost reduce_scatter_cost(const ct_levels *levels)
{
    const ct_shape *shape = levels->whole;
    ct_cost inside = ct_cost_add(ct_node_stage_cost(levels, shape->bytes, true),
                                 node_parts_cost(levels, shape->bytes / shape->ranks));
    return ct_cost_add(inside, levels->algorithm->across->cost(&levels->leaders));
}

static void reduce_scatter(const ct_composed *c)
{
    const ct_task *task = c->task;
    layout l = unrooted_layout_of(c, true);
    ct_slice sums = {ct_scratch(task, task->count), task->count};
    char *of_node = l.leads ? ct_scratch(task, l.in_node.count) : NULL;
    ct_node_reduce(c, task->in, sums, l.leader);
    char *sorted = l.leads ? sorted_buffer(&l, sums.at) : NULL;
    if (l.leads)
        reorder(&l, sums.at, sorted, true);
    go_across(&l, sorted, of_node);
    ct_node_parts(c, task->out, of_node, &l.in_node, l.leader, true);
}

const ct_frame ct_reduce_scatter_frame = {reduce_scatter, reduce_scatter_cost};
