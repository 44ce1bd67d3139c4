/* The algorithms for collectives that carry one vector. */
#include "src/selector/algorithms.h"
#include "src/selector/schedules.h"

static ct_cut even_cut(const ct_task *task)
{
    return ct_cut_of(task->count, task->group.size, task->starts);
}

static char *own_part(const ct_task *task, const ct_cut *cut)
{
    return ct_parts(task, task->out, cut, task->group.rank, task->group.rank + 1).at;
}

static void down_knomial(const ct_task *task, int radix)
{
    ct_family family;
    ct_knomial_family(&task->group, radix, &family);
    ct_flow_down(task, &family, radix - 1);
}

static void down_heap(const ct_task *task, int arity)
{
    ct_family family;
    ct_heap_family(&task->group, arity, &family);
    ct_flow_down(task, &family, arity);
}

static void bcast_binomial(const ct_task *task)
{
    down_knomial(task, 2);
}

static void bcast_knomial(const ct_task *task)
{
    down_knomial(task, task->branches);
}

static void bcast_pipeline(const ct_task *task)
{
    down_heap(task, 1);
}

static void bcast_binary_tree(const ct_task *task)
{
    down_heap(task, 2);
}

static void bcast_scatter_doubling(const ct_task *task)
{
    ct_cut cut = even_cut(task);
    ct_scatter_parts(task, own_part(task, &cut), &cut);
    ct_doubling_allgather_parts(task, task->out, &cut, true);
}

static void bcast_scatter_ring(const ct_task *task)
{
    ct_cut cut = even_cut(task);
    ct_scatter_parts(task, own_part(task, &cut), &cut);
    ct_ring_allgather_parts(task, task->out, &cut, true);
}

static void reduce_binomial(const ct_task *task)
{
    ct_family family;
    ct_knomial_family(&task->group, 2, &family);
    ct_flow_up(task, &family);
}

static void reduce_pipeline(const ct_task *task)
{
    ct_family family;
    ct_heap_family(&task->group, 1, &family);
    ct_flow_up(task, &family);
}

static void reduce_rabenseifner(const ct_task *task)
{
    ct_halving_then_collect(task, false);
}

static void allreduce_ring(const ct_task *task)
{
    ct_cut cut = even_cut(task);
    ct_ring_reduce_parts(task, &cut, own_part(task, &cut));
    ct_ring_allgather_parts(task, task->out, &cut, false);
}

static void allreduce_rabenseifner(const ct_task *task)
{
    ct_halving_then_collect(task, true);
}

static void reduce_scatter_halving(const ct_task *task)
{
    ct_cut cut = even_cut(task);
    ct_halving_reduce_parts(task, &cut, task->out);
}

/* In place, the result would overwrite input that a later lap still needs, so there is one lap. */
static void reduce_scatter_ring(const ct_task *task)
{
    ct_cut cut = even_cut(task);
    ct_task whole = *task;
    whole.segment_bytes = 0;
    ct_ring_reduce_parts(&whole, &cut, task->out);
}

static void barrier_dissemination(const ct_task *task)
{
    ct_run nothing = {NULL, 0};
    for (int distance = 1; distance < task->group.size; distance *= 2)
        ct_exchange(task, nothing, task->group.rank + distance, nothing,
                    task->group.rank - distance);
}

void ct_run_by_node(const ct_own_algorithm *algorithm, const ct_task *task, ct_group leaders)
{
    colltune_collective collective = algorithm->collective;
    bool leads = task->group.rank == 0;
    ct_task within = *task;
    ct_task between = *task;
    within.segment_bytes = 0;
    between.group = leaders;
    if (collective != COLLTUNE_BCAST && task->group.size > 1) {
        bool has_output = collective == COLLTUNE_ALLREDUCE || leaders.rank == 0;
        within.out = has_output || !leads ? task->out : ct_scratch(task, task->count);
        reduce_binomial(&within);
        between.in = within.out;
    }
    if (leads)
        algorithm->run(&between);
    if (collective != COLLTUNE_REDUCE)
        bcast_binomial(&within);
}

#define REORDERS .reorders = true
#define BY_NODE .reorders = true, .by_node = true

const ct_own_algorithm ct_vector_algorithms[] = {
    {COLLTUNE_ALLREDUCE, "colltune.recursive_doubling", .run = ct_doubling_reduce_all},
    {COLLTUNE_ALLREDUCE, "colltune.ring", allreduce_ring, REORDERS},
    {COLLTUNE_ALLREDUCE, "colltune.rabenseifner", allreduce_rabenseifner, REORDERS},
    {COLLTUNE_ALLREDUCE, "colltune.node_recursive_doubling", ct_doubling_reduce_all, BY_NODE},
    {COLLTUNE_ALLREDUCE, "colltune.node_ring", allreduce_ring, BY_NODE},
    {COLLTUNE_ALLREDUCE, "colltune.node_rabenseifner", allreduce_rabenseifner, BY_NODE},

    {COLLTUNE_BARRIER, "colltune.dissemination", .run = barrier_dissemination},

    {COLLTUNE_BCAST, "colltune.binomial", .run = bcast_binomial},
    {COLLTUNE_BCAST, "colltune.knomial", .run = bcast_knomial},
    {COLLTUNE_BCAST, "colltune.pipeline", .run = bcast_pipeline},
    {COLLTUNE_BCAST, "colltune.binary_tree", .run = bcast_binary_tree},
    {COLLTUNE_BCAST, "colltune.scatter_allgather", .run = bcast_scatter_doubling},
    {COLLTUNE_BCAST, "colltune.scatter_allgather_ring", .run = bcast_scatter_ring},
    {COLLTUNE_BCAST, "colltune.node_binomial", bcast_binomial, BY_NODE},
    {COLLTUNE_BCAST, "colltune.node_scatter_allgather", bcast_scatter_doubling, BY_NODE},

    {COLLTUNE_REDUCE, "colltune.binomial", reduce_binomial, REORDERS},
    {COLLTUNE_REDUCE, "colltune.pipeline", reduce_pipeline, REORDERS},
    {COLLTUNE_REDUCE, "colltune.rabenseifner", reduce_rabenseifner, REORDERS},
    {COLLTUNE_REDUCE, "colltune.node_pipeline", reduce_pipeline, BY_NODE},
    {COLLTUNE_REDUCE, "colltune.node_rabenseifner", reduce_rabenseifner, BY_NODE},

    {COLLTUNE_REDUCE_SCATTER, "colltune.recursive_halving", reduce_scatter_halving, REORDERS},
    {COLLTUNE_REDUCE_SCATTER, "colltune.ring", reduce_scatter_ring, REORDERS},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "colltune.recursive_halving", reduce_scatter_halving, REORDERS},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "colltune.ring", reduce_scatter_ring, REORDERS},
    {0},
};
