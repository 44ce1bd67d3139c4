/* A launcher that runs in the background, spoken to in lines. */
#ifndef CT_PROCESS_H
#define CT_PROCESS_H

#include "src/core/status.h"

typedef struct ct_process ct_process;

typedef enum {
    CT_ANSWERED,
    CT_ENDED,
    CT_GAVE_UP, /* a probe stopped for a reason that it named, or could not be understood */
    CT_TIMED_OUT,
    CT_INTERRUPTED
} ct_response;

colltune_status ct_process_start(char *const *argv, ct_process **process, colltune_error *error);

void ct_process_say(ct_process *process, const char *line);

/* The next line of standard output, which is valid until the next call. */
ct_response ct_process_listen(ct_process *process, double deadline_s, char **line);

/* The start of what it has written to standard error. */
const char *ct_process_complaints(ct_process *process);

/* Ends its input, and if it has not left after `patience_s`, ends it. Accepts NULL. */
void ct_process_stop(ct_process *process, double patience_s);

#endif
