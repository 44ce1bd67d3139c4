#include "db/sql.h"

#include "src/memory.h"

colltune_status ct_sql_check(const ct_sql *db, int code, colltune_error *error)
{
    if (code == SQLITE_OK || code == SQLITE_DONE || code == SQLITE_ROW)
        return COLLTUNE_OK;
    return CT_FAIL(error, COLLTUNE_ERR_IO, "%s: %s", db->path, sqlite3_errmsg(db->handle));
}

colltune_status ct_sql_execute(const ct_sql *db, const char *sql, colltune_error *error)
{
    return ct_sql_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL), error);
}

colltune_status ct_sql_prepare(const ct_sql *db, const char *sql, sqlite3_stmt **statement,
                               colltune_error *error)
{
    return ct_sql_check(db, sqlite3_prepare_v2(db->handle, sql, -1, statement, NULL), error);
}

colltune_status ct_sql_finish(const ct_sql *db, sqlite3_stmt *statement, int64_t *number,
                              colltune_error *error)
{
    int code = sqlite3_step(statement);
    if (number)
        *number = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    colltune_status status = ct_sql_check(db, code, error);
    sqlite3_finalize(statement);
    return status;
}

const char *ct_sql_text(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}

static colltune_status ask(const ct_sql *db, const char *sql, int64_t *number,
                           colltune_error *error)
{
    sqlite3_stmt *statement = NULL;
    CT_TRY(ct_sql_prepare(db, sql, &statement, error));
    return ct_sql_finish(db, statement, number, error);
}

static colltune_status create(const ct_sql *db, const ct_sql_format *format, colltune_error *error)
{
    char *sql = ct_format("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                          format->schema, format->application_id, format->version);
    colltune_status status = ct_sql_execute(db, sql, error);
    free(sql);
    return status;
}

colltune_status ct_sql_open(const char *path, const ct_sql_format *format, ct_sql *db,
                            colltune_error *error)
{
    *db = (ct_sql){.path = ct_format("%s", path), .version = format->version};
    CT_TRY(ct_sql_check(db, sqlite3_open(path, &db->handle), error));
    sqlite3_busy_timeout(db->handle, format->busy_timeout_ms);
    int64_t tables = 0;
    int64_t application = 0;
    int64_t version = 0;
    CT_TRY(ask(db, "SELECT count(*) FROM sqlite_master", &tables, error));
    if (tables == 0)
        return create(db, format, error);
    CT_TRY(ask(db, "PRAGMA application_id", &application, error));
    CT_TRY(ask(db, "PRAGMA user_version", &version, error));
    if (application != format->application_id)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s is not %s", path, format->name);
    if (version > format->version)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s: format version %d needs a newer colltune; this one reads %d", path,
                       (int)version, format->version);
    db->version = (int)version;
    return COLLTUNE_OK;
}

void ct_sql_close(ct_sql *db)
{
    sqlite3_close(db->handle);
    free(db->path);
}
