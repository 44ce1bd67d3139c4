#include "db/trace/source.h"

#include <string.h>

static void restart(void *context)
{
    ct_trace_source *source = context;
    ct_trace_rewind(source->reader.trace);
    memset(source->amended, 0, (size_t)source->actions.ranks * sizeof *source->amended);
}

static colltune_status next(void *context, int rank, ct_action *action, colltune_error *error)
{
    ct_trace_source *source = context;
    CT_TRY(ct_actions_next(&source->reader, rank, action, error));
    const ct_amendments *amendments = &source->lookaheads[rank].amendments;
    size_t *done = &source->amended[rank];
    if (*done < amendments->count && amendments->items[*done].line == action->line) {
        const ct_amendment *amendment = &amendments->items[(*done)++];
        action->source = amendment->source;
        action->due_line = amendment->due_line;
        action->due_is_guess = amendment->due_is_guess;
    }
    /* A program that sends to MPI_PROC_NULL is taken to receive from it too. */
    if (source->has_null_peers && action->kind == CT_DOES_RECEIVE && action->returns_at_once &&
        action->source == CT_UNDEFINED_RANK && action->tag != CT_ANY_TAG)
        action->source = CT_NULL_RANK;
    return COLLTUNE_OK;
}

static colltune_status agree(void *context, const ct_action *actions, ct_action *call,
                             colltune_error *error)
{
    return ct_actions_agree(&((ct_trace_source *)context)->reader, actions, call, error);
}

static const char *file(void *context, int rank)
{
    return ct_trace_file(((ct_trace_source *)context)->reader.trace, rank);
}

colltune_status ct_trace_source_open(const char *path, int derived_bytes, ct_trace_source *source,
                                     colltune_error *error)
{
    *source = (ct_trace_source){0};
    CT_TRY(ct_actions_open(path, derived_bytes, &source->reader, error));
    int ranks = ct_trace_ranks(source->reader.trace);
    source->actions = (ct_action_source){source, ranks, restart, next, agree, file};
    source->lookaheads = ct_allocate((size_t)ranks, sizeof *source->lookaheads);
    source->amended = ct_allocate((size_t)ranks, sizeof *source->amended);
    for (int rank = 0; rank < ranks; rank++) {
        CT_TRY(ct_look_ahead(&source->reader, rank, &source->lookaheads[rank], error));
        source->has_null_peers |= source->lookaheads[rank].sends_to_null;
    }
    return COLLTUNE_OK;
}

void ct_trace_source_close(ct_trace_source *source)
{
    for (int rank = 0; rank < source->actions.ranks; rank++)
        free(source->lookaheads[rank].amendments.items);
    free(source->lookaheads);
    free(source->amended);
    ct_actions_close(&source->reader);
}
