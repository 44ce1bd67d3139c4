/* What install and uninstall share: where they work, and showing a change before it is made. */
#ifndef CT_CHANGE_H
#define CT_CHANGE_H

#include "tuner/install/destination.h"
#include "tuner/mpi/installed.h"
#include "tuner/options/options.h"

typedef struct {
    bool user;
    const char *prefix;
    const char *module;
    bool selector;
    bool yes;
    bool dry_run;
    bool force;
} ct_change_options;

/* clang-format off */
#define CT_CHANGE_OPTIONS(o)                                                                       \
    {"user", NULL, &(o).user, ct_read_flag, NULL, "for your own jobs, in ~/.openmpi"},             \
    {"prefix", "DIR", &(o).prefix, ct_read_text, NULL, "for every user of the MPI in DIR"},        \
    {"module", "FILE", &(o).module, ct_read_text, NULL, "as a modulefile, for those who load it"}, \
    {"selector", NULL, &(o).selector, ct_read_flag, NULL, "the selector, not the MPI's own rules"},\
    {"yes", NULL, &(o).yes, ct_read_flag, NULL, "make the change without asking"},                 \
    {"dry-run", NULL, &(o).dry_run, ct_read_flag, NULL, "only show the change"},                   \
    {"force", NULL, &(o).force, ct_read_flag, NULL, "also drop edits among colltune's own lines"}
/* clang-format on */

/* Fails unless exactly one place is named. */
colltune_status ct_change_check_options(const ct_change_options *asked, colltune_error *error);

/* The caller frees the place, also on failure. */
colltune_status ct_change_open_place(const ct_change_options *asked, const ct_flavour *flavour,
                                     ct_destination *place, colltune_error *error);

typedef struct {
    const ct_destination *place;
    const char *text; /* that the file is to have; NULL if it is to go */
    ct_strings remarks;
} ct_change;

/* Prints the change, and asks on a terminal. It fails if the change is declined, and leaves
 * *agreed false for a dry run. */
colltune_status ct_change_propose(const ct_change *change, const ct_change_options *asked,
                                  bool json, bool *agreed, colltune_error *error);

#endif
