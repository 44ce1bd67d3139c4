/* Alltoalls in which every block goes straight to its goal. */
#include "src/algorithms/parts.h"

#include <math.h>

static ct_request start_swap(const ct_task *task, int distance, bool sends)
{
    int peer = task->group.rank + (sends ? distance : -distance);
    return ct_start(task, ct_block_of(task, sends ? task->in : task->out, peer), peer, sends);
}

/* Swaps blocks with the members at growing distances. `window` receives and as many sends are under
 * way at a time, and each that ends makes room for the next of its kind. */
static void in_windows(const ct_task *task, int window)
{
    int rank = task->group.rank;
    int others = task->group.size - 1;
    window = window < others ? window : others;
    ct_request requests[2 * CT_WIDEST_WINDOW]; /* the receives, then the sends */
    int started[2] = {0, 0};
    for (int i = 0; i < 2 * window; i++)
        requests[i] = start_swap(task, ++started[i >= window], i >= window);
    while ((started[0] < others || started[1] < others) && !ct_failed(task)) {
        int i = task->sink->steps->wait_for_any(task->sink, requests, 2 * window);
        if (!ct_failed(task) && started[i >= window] < others)
            requests[i] = start_swap(task, ++started[i >= window], i >= window);
    }
    ct_copy(task, ct_block_of(task, task->in, rank).at, ct_block_of(task, task->out, rank));
    ct_wait(task, requests, 2 * window);
}

/* With uneven blocks, each rank sends its own size to every other. */
ct_cost ct_flat_alltoall_cost(const ct_shape *shape)
{
    return ct_cost_round(shape, (ct_round){.messages = shape->ranks * (shape->ranks - 1.0),
                                           .peers = shape->ranks - 1,
                                           .bytes = ct_shape_heaviest(shape, 1, 1)});
}

static void linear(const ct_task *task)
{
    in_windows(task, CT_WIDEST_WINDOW);
}

const ct_algorithm ct_linear_alltoall = {
    COLLTUNE_ALLTOALL,
    "colltune.linear",
    .cost = ct_flat_alltoall_cost,
    .schedule = linear,
};

/* The same messages, each waited for before the next. */
ct_cost ct_pairwise_alltoall_cost(const ct_shape *shape)
{
    ct_cost cost = ct_flat_alltoall_cost(shape);
    cost.terms[CT_HOPS] = shape->ranks - shape->layout.ppn;
    cost.terms[CT_SWITCH_LEVELS] *= cost.terms[CT_HOPS];
    cost.terms[CT_LOCAL_HOPS] = shape->layout.ppn - 1;
    cost.terms[CT_MESSAGES] = 0;
    return cost;
}

static void pairwise(const ct_task *task)
{
    int rank = task->group.rank;
    for (int step = 1; step < task->group.size; step++)
        ct_exchange(task, ct_block_of(task, task->in, rank + step), rank + step,
                    ct_block_of(task, task->out, rank - step), rank - step);
    ct_copy(task, ct_block_of(task, task->in, rank).at, ct_block_of(task, task->out, rank));
}

const ct_algorithm ct_pairwise_alltoall = {
    COLLTUNE_ALLTOALL,
    "colltune.pairwise",
    .cost = ct_pairwise_alltoall_cost,
    .schedule = pairwise,
};

/* The same again, with one wait for each window of them. */
static ct_cost windowed_cost(const ct_shape *shape)
{
    double waiting = ceil((shape->ranks - 1.0) / shape->fanout) / (shape->ranks - 1);
    ct_cost pairwise = ct_pairwise_alltoall_cost(shape);
    return ct_cost_add(ct_cost_times(waiting, pairwise),
                       ct_cost_times(1 - waiting, ct_cost_streamed(pairwise)));
}

static void windowed(const ct_task *task)
{
    in_windows(task, task->branches);
}

const ct_algorithm ct_windowed_alltoall = {
    COLLTUNE_ALLTOALL,    "colltune.windowed",          .cost = windowed_cost,
    .schedule = windowed, .parameters = CT_USES_FANOUT,
};
