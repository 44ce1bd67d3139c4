/* A series' values, each with its baseline and its verdict. */
#ifndef CT_READINGS_H
#define CT_READINGS_H

#include "db/dashboard/drift.h"
#include "db/store/sql.h"
#include "src/core/memory.h"

typedef struct {
    char text[sizeof "2026-01-31T12:00:00Z"];
} ct_moment;

/* Runs are in the order of these two. */
typedef struct {
    ct_moment created;
    int64_t run;
} ct_run_position;

/* After every run. */
extern const ct_run_position ct_end_of_time;

typedef struct {
    ct_run_position position;
    double value;
    ct_baseline baseline;
    ct_drift_verdict verdict;
    ct_moment since; /* if the verdict has a number of runs */
} ct_judged_reading;

typedef CT_LIST(ct_judged_reading) ct_judged_readings;

/* From the first two columns of a row. */
ct_run_position ct_position_of_row(sqlite3_stmt *row);

/* Appends up to `limit` readings, from the one at or before `newest` back in time. The work does
 * not grow with the length of the series. The caller frees them, also on failure. */
colltune_status ct_judge_readings(const ct_sql *db, int64_t series, const ct_figure *figure,
                                  ct_run_position newest, size_t limit, ct_judged_readings *judged,
                                  colltune_error *error);

#endif
