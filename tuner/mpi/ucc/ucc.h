/* UCC where it comes before Open MPI's other components: its choices, and the file that sets them.
 */
#ifndef CT_UCC_H
#define CT_UCC_H

#include "tuner/mpi/adapter.h"

bool ct_ucc_is_in_charge(const ct_facts *facts);

ct_sizing ct_ucc_sizing(colltune_collective collective, unsigned assumptions);
void ct_ucc_add_algorithms(ct_catalog *catalog);

/* Adds Open MPI's file of settings, which holds the rules too. */
colltune_status ct_ucc_add_file(const colltune_table *table, const ct_catalog *catalog,
                                const ct_facts *facts, ct_text_files *files, colltune_error *error);

/* Whether that file, in this directory, has more rules than mpirun --tune can read. */
bool ct_ucc_file_is_long(const char *directory);

#endif
