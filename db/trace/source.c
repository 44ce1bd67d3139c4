/* A trace's reader, as a replay asks it. */
#include "db/trace/actions.h"

static void restart(void *reader)
{
    ct_trace_rewind(((ct_action_reader *)reader)->trace);
}

static colltune_status next(void *reader, int rank, ct_action *action, colltune_error *error)
{
    return ct_actions_next(reader, rank, action, error);
}

static colltune_status agree(void *reader, const ct_action *actions, ct_action *call,
                             colltune_error *error)
{
    return ct_actions_agree(reader, actions, call, error);
}

static const char *file(void *reader, int rank)
{
    return ct_trace_file(((ct_action_reader *)reader)->trace, rank);
}

ct_action_source ct_actions_as_source(ct_action_reader *reader)
{
    return (ct_action_source){reader, ct_trace_ranks(reader->trace), restart, next, agree, file};
}
