/* What the lines of a SimGrid trace mean. */
#ifndef CT_TRACE_ACTIONS_H
#define CT_TRACE_ACTIONS_H

#include "db/trace/lines.h"
#include "models/replay/action.h"
#include "src/core/memory.h"

#define CT_ONLY_WORLD_COLLECTIVES \
    "A trace names no communicator, so it can hold only collectives of all ranks"

typedef struct {
    ct_trace *trace;
    int derived_bytes; /* the size of a derived datatype, which no trace holds; 0 to refuse them */
    int usual_bytes;   /* of a datatype that is left out, as `init` has set it */
    CT_LIST(double) fields;
} ct_action_reader;

/* The caller closes the reader, also on failure. */
colltune_status ct_actions_open(const char *path, int derived_bytes, ct_action_reader *reader,
                                colltune_error *error);
void ct_actions_close(ct_action_reader *reader);

colltune_status ct_actions_next(ct_action_reader *reader, int rank, ct_action *action,
                                colltune_error *error);

/* Makes one call out of every rank's action, which is a collective or its end. Fails if they
 * disagree. *call is the action of a rank that is sure of it, with the size of the whole call. */
colltune_status ct_actions_agree(const ct_action_reader *reader, const ct_action *actions,
                                 ct_action *call, colltune_error *error);

#endif
