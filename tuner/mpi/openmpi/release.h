/* What one release of Open MPI can do with a rules file. */
#ifndef CT_RULES_RELEASE_H
#define CT_RULES_RELEASE_H

#include "models/regression/catalog.h"
#include "src/core/status.h"

/* Rules files number the collectives from 0 to this, less one. */
enum { CT_OPENMPI_ID_COUNT = 22 };

extern const char *const ct_openmpi_id_names[CT_OPENMPI_ID_COUNT];

typedef struct {
    char name[COLLTUNE_NAME_SIZE]; /* as in "Open MPI 4.1.4" */
    int major;
    bool reads_version_2;
    bool reads_json; /* and takes a classic block's rank count for its end */
    ct_catalog catalog;
} ct_release;

/* From "openmpi-4.1.4", "Open MPI v5.0" or "6". Without a patch number it is the newest of its
 * series. The caller frees the release, which is set only on success. */
colltune_status ct_release_named(const char *name, ct_release *release, colltune_error *error);
void ct_release_free(ct_release *release);

/* NULL if the release has none with this id. */
const ct_algorithm *ct_release_algorithm(const ct_release *release, colltune_collective collective,
                                         int id);

/* False for an id that the tuned component has no algorithms for. */
bool ct_openmpi_collective_of(int id, colltune_collective *collective);

/* -1 for an unknown name. */
int ct_openmpi_id_of(const char *name);

/* Open MPI 5's hierarchical component has algorithms too, which no rule of tuned can name. */
bool ct_is_han_algorithm(const char *name);

#endif
