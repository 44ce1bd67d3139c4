/* A scan along the chain of all members, through which segments follow each other. Each link then
 * carries the vector once, and all links work at the same time. */
#include "src/algorithms/tree.h"

static void along_the_chain(const ct_task *task, bool inclusive)
{
    int rank = task->group.rank;
    bool passes_on = rank + 1 < task->group.size;
    int length = ct_segment_length(task);
    char *inboxes[2] = {NULL, NULL};
    for (int i = 0; rank > 0 && i <= (length < task->count); i++)
        inboxes[i] = ct_scratch(task, length);
    char *spare = rank > 0 && !inclusive && passes_on ? ct_scratch(task, length) : NULL;
    if (rank > 0)
        ct_receive(task, (ct_slice){inboxes[0], length}, rank - 1);
    for (int from = 0, turn = 0; from < task->count; turn = !turn) {
        ct_slice own = ct_segment_at(task, task->in, from, length);
        ct_slice result =
            inclusive || rank > 0 ? ct_segment_at(task, task->out, from, length) : own;
        from += own.count;
        ct_slice next = {inboxes[!turn], task->count - from < length ? task->count - from : length};
        ct_request arrival =
            rank > 0 && next.count > 0 ? ct_start_receive(task, next, rank - 1) : 0;
        ct_slice sum = spare ? (ct_slice){spare, own.count} : result;
        if (inclusive || spare)
            ct_copy(task, own.at, sum);
        if (rank > 0 && (inclusive || spare))
            ct_combine(task, inboxes[turn], sum);
        if (passes_on)
            ct_send(task, sum, rank + 1);
        if (rank > 0 && !inclusive)
            ct_copy(task, inboxes[turn], result);
        ct_wait(task, &arrival, 1);
    }
}

static void scan(const ct_task *task)
{
    along_the_chain(task, true);
}

const ct_algorithm ct_pipeline_scan = {
    COLLTUNE_SCAN,    "colltune.pipeline",           .cost = ct_pipeline_cost,
    .schedule = scan, .parameters = CT_USES_SEGMENT,
};

static void exscan(const ct_task *task)
{
    along_the_chain(task, false);
}

const ct_algorithm ct_pipeline_exscan = {
    COLLTUNE_EXSCAN,    "colltune.pipeline",           .cost = ct_pipeline_cost,
    .schedule = exscan, .parameters = CT_USES_SEGMENT,
};
