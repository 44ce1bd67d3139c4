/* A trace as a replay asks it: each action, with what the rest of the trace says about it. */
#ifndef CT_TRACE_SOURCE_H
#define CT_TRACE_SOURCE_H

#include "db/trace/lookahead.h"

typedef struct {
    ct_action_source actions; /* points to this struct, which must not move */
    ct_action_reader reader;
    ct_lookahead *lookaheads; /* of each rank */
    size_t *amended;          /* how many of each rank's amendments have been made */
    bool has_null_peers;
} ct_trace_source;

/* Reads the whole trace once. The caller closes the source, also on failure. */
colltune_status ct_trace_source_open(const char *path, int derived_bytes, ct_trace_source *source,
                                     colltune_error *error);
void ct_trace_source_close(ct_trace_source *source);

#endif
