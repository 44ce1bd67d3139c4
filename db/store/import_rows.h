/* The rows of collectives' timings, plain or a benchmark's, and of the imports' digests. */
#ifndef CT_IMPORT_ROWS_H
#define CT_IMPORT_ROWS_H

#include "db/store/columns.h"

#define CT_IMPORT_TABLES                                                               \
    "CREATE TABLE IF NOT EXISTS benchmarks (" CT_CALL_COLUMNS ", " CT_CHOICE_COLUMNS   \
    ", time_s REAL NOT NULL, spread REAL NOT NULL, average_s REAL NOT NULL,"           \
    " lacks_slowest INTEGER NOT NULL, datatype TEXT NOT NULL, " CT_ORIGIN_COLUMNS ");" \
    "CREATE TABLE IF NOT EXISTS imports (digest INTEGER NOT NULL, " CT_ORIGIN_COLUMNS ");"

extern const ct_row_format ct_measurement_rows;
extern const ct_row_format ct_benchmark_rows;
extern const ct_row_format ct_import_digest_rows;

#endif
