/* One call for an SQL statement. Each is prepared once, and kept until ct_forget_queries. */
#ifndef CT_DASHBOARD_QUERY_H
#define CT_DASHBOARD_QUERY_H

#include "db/store/sql.h"

typedef struct {
    int type;
    const char *text;
    int64_t integer;
    double real;
} ct_argument;

/* clang-format off */
#define CT_SQL_TEXT(value) {SQLITE_TEXT, .text = (value)}
#define CT_SQL_INTEGER(value) {SQLITE_INTEGER, .integer = (value)}
#define CT_SQL_REAL(value) {SQLITE_FLOAT, .real = (value)}
/* clang-format on */

/* It must not start the same query again. */
typedef void ct_row_reader(sqlite3_stmt *row, void *context);

ct_row_reader ct_row_to_integer; /* int64_t, from the first column */
ct_row_reader ct_row_to_text;    /* char *, likewise; the caller frees it */
ct_row_reader ct_row_to_members; /* a cJSON object, which gets a member for each column */
ct_row_reader ct_row_to_item;    /* a cJSON array, which gets such an object */

/* There is an argument for each parameter. `read` may be NULL if there are no rows. */
colltune_status ct_sql_query(const ct_sql *db, const char *sql, const ct_argument *arguments,
                             ct_row_reader *read, void *context, colltune_error *error);

void ct_forget_queries(const ct_sql *db);

#endif
