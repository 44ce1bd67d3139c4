#include "db/trace/workload.h"

#include "db/trace/actions.h"

enum { LEAST_UNSETTLED = 1024 };

colltune_layout ct_trace_layout(int ranks, int ppn)
{
    int nodes = (ranks + ppn - 1) / ppn;
    return (colltune_layout){nodes, (ranks + nodes - 1) / nodes};
}

static colltune_status count_calls(ct_action_reader *reader, ct_action *actions, int ppn,
                                   ct_workload *workload, colltune_error *error)
{
    int ranks = ct_trace_ranks(reader->trace);
    for (size_t settled = 0;;) {
        for (int rank = 0; rank < ranks; rank++) {
            do
                CT_TRY(ct_actions_next(reader, rank, &actions[rank], error));
            while (actions[rank].kind != CT_DOES_COLLECTIVE && actions[rank].kind != CT_DOES_END);
        }
        ct_action agreed;
        CT_TRY(ct_actions_agree(reader, actions, &agreed, error));
        if (agreed.kind == CT_DOES_END)
            return COLLTUNE_OK;
        colltune_call call = {agreed.collective, ct_trace_layout(ranks, ppn),
                              (uint64_t)agreed.bytes};
        if (ranks > 1 && ct_action_is_tunable(&agreed))
            CT_APPEND(workload->entries, (ct_workload_entry){call, .count = 1});
        if (workload->entries.count > 2 * settled + LEAST_UNSETTLED) {
            ct_workload_settle(workload);
            settled = workload->entries.count;
        }
    }
}

colltune_status ct_trace_read_workload(const char *path, int ppn, ct_workload *workload,
                                       colltune_error *error)
{
    *workload = (ct_workload){0};
    ct_action_reader reader;
    colltune_status status = ct_actions_open(path, 0, &reader, error);
    if (status == COLLTUNE_OK) {
        ct_action *actions = ct_allocate((size_t)ct_trace_ranks(reader.trace), sizeof *actions);
        status = count_calls(&reader, actions, ppn, workload, error);
        free(actions);
    }
    ct_actions_close(&reader);
    ct_workload_settle(workload);
    return status;
}
