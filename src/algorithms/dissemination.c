/* The dissemination barrier: empty messages to the members 1, 2, 4 and so on ahead. */
#include "src/algorithms/algorithm.h"
#include "src/algorithms/formulas.h"

ct_cost ct_dissemination_barrier_cost(const ct_shape *shape)
{
    ct_cost cost = {0};
    for (int distance = 1; distance < shape->ranks; distance *= 2) {
        ct_round round = {.messages = shape->ranks, .distance = distance, .shifts = true};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}

static void barrier(const ct_task *task)
{
    ct_slice nothing = {NULL, 0};
    for (int distance = 1; distance < task->group.size; distance *= 2)
        ct_exchange(task, nothing, task->group.rank + distance, nothing,
                    task->group.rank - distance);
}

const ct_algorithm ct_dissemination_barrier = {
    COLLTUNE_BARRIER,
    "colltune.dissemination",
    .cost = ct_dissemination_barrier_cost,
    .schedule = barrier,
};
