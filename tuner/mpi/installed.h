/* What an installed MPI says about itself, through its own information program. */
#ifndef CT_INSTALLED_H
#define CT_INSTALLED_H

#include "tuner/mpi/adapter.h"
#include "tuner/mpi/settings.h"

/* A file of settings is read by whichever release comes along, not only by the one that was tuned.
 */
typedef enum {
    CT_THIS_RELEASE,
    CT_LATER_RELEASES, /* too, after an upgrade in place */
    CT_ALL_RELEASES,
} ct_readers;

/* A kind of MPI that a tuning can be installed into. */
struct ct_flavour {
    const char *name;            /* the adapter's */
    const char *program;         /* prints the version when given --version */
    const char *version_label;   /* what comes before it */
    const char *variable_prefix; /* makes a setting's name that of an environment variable */
    const char *user_file;       /* in the home directory; NULL if it reads none */

    /* Adds NAME=VALUE for the variables that stand for a setting, or returns false to leave that to
     * the prefix. May be NULL. */
    bool (*add_variables)(const ct_setting *setting, ct_strings *variables);

    /* The file of settings for all of the install's users. The caller frees *path. */
    colltune_status (*find_site_file)(const char *prefix, char **path, colltune_error *error);

    /* Fails if the install is another build than the one that described itself so. May be NULL. */
    colltune_status (*check_build)(const char *prefix, const char *build, colltune_error *error);

    /* Fails if the MPI would not follow all of `ours`, since the tuning would then not be the one
     * that was verified. They come after `others` in the file `path`. May be NULL. */
    colltune_status (*check_settings)(const char *prefix, const char *path,
                                      const ct_settings *others, const ct_settings *ours,
                                      colltune_error *error);

    /* Fails if any of those releases would drop the rules that the settings name among `files`, or
     * could break a program that meets the table's assumptions with them. May be NULL. */
    colltune_status (*check_readers)(const colltune_table *table, const ct_text_files *files,
                                     const ct_settings *settings, ct_readers readers,
                                     colltune_error *error);
};

/* Names the MPI in `prefix`, or for NULL the one on the PATH. */
colltune_status ct_installed_mpi(const ct_flavour *flavour, const char *prefix,
                                 char mpi[COLLTUNE_NAME_SIZE], colltune_error *error);

/* Runs one of the MPI's programs, and gives what follows `label` on the first line that starts
 * with it. `words` ends in NULL, and has room for the program in front. The caller frees *answer.
 */
colltune_status ct_ask_mpi(const char *prefix, const char *program, char **words, const char *label,
                           char **answer, colltune_error *error);

#endif
