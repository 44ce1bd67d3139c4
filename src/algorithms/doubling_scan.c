/* Recursive-doubling scan, after Hillis and Steele: in the step at distance d, each member passes
 * its running result on by d, and puts what arrives to the left of its own. */
#include "src/algorithms/algorithm.h"

/* ceil(log2 P) shifts of the whole vector. The last d members have no one to send to. */
static ct_cost cost(const ct_shape *shape)
{
    ct_cost all = ct_copy_cost(shape);
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round step = {.messages = shape->ranks - distance,
                         .distance = distance,
                         .shifts = true,
                         .combines = true,
                         .bytes = shape->bytes};
        all = ct_cost_add(all, ct_cost_round(shape, step));
    }
    return all;
}

static void schedule(const ct_task *task)
{
    int rank = task->group.rank;
    ct_slice result = ct_whole(task, task->out);
    ct_slice arrived = ct_whole(task, rank > 0 ? ct_scratch(task, task->count) : NULL);
    const char *held = task->in;
    for (int distance = 1; distance < task->group.size; distance *= 2) {
        ct_request sent = rank + distance < task->group.size
                              ? ct_start_send(task, ct_whole(task, held), rank + distance)
                              : 0;
        ct_copy(task, held, result);
        held = result.at;
        if (rank >= distance)
            ct_receive(task, arrived, rank - distance);
        ct_wait(task, &sent, 1);
        if (rank >= distance)
            ct_combine(task, arrived.at, result);
    }
    ct_copy(task, held, result);
}

const ct_algorithm ct_doubling_scan = {
    COLLTUNE_SCAN,
    "colltune.recursive_doubling",
    .cost = cost,
    .schedule = schedule,
};
