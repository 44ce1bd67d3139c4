#include "src/algorithms/compositions/frames.h"
#include "src/algorithms/shared/steps.h"

extern const ct_algorithm ct_binomial_reduce, ct_binomial_bcast;

const ct_stage ct_binomial_stages[] = {{&ct_binomial_reduce, &ct_binomial_bcast},
                                       {&ct_binomial_reduce, &ct_binomial_bcast},
                                       {&ct_binomial_reduce, &ct_binomial_bcast}};

static const ct_frame *const FRAMES[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_ALLGATHER] = &ct_allgather_frame,
    [COLLTUNE_ALLGATHERV] = &ct_allgather_frame,
    [COLLTUNE_ALLREDUCE] = &ct_vector_frame,
    [COLLTUNE_ALLTOALL] = &ct_alltoall_frame,
    [COLLTUNE_ALLTOALLV] = &ct_alltoallv_frame,
    [COLLTUNE_BARRIER] = &ct_barrier_frame,
    [COLLTUNE_BCAST] = &ct_vector_frame,
    [COLLTUNE_EXSCAN] = &ct_scan_frame,
    [COLLTUNE_GATHER] = &ct_rooted_blocks_frame,
    [COLLTUNE_REDUCE] = &ct_vector_frame,
    [COLLTUNE_REDUCE_SCATTER] = &ct_reduce_scatter_frame,
    [COLLTUNE_REDUCE_SCATTER_BLOCK] = &ct_reduce_scatter_frame,
    [COLLTUNE_SCAN] = &ct_scan_frame,
    [COLLTUNE_SCATTER] = &ct_rooted_blocks_frame,
};

bool ct_needs_leaders(const ct_shape *shape)
{
    return ct_needs_two_levels(shape) && shape->fanout <= shape->layout.ppn;
}

/* A layout does not tell of sockets and caches, so a node counts as one level. */
static ct_cost cost_of(const ct_algorithm *composition, const ct_shape *shape)
{
    ct_levels levels = {composition, shape, *shape, *shape};
    levels.node.layout.nodes = levels.leaders.layout.ppn = 1;
    levels.node.ranks = shape->layout.ppn;
    levels.node.segment_bytes = 0;
    levels.leaders.ranks = shape->layout.nodes;
    levels.node.blocks = levels.leaders.blocks = NULL;
    return FRAMES[composition->collective]->cost(&levels);
}

static void run(const ct_algorithm *composition, ct_task *task, const ct_placement *placement)
{
    FRAMES[composition->collective]->run(&(ct_composed){composition, placement, task});
}

const ct_composer ct_by_levels = {run, cost_of};

ct_cost ct_on_every_node(const ct_levels *levels, ct_cost cost)
{
    ct_cost all = ct_cost_times(levels->leaders.ranks, cost);
    memcpy(all.terms, cost.terms, sizeof all.terms);
    return all;
}

ct_cost ct_node_stage_cost(const ct_levels *levels, double bytes, bool up)
{
    const ct_stage *stage = &levels->algorithm->inside[CT_NODE];
    ct_shape node = levels->node;
    node.bytes = bytes;
    node.reduces = up;
    return ct_on_every_node(levels, (up ? stage->up : stage->down)->cost(&node));
}

static ct_task inside(const ct_composed *c, const char *in, ct_slice out, int leader)
{
    const ct_task *task = c->task;
    return (ct_task){task->sink,         .element = task->element, .in = in,          .out = out.at,
                     .count = out.count, .root = leader,           .lane = task->lane};
}

/* The number of levels, from the innermost, in whose groups this rank is. */
static ct_level levels_reached(const ct_placement *p, int leader)
{
    ct_level level = 0;
    while (level + 1 < CT_NETWORK && ct_placement_group(p, level, leader).rank == 0)
        level++;
    return level + 1;
}

void ct_node_reduce(const ct_composed *c, const char *in, ct_slice sum, int leader)
{
    ct_task task = inside(c, in, sum, leader);
    if (task.lane) {
        if (!ct_failed(&task))
            ct_shared_reduce(&task, CT_USUAL_FANOUT);
        return;
    }
    for (ct_level level = 0, end = levels_reached(c->placement, leader); level < end; level++) {
        task.group = ct_placement_group(c->placement, level, leader);
        if (task.group.size == 1)
            continue;
        c->algorithm->inside[level].up->schedule(&task);
        task.in = task.out;
    }
    if (c->placement->rank == leader)
        ct_copy(&task, task.in, sum);
}

void ct_node_bcast(const ct_composed *c, ct_slice data, int leader)
{
    ct_task task = inside(c, data.at, data, leader);
    if (task.lane) {
        if (!ct_failed(&task))
            ct_shared_bcast(&task, CT_USUAL_FANOUT);
        return;
    }
    for (ct_level level = levels_reached(c->placement, leader); level-- > 0;) {
        task.group = ct_placement_group(c->placement, level, leader);
        if (task.group.size > 1)
            c->algorithm->inside[level].down->schedule(&task);
    }
}

void ct_node_parts(const ct_composed *c, char *own, char *all, const ct_cut *cut, int leader,
                   bool scatters)
{
    const ct_placement *p = c->placement;
    int begin = p->domains[CT_NODE].begin;
    int member = p->position[p->rank] - begin;
    int head = p->position[leader] - begin;
    ct_task task = inside(c, all, (ct_slice){own, 0}, leader);
    task.group = task.lane ? ct_group_of(cut->parts, NULL, member, 0)
                           : ct_group_of(cut->parts, p->order + begin, member, head);
    if (ct_failed(&task))
        return;
    if (!task.lane)
        ct_linear_parts(&task, own, all, cut, scatters);
    else if (scatters)
        ct_shared_deal(&task, cut, head);
    else
        ct_shared_collect(&task, own, all, cut, head);
}
