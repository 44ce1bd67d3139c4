/* Rings: P-1 steps in which every member passes one part on to the next. */
#include "src/algorithms/parts.h"

#include <math.h>

static int behind(const ct_group *group, int steps)
{
    return group->rank - steps + (group->rank < steps ? group->size : 0);
}

/* The largest block takes part in every step, and sets its pace. */
ct_cost ct_ring_allgather_cost(const ct_shape *shape)
{
    ct_round pass = {
        .messages = shape->ranks, .shifts = true, .bytes = ct_shape_heaviest(shape, 1, 1)};
    return ct_cost_times(shape->ranks - 1, ct_cost_round(shape, pass));
}

void ct_ring_allgather_parts(const ct_task *task, char *buffer, const ct_cut *cut,
                             bool root_has_all)
{
    const ct_group *group = &task->group;
    for (int step = 0; step + 1 < group->size; step++) {
        int sent = behind(group, step);
        int received = behind(group, step + 1);
        ct_pass_on(task, ct_parts(task, buffer, cut, sent, sent + 1), group->rank + 1,
                   ct_parts(task, buffer, cut, received, received + 1), group->rank - 1,
                   root_has_all);
    }
}

static void allgather(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_copy(task, task->in,
            ct_parts(task, task->out, &cut, task->group.rank, task->group.rank + 1));
    ct_ring_allgather_parts(task, task->out, &cut, false);
}

CT_ALLGATHERS(ct_ring_allgather, "colltune.ring", .cost = ct_ring_allgather_cost,
              .schedule = allgather);

/* P-1 steps that pass one block on and combine it, once for each segment of the block. */
ct_cost ct_ring_reduce_scatter_cost(const ct_shape *shape)
{
    double block = shape->bytes / shape->ranks;
    double laps = shape->segment_bytes > 0 ? fmax(1, round(block / shape->segment_bytes)) : 1;
    ct_round pass = {
        .messages = shape->ranks, .shifts = true, .combines = true, .bytes = block / laps};
    return ct_cost_add(ct_cost_times(laps * (shape->ranks - 1), ct_cost_round(shape, pass)),
                       ct_copy_cost(shape));
}

/* The share of a run that goes round in one of several laps. */
static ct_slice share_of_lap(const ct_task *task, ct_slice run, int lap, int laps)
{
    if (laps == 1)
        return run;
    ct_cut cut = ct_cut_of(run.count, laps, NULL);
    return ct_parts(task, run.at, &cut, lap, lap + 1);
}

/* Each part of `in` goes round once and picks up every member's share, in any order. This member's
 * ends in `own`, which may lie in the input. */
static void reduce_parts(const ct_task *task, const ct_cut *cut, int segment_bytes, char *own)
{
    const ct_group *group = &task->group;
    int longest = ct_longest_part(cut);
    int64_t bytes = (int64_t)longest * task->element.size;
    int laps = segment_bytes > 0 ? (int)((bytes + segment_bytes / 2) / segment_bytes) : 1;
    laps = laps < 1 ? 1 : laps < longest ? laps : longest;
    bool in_place = task->in == task->out;
    int length = laps > 1 ? (longest - 1) / laps + 1 : longest;
    char *sums[2] = {group->size > 2 || in_place ? ct_scratch(task, length) : NULL,
                     group->size > 2 ? ct_scratch(task, length) : NULL};
    ct_slice whole = ct_parts(task, task->in, cut, group->rank, group->rank + 1);
    whole.at = own;
    for (int lap = 0; lap < laps; lap++) {
        int part = behind(group, 1);
        ct_slice carried =
            share_of_lap(task, ct_parts(task, task->in, cut, part, part + 1), lap, laps);
        ct_slice result = share_of_lap(task, whole, lap, laps);
        for (int step = 2; step <= group->size; step++) {
            part = behind(group, step);
            ct_slice share =
                share_of_lap(task, ct_parts(task, task->in, cut, part, part + 1), lap, laps);
            bool lands_home = step == group->size && !in_place;
            ct_slice sum = {lands_home ? result.at : sums[step % 2], share.count};
            ct_exchange(task, carried, group->rank + 1, sum, group->rank - 1);
            ct_combine(task, share.at, sum);
            carried = sum;
        }
        ct_copy(task, carried.at, result);
    }
}

/* In place, the result would overwrite input that a later lap still needs, so there is one lap. */
static void reduce_scatter(const ct_task *task)
{
    ct_cut cut = ct_even_cut(task);
    reduce_parts(task, &cut, 0, task->out);
}

CT_REDUCE_SCATTERS(ct_ring_reduce_scatter, "colltune.ring", .cost = ct_ring_reduce_scatter_cost,
                   .schedule = reduce_scatter, .reorders = true);

ct_cost ct_ring_allreduce_cost(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(ct_ring_reduce_scatter_cost(shape), ct_ring_allgather_cost(&blocks));
}

static void allreduce(const ct_task *task)
{
    ct_cut cut = ct_even_cut(task);
    reduce_parts(task, &cut, task->segment_bytes, ct_own_part(task, &cut));
    ct_ring_allgather_parts(task, task->out, &cut, false);
}

const ct_algorithm ct_ring_allreduce = {
    COLLTUNE_ALLREDUCE,
    "colltune.ring",
    .cost = ct_ring_allreduce_cost,
    .schedule = allreduce,
    .parameters = CT_USES_SEGMENT,
    .reorders = true,
};
