/* An SQLite file of one of colltune's formats, with its failures as statuses. */
#ifndef CT_SQL_H
#define CT_SQL_H

#include "src/core/lock.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *handle;
    char *path;
    int version;   /* of the file, which may be older than its format */
    ct_lock *lock; /* NULL where SQLite's own locks will do */
} ct_sql;

typedef struct {
    const char *name; /* as in "x is not a colltune store" */
    int application_id;
    int version;
    const char *schema;
    int busy_timeout_ms;
    bool write_ahead; /* it has a write-ahead log, and not a rollback journal */
} ct_sql_format;

/* Opens the file for writing, and creates it if there is none. With a rollback journal, or on a
 * file system without locks, it is this process's alone. The caller closes *db, also on failure. */
colltune_status ct_sql_open(const char *path, const ct_sql_format *format, ct_sql *db,
                            colltune_error *error);

/* Opens a copy in memory of what is committed to a file with a rollback journal. A writer may be at
 * work. The caller closes *db, also on failure. */
colltune_status ct_sql_open_snapshot(const char *path, const ct_sql_format *format, ct_sql *db,
                                     colltune_error *error);

void ct_sql_close(ct_sql *db);

/* `code` is what an SQLite call has just returned. */
colltune_status ct_sql_check(const ct_sql *db, int code, colltune_error *error);

colltune_status ct_sql_execute(const ct_sql *db, const char *sql, colltune_error *error);
colltune_status ct_sql_prepare(const ct_sql *db, const char *sql, sqlite3_stmt **statement,
                               colltune_error *error);

/* A transaction that writes. It is committed if `status` is a success, and else rolled back. */
colltune_status ct_sql_begin(const ct_sql *db, colltune_error *error);
colltune_status ct_sql_end(const ct_sql *db, colltune_status status, colltune_error *error);

/* Runs a statement once and frees it. *number, unless NULL, gets its first value or 0. */
colltune_status ct_sql_finish(const ct_sql *db, sqlite3_stmt *statement, int64_t *number,
                              colltune_error *error);

/* "" for NULL. */
const char *ct_sql_text(sqlite3_stmt *statement, int column);

#endif
