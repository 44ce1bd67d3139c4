/* A parameter file is read by whichever Open MPI comes along, not only by the one that was tuned.
 */
#ifndef CT_READERS_H
#define CT_READERS_H

#include "tuner/install/settings.h"
#include "tuner/mpi/adapter.h"

typedef enum {
    CT_THIS_RELEASE,
    CT_LATER_RELEASES, /* too, after an upgrade in place */
    CT_ALL_RELEASES,
} ct_readers;

/* Fails if any of those releases would drop the rules that the settings name among `files`, or
 * could break a program that meets the table's assumptions with them. */
colltune_status ct_check_readers(const colltune_table *table, const ct_text_files *files,
                                 const ct_settings *settings, ct_readers readers,
                                 colltune_error *error);

#endif
