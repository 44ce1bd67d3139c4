/* Copies of colltune's own programs and libraries, so that a module outlives the build or the
 * install that it came from. */
#ifndef CT_INSTALL_PROGRAMS_H
#define CT_INSTALL_PROGRAMS_H

#include "src/core/status.h"
#include "tuner/system/paths.h"

typedef struct {
    ct_folder home;
    const char *name; /* from there, and from the copies' folder */
} ct_program;

/* Each of these takes a list that ends with a NULL name. */
colltune_status ct_programs_digest(const ct_program *programs, uint64_t *digest,
                                   colltune_error *error);

/* A copy that is already there stays, since jobs on other nodes may have it mapped. */
colltune_status ct_programs_copy(const ct_program *programs, const char *folder,
                                 colltune_error *error);

void ct_programs_remove(const ct_program *programs, const char *folder);

#endif
