/* The columns of the measurement CSV, under the headings and in the units that the user gives. */
#ifndef CT_MEASUREMENT_COLUMNS_H
#define CT_MEASUREMENT_COLUMNS_H

#include "db/import/csv.h"
#include "db/import/exchange.h"
#include "src/core/units.h"

#define CT_FAULT_COLUMN "algorithm_fault"
#define CT_STATISTIC_COLUMN "rank_statistic"
#define CT_DATATYPE_COLUMN "datatype"
#define CT_AVERAGE "average"
#define CT_SLOWEST "slowest"

enum {
    CT_CSV_MPI = CT_CSV_CALL_COUNT,
    CT_CSV_ALGORITHM,
    CT_CSV_TIME,
    CT_CSV_SEGMENT,
    CT_CSV_FANOUT,
    CT_CSV_RADIX,
    CT_CSV_SPREAD,
    CT_CSV_METHOD,
    CT_CSV_FACTORS,
    CT_CSV_FAULT,
    CT_CSV_STATISTIC,
    CT_CSV_DATATYPE,
    CT_CSV_RANKS,
    CT_MEASUREMENT_COLUMN_COUNT
};

typedef struct {
    ct_csv_column items[CT_MEASUREMENT_COLUMN_COUNT];
    double unit_us;                                /* of the times */
    ct_words numbers[CT_MEASUREMENT_COLUMN_COUNT]; /* which the items may point to */
} ct_measurement_columns;

/* `hints` is NULL for a command that has no options for them. */
void ct_measurement_columns_make(const ct_import_hints *hints, ct_measurement_columns *columns);

#endif
