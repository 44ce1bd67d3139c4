/* Has a launcher preload colltune's libraries into every rank of a user's job. */
#ifndef CT_PRELOAD_H
#define CT_PRELOAD_H

#include "tuner/mpi/adapter.h"
#include "tuner/options/options.h"

#define CT_SELECTOR_LIBRARY "libcolltune_mpi.so"

typedef struct {
    bool selector;
    const char *start_mark;        /* for the selector to remove, or NULL */
    const char *profile_directory; /* NULL for no profiler */
} ct_guests;

/* Makes the command to run from options->launcher, and may change this process's environment. The
 * words end in NULL, and the caller frees them, also on failure. */
colltune_status ct_preload(const ct_options *options, ct_guests guests, ct_strings *words,
                           colltune_error *error);

/* What gives any launcher's jobs the selector. `folder` has the library and the agent. The caller
 * frees the edits. */
ct_edits ct_selector_edits(const char *folder, const char *tables);

#endif
