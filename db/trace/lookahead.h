/* What only a rank's later lines tell about its requests: where those end that no wait takes, and
 * whom a persistent receive is from. */
#ifndef CT_TRACE_LOOKAHEAD_H
#define CT_TRACE_LOOKAHEAD_H

#include "db/trace/actions.h"

/* New values for the action on a line. */
typedef struct {
    size_t line;
    size_t due_line;
    int source;
    bool due_is_guess;
} ct_amendment;

typedef CT_LIST(ct_amendment) ct_amendments;

typedef struct {
    ct_amendments amendments; /* by line */
    bool sends_to_null;
} ct_lookahead;

/* Reads the rank's lines to their end. The caller frees the amendments, also on failure. */
colltune_status ct_look_ahead(ct_action_reader *reader, int rank, ct_lookahead *found,
                              colltune_error *error);

#endif
