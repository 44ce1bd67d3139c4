/* The pieces of the measurement CSV, for a writer that adds columns of its own. */
#ifndef CT_MEASUREMENT_CSV_H
#define CT_MEASUREMENT_CSV_H

#include "db/import/exchange.h"

#define CT_PLAIN_HEADER \
    "mpi,collective,algorithm,nodes,ppn,bytes,time_us,segment,fanout,radix,spread"
#define CT_STYLED_HEADER CT_PLAIN_HEADER ",timing_method,size_factors"

/* The cells under CT_STYLED_HEADER, with no end of line. */
void ct_write_timing_cells(FILE *out, const char *mpi, const ct_excluded_timing *timing);

/* `hints` may be NULL. A row with a statistic or a datatype goes among the benchmarks' timings. */
bool ct_is_measurement_csv(const char *text, const ct_import_hints *hints);
colltune_status ct_read_hinted_csv(const char *name, char *text, const ct_import_hints *hints,
                                   ct_records *records, colltune_error *error);

#endif
