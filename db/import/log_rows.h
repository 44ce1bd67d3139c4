/* The rows of one benchmark's table, told from whatever else a job prints among and after them. */
#ifndef CT_LOG_ROWS_H
#define CT_LOG_ROWS_H

#include "src/core/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { CT_MAX_LOG_COLUMNS = 32 };

typedef enum {
    CT_COLUMN_OTHER,
    CT_COLUMN_GROUP,
    CT_COLUMN_SIZE,
    CT_COLUMN_COUNT,
    CT_COLUMN_AVERAGE,
    CT_COLUMN_SLOWEST,
    CT_COLUMN_VERDICT,
    CT_COLUMN_DEFECTS,
    CT_COLUMN_TRANSMITTED, /* which OSU adds for a derived datatype */
} ct_column_role;

typedef struct {
    int count;
    ct_column_role roles[CT_MAX_LOG_COLUMNS];
    size_t width; /* of the line */
} ct_log_heading;

/* A time that the table lacks is 0. */
typedef struct {
    uint64_t bytes;
    double average_us, slowest_us;
    int groups; /* how many lines it stands for, with IMB's -multi 1 */
} ct_log_row;

/* The worst that has come since the last row. */
typedef enum { CT_NO_GAP, CT_AFTER_MESSAGE, CT_AFTER_TEXT, CT_TABLE_ENDED } ct_log_gap;

typedef struct {
    ct_log_heading heading;
    bool any_sizes;       /* they were the user's, so they need not grow */
    uint64_t rival_bytes; /* at which the table before would go on; see ct_log_rows_next_bytes */
    CT_LIST(ct_log_row) rows;

    ct_log_gap gap;
    bool meets_rival;
    bool has_odd_size; /* one that is no power of two */
    size_t width;      /* of the last row's line */
    size_t decimals;   /* in its last cell */

    bool failed;       /* the benchmark's own validation */
    bool mixed;        /* with another table's rows */
    size_t stray_line; /* the first that looks like a row, but was not taken; or 0 */
} ct_log_rows;

/* One line of a log, after its prefix. */
typedef struct {
    char *text;
    size_t number;
    size_t width;
    bool is_unfinished; /* the file ends in it */
} ct_log_line;

/* False if the line is no heading of OSU's or IMB's with a time in it. */
bool ct_log_heading_read(const ct_log_line *line, ct_log_heading *heading);
bool ct_log_heading_has(const ct_log_heading *heading, ct_column_role role);

/* Takes any line after the heading that is not the benchmark's own comment. Returns whether it was
 * a row. */
bool ct_log_rows_read(ct_log_rows *table, const ct_log_line *line);

void ct_log_rows_interrupt(ct_log_rows *table, ct_log_gap gap);

/* The size of the row that would come next: UINT64_MAX for any, and 0 for none. */
uint64_t ct_log_rows_next_bytes(const ct_log_rows *table);

#endif
