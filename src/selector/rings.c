#include "src/selector/schedules.h"

static int behind(const ct_group *group, int steps)
{
    return group->rank - steps + (group->rank < steps ? group->size : 0);
}

/* Each member starts with its own part in `buffer`, and ends with all. */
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

static int longest_part(const ct_cut *cut)
{
    if (!cut->starts)
        return cut->shortest + (cut->longer > 0);
    int longest = 0;
    for (int part = 0; part < cut->parts; part++)
        if (ct_cut_at(cut, part + 1) - ct_cut_at(cut, part) > longest)
            longest = ct_cut_at(cut, part + 1) - ct_cut_at(cut, part);
    return longest;
}

/* The slice of a run that goes round in one of several laps. */
static ct_run slice(const ct_task *task, ct_run run, int lap, int laps)
{
    if (laps == 1)
        return run;
    ct_cut cut = ct_cut_of(run.count, laps, NULL);
    return ct_parts(task, run.at, &cut, lap, lap + 1);
}

/* Each part of `in` goes round once and picks up every member's share, in any order. This member's
 * ends in `own`, which may lie in the input. */
void ct_ring_reduce_parts(const ct_task *task, const ct_cut *cut, char *own)
{
    const ct_group *group = &task->group;
    int longest = longest_part(cut);
    int64_t bytes = (int64_t)longest * task->element.size;
    int laps = task->segment_bytes > 0
                   ? (int)((bytes + task->segment_bytes / 2) / task->segment_bytes)
                   : 1;
    laps = laps < 1 ? 1 : laps < longest ? laps : longest;
    bool in_place = task->in == task->out;
    int length = laps > 1 ? (longest - 1) / laps + 1 : longest;
    char *sums[2] = {group->size > 2 || in_place ? ct_scratch(task, length) : NULL,
                     group->size > 2 ? ct_scratch(task, length) : NULL};
    ct_run whole = ct_parts(task, task->in, cut, group->rank, group->rank + 1);
    whole.at = own;
    for (int lap = 0; lap < laps; lap++) {
        int part = behind(group, 1);
        ct_run carried = slice(task, ct_parts(task, task->in, cut, part, part + 1), lap, laps);
        ct_run result = slice(task, whole, lap, laps);
        for (int step = 2; step <= group->size; step++) {
            part = behind(group, step);
            ct_run share = slice(task, ct_parts(task, task->in, cut, part, part + 1), lap, laps);
            bool lands_home = step == group->size && !in_place;
            ct_run sum = {lands_home ? result.at : sums[step % 2], share.count};
            ct_exchange(task, carried, group->rank + 1, sum, group->rank - 1);
            ct_combine(task, share.at, sum);
            carried = sum;
        }
        ct_copy(task, carried.at, result);
    }
}
