/* The files of MPICH and its kin: a decision tree, one for the device layer, and the variables
 * that name them. The functions are an adapter's, for one of the kin. */
#ifndef CT_MPICH_FILES_H
#define CT_MPICH_FILES_H

#include "probes/mpich/kin.h"
#include "tuner/mpi/adapter.h"

colltune_status ct_mpich_add_files(const ct_mpich_kin *kin, const colltune_table *table,
                                   const ct_catalog *catalog, const ct_facts *facts,
                                   const char *directory, ct_text_files *files,
                                   colltune_error *error);

char *ct_mpich_switch_on(const ct_mpich_kin *kin, const char *directory);

#endif
