/* Gives imported algorithms the names that the MPI's catalog has for them. */
#ifndef CT_IMPORT_CHOICES_H
#define CT_IMPORT_CHOICES_H

#include "db/import/exchange.h"
#include "tuner/mpi/adapter.h"

typedef struct {
    const char *mpi;
    ct_catalog catalog; /* empty if the MPI's numbers are not known; the caller frees it */
} ct_numbering;

ct_numbering ct_numbering_of(const char *mpi);

bool ct_is_any_mpis_algorithm(const char *word);

/* Passes over a log's timings whose number the MPI lacks, or whose algorithm the log gives as
 * another than `said`, which may be empty. */
void ct_settle_log_choices(const ct_numbering *numbering, const char *said, ct_import_file *log);

/* Turns numbers into names, and gives each name one spelling. */
colltune_status ct_name_choices(const ct_numbering *numbering, const ct_catalog *catalog,
                                ct_records *records, colltune_error *error);

#endif
