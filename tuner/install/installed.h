/* What an installed MPI says about itself, through its own information program. */
#ifndef CT_INSTALLED_H
#define CT_INSTALLED_H

#include "src/status.h"

#include <stddef.h>

/* A kind of MPI that a tuning can be installed into. */
typedef struct {
    const char *name;            /* the adapter's */
    const char *program;         /* prints the version when given --version */
    const char *variable_prefix; /* makes a setting's name that of an environment variable */
    const char *user_file;       /* in the home directory; NULL if it reads none */
    const char *override_file;   /* beside the site file, and beats it; or NULL */

    /* The file of settings for all of the install's users. The caller frees *path. */
    colltune_status (*find_site_file)(const char *prefix, char **path, colltune_error *error);

    /* Fails if the install is another build than the one that described itself so. May be NULL. */
    colltune_status (*check_build)(const char *prefix, const char *build, colltune_error *error);
} ct_flavour;

enum { CT_OPENMPI_FLAVOUR, CT_MPICH_FLAVOUR, CT_FLAVOUR_COUNT };

extern const ct_flavour ct_flavours[CT_FLAVOUR_COUNT];

/* NULL if the MPI, named as in "openmpi-4.1.4", is of no such kind. */
const ct_flavour *ct_flavour_of(const char *mpi);

/* Names the MPI in `prefix`, or for NULL the one on the PATH. */
colltune_status ct_installed_mpi(const ct_flavour *flavour, const char *prefix,
                                 char mpi[COLLTUNE_NAME_SIZE], colltune_error *error);

#endif
