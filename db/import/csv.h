/* Reads a table as programs and spreadsheets save it: columns are found by name, whatever the
 * separator, letter case or title above the header. */
#ifndef CT_CSV_H
#define CT_CSV_H

#include "src/core/call.h"
#include "src/core/lines.h"

enum { CT_CSV_MAX_FIELDS = 256, CT_CSV_MAX_COLUMNS = 20 };

typedef struct {
    const char *name;
    bool optional;
    const char *fallback;       /* what its cells hold if there is no such column */
    const char *const *aliases; /* other names, up to a NULL */
    const char *suffix;         /* the unit of its sizes, such as K */
    const char *cure;           /* what a user can give if it is missing */
} ct_csv_column;

/* The first columns of every table, which together describe a call. */
enum { CT_CSV_COLLECTIVE, CT_CSV_NODES, CT_CSV_PPN, CT_CSV_BYTES, CT_CSV_CALL_COUNT };
#define CT_CSV_CALL_COLUMNS                                     \
    {.name = "collective"}, {.name = "nodes"}, {.name = "ppn"}, \
    {                                                           \
        .name = "bytes"                                         \
    }

typedef struct {
    ct_lines lines;
    const ct_csv_column *columns;
    int column_count;
    char separator;
    char decimal_mark; /* 0 until a number has shown it */
    int width;         /* of the header */
    int positions[CT_CSV_MAX_COLUMNS];
    char *fields[CT_CSV_MAX_FIELDS];
    int field_count;
} ct_csv;

typedef colltune_status (*ct_csv_row_reader)(ct_csv *row, void *context, colltune_error *error);

/* Calls `read` for each row that is not empty. An error names the file and the line. */
colltune_status ct_csv_read(const char *name, char *text, const ct_csv_column *columns,
                            int column_count, ct_csv_row_reader read, void *context,
                            colltune_error *error);

bool ct_csv_has_header(const char *text, const ct_csv_column *columns, int column_count);

bool ct_csv_has(const ct_csv *row, int column);

/* "" for a cell that is missing, or for such a column with no fallback. */
const char *ct_csv_text(const ct_csv *row, int column);

/* An empty cell of an optional column reads as 0. */
colltune_status ct_csv_number(ct_csv *row, int column, double *number, colltune_error *error);
colltune_status ct_csv_count(const ct_csv *row, int column, uint64_t least, uint64_t most,
                             uint64_t *count, colltune_error *error);

/* Reads nodes, ppn and bytes; and with ct_csv_call the collective too. */
colltune_status ct_csv_place(const ct_csv *row, colltune_layout *layout, uint64_t *bytes,
                             colltune_error *error);
colltune_status ct_csv_call(const ct_csv *row, colltune_call *call, colltune_error *error);

#endif
