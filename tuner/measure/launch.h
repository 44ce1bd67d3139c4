/* Runs a user's job in the foreground. */
#ifndef CT_APPLICATIONS_LAUNCH_H
#define CT_APPLICATIONS_LAUNCH_H

#include "src/core/status.h"

/* Passes signals on to the command until it ends. *outcome is as waitpid has it. With `to_stderr`,
 * the command's standard output goes there. */
colltune_status ct_run_to_end(char *const *words, bool to_stderr, int *outcome,
                              colltune_error *error);

#endif
