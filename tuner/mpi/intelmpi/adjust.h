/* A ruleset as the value of an I_MPI_ADJUST_ variable. */
#ifndef CT_INTELMPI_ADJUST_H
#define CT_INTELMPI_ADJUST_H

#include "tuner/mpi/adapter.h"

/* Writes the line NAME=VALUE. The ruleset has blocks. */
colltune_status ct_write_adjust(FILE *out, colltune_collective collective,
                                const ct_ruleset *ruleset, const ct_catalog *catalog,
                                colltune_error *error);

#endif
