/* The names of MPIs, such as mvapich-4.1: a family, a hyphen and a release. */
#ifndef CT_MPI_NAME_H
#define CT_MPI_NAME_H

#include "src/core/colltune.h"

#include <stdbool.h>

/* Names the MPI whose MPI_Get_library_version gives `version`. */
void ct_mpi_name_of(const char *version, char name[COLLTUNE_NAME_SIZE]);

bool ct_mpi_is_of_family(const char *name, const char *family);

/* Whether two names agree up to their patch numbers, as openmpi-4.1.4 and openmpi-4.1.6 do. */
bool ct_mpi_is_of_same_series(const char *name, const char *other);

/* Whether a file that names `recorded` was made for the MPI `name`. The first release of colltune
 * gave some MPIs the name of another family. */
bool ct_mpi_is_recorded_as(const char *name, const char *recorded);

#endif
