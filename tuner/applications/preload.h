/* Has a launcher preload colltune's libraries into every rank of a user's job. */
#ifndef CT_PRELOAD_H
#define CT_PRELOAD_H

#include "tuner/mpi/adapter.h"
#include "tuner/options.h"

/* Makes the command to run from options->launcher, with the selector, the profiler, or both.
 * `profile_directory` is NULL for no profiler. The words end in NULL, and the caller frees them,
 * also on failure. For a launcher that is not known, this process's environment is changed. */
colltune_status ct_preload(const ct_options *options, bool selector, const char *profile_directory,
                           ct_strings *words, colltune_error *error);

#endif
