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

/* Among the members from `first` on, whose operands are `held`. */
static void scan_from(const ct_task *task, int first, const char *held)
{
    int rank = task->group.rank;
    ct_slice result = ct_whole(task, task->out);
    ct_slice arrived = ct_whole(task, rank > first ? ct_scratch(task, task->count) : NULL);
    for (int distance = 1; first + distance < task->group.size; distance *= 2) {
        ct_request sent = rank + distance < task->group.size
                              ? ct_start_send(task, ct_whole(task, held), rank + distance)
                              : 0;
        ct_copy(task, held, result);
        held = result.at;
        if (rank >= first + distance)
            ct_receive(task, arrived, rank - distance);
        ct_wait(task, &sent, 1);
        if (rank >= first + distance)
            ct_combine(task, arrived.at, result);
    }
    ct_copy(task, held, result);
}

static void scan(const ct_task *task)
{
    scan_from(task, 0, task->in);
}

const ct_algorithm ct_doubling_scan = {
    COLLTUNE_SCAN,
    "colltune.recursive_doubling",
    .cost = cost,
    .schedule = scan,
};

/* One shift, and then a scan without the first member. */
static ct_cost exscan_cost(const ct_shape *shape)
{
    ct_shape rest = *shape;
    rest.ranks--;
    ct_round shift = {.messages = rest.ranks, .shifts = true, .bytes = shape->bytes};
    return ct_cost_add(ct_cost_round(shape, shift), cost(&rest));
}

static void exscan(const ct_task *task)
{
    int rank = task->group.rank;
    ct_request sent =
        rank + 1 < task->group.size ? ct_start_send(task, ct_whole(task, task->in), rank + 1) : 0;
    char *shifted = rank > 0 && task->in == task->out ? ct_scratch(task, task->count) : task->out;
    if (rank > 0)
        ct_receive(task, ct_whole(task, shifted), rank - 1);
    ct_wait(task, &sent, 1);
    if (rank > 0)
        scan_from(task, 1, shifted);
}

const ct_algorithm ct_doubling_exscan = {
    COLLTUNE_EXSCAN,
    "colltune.recursive_doubling",
    .cost = exscan_cost,
    .schedule = exscan,
};
