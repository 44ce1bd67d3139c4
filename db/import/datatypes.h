/* A directory holds each collective's timings for one datatype, since those of another would count
 * as repeats of the same call. */
#ifndef CT_IMPORT_DATATYPES_H
#define CT_IMPORT_DATATYPES_H

#include "db/import/exchange.h"

/* "int", "mpi_int" and "MPI_INT." all give MPI_INT, and no word gives "". */
void ct_name_datatype(const char *text, char name[COLLTUNE_NAME_SIZE]);

/* Keeps the datatype that `known` has. For a new collective it keeps `wanted`, which may be NULL,
 * or else the one that is most like a probe's. */
void ct_keep_one_datatype(ct_import_file *files, int count, const ct_records *known,
                          const char *wanted);

#endif
