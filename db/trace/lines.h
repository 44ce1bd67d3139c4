/* Each rank's lines of a SimGrid trace, read side by side with a small buffer for each. */
#ifndef CT_TRACE_LINES_H
#define CT_TRACE_LINES_H

#include "src/core/status.h"

#include <stddef.h>

enum { CT_MAX_TRACE_RANKS = 1 << 16 };

typedef struct ct_trace ct_trace;

/* `path` is a list of one file for each rank, or one file with every rank's lines. That one is
 * first sorted by rank into a temporary file. *trace is set only on success. */
colltune_status ct_trace_open(const char *path, ct_trace **trace, colltune_error *error);

/* Accepts NULL. */
void ct_trace_close(ct_trace *trace);

int ct_trace_ranks(const ct_trace *trace);
void ct_trace_rewind(ct_trace *trace);

/* The file in which the rank's lines stand. */
const char *ct_trace_file(const ct_trace *trace, int rank);

/* The rank's next line, from its action on, or NULL after its last. *text is valid until the next
 * call for any rank. */
colltune_status ct_trace_next_line(ct_trace *trace, int rank, char **text, size_t *number,
                                   colltune_error *error);

/* Whether the file starts like a trace, or like a list of files that do. */
bool ct_looks_like_trace(const char *path);

#endif
