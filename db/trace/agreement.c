#include "db/trace/actions.h"

#include <math.h>

static bool has_own_sizes(colltune_collective collective)
{
    return collective == COLLTUNE_GATHERV || collective == COLLTUNE_SCATTERV ||
           collective == COLLTUNE_ALLTOALLV;
}

static bool agrees(const ct_action *action, const ct_action *sure)
{
    if (action->kind != sure->kind || action->collective != sure->collective ||
        action->returns_at_once != sure->returns_at_once || action->is_fence != sure->is_fence)
        return false;
    return action->unsure || (action->root == sure->root &&
                              (action->bytes == sure->bytes || has_own_sizes(sure->collective)));
}

static char *describe(const ct_trace *trace, const ct_action *actions, int rank)
{
    const ct_action *a = &actions[rank];
    if (a->kind == CT_DOES_END)
        return ct_format("rank %d has ended", rank);
    return ct_format("rank %d calls %s%s of %.0f bytes with root %d (%s:%zu)", rank,
                     a->returns_at_once ? "i" : "",
                     a->is_fence ? "win_fence" : ct_collectives[a->collective].name, a->bytes,
                     a->root, ct_trace_file(trace, rank), a->line);
}

static colltune_status disagree(const ct_trace *trace, const ct_action *actions, int one, int other,
                                colltune_error *error)
{
    char *first = describe(trace, actions, one);
    char *second = describe(trace, actions, other);
    ct_error_set(error,
                 "the ranks disagree about a collective: %s, but %s. " CT_ONLY_WORLD_COLLECTIVES,
                 first, second);
    free(first);
    free(second);
    return COLLTUNE_ERR_INPUT;
}

colltune_status ct_actions_agree(const ct_action_reader *reader, const ct_action *actions,
                                 ct_action *call, colltune_error *error)
{
    int ranks = ct_trace_ranks(reader->trace);
    int sure = 0;
    while (sure < ranks && actions[sure].unsure)
        sure++;
    bool all_unsure = sure == ranks;
    sure = all_unsure ? 0 : sure;
    *call = actions[sure];
    double sum = 0;
    double most = 0;
    for (int rank = 0; rank < ranks; rank++) {
        ct_action action = actions[rank];
        action.unsure &= !all_unsure;
        if (!agrees(&action, call))
            return disagree(reader->trace, actions, sure, rank, error);
        sum += action.bytes;
        most = fmax(most, action.bytes);
    }
    /* An alltoallv lasts as long as its busiest rank. */
    if (has_own_sizes(call->collective))
        call->bytes = call->collective == COLLTUNE_ALLTOALLV ? most : sum / ranks;
    call->bytes = ceil(call->bytes);
    return COLLTUNE_OK;
}
