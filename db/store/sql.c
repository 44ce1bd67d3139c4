#include "db/store/sql.h"

#include "src/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define IN_MEMORY ":memory:"
#define VFS_WITHOUT_LOCKS "unix-none"

/* Long enough for a reader that is clearing up after a kill. */
static const double LOCK_PATIENCE_S = 0.5;

enum { SNAPSHOT_NAP_MS = 5, SNAPSHOTS_PER_RECOVERY = 40 };

/* Without locks, a commit that begins during a read can make a sound file look damaged. */
enum { MOST_SNAPSHOT_ERRORS = 5 };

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

colltune_status ct_sql_begin(const ct_sql *db, colltune_error *error)
{
    CT_TRY(ct_lock_check(db->lock, error));
    return ct_sql_execute(db, "BEGIN IMMEDIATE", error);
}

colltune_status ct_sql_end(const ct_sql *db, colltune_status status, colltune_error *error)
{
    if (status == COLLTUNE_OK)
        status = ct_sql_execute(db, "COMMIT", error);
    if (status != COLLTUNE_OK)
        ct_sql_execute(db, "ROLLBACK", NULL);
    return status;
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

static colltune_status check_format(ct_sql *db, const ct_sql_format *format, colltune_error *error)
{
    int64_t tables = 0;
    int64_t application = 0;
    int64_t version = 0;
    CT_TRY(ask(db, "SELECT count(*) FROM sqlite_master", &tables, error));
    if (tables == 0)
        return create(db, format, error);
    CT_TRY(ask(db, "PRAGMA application_id", &application, error));
    CT_TRY(ask(db, "PRAGMA user_version", &version, error));
    if (application != format->application_id)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s is not %s", db->path, format->name);
    if (version > format->version)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s: format version %d needs a newer colltune; this one reads %d", db->path,
                       (int)version, format->version);
    db->version = (int)version;
    return COLLTUNE_OK;
}

/* SQLite cannot be asked: it takes ENOLCK for a lock that is busy. */
static bool lacks_locks(const char *path, int open_flags)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | open_flags, 0644);
    if (file < 0)
        return false;
    bool lacks = fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK, .l_len = 1}) != 0 &&
                 (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP);
    close(file);
    return lacks;
}

static colltune_status connect_to(const char *path, int flags, bool lockless,
                                  const ct_sql_format *format, ct_sql *db, colltune_error *error)
{
    int code = sqlite3_open_v2(path, &db->handle, flags, lockless ? VFS_WITHOUT_LOCKS : NULL);
    CT_TRY(ct_sql_check(db, code, error));
    return ct_sql_check(db, sqlite3_busy_timeout(db->handle, format->busy_timeout_ms), error);
}

colltune_status ct_sql_open(const char *path, const ct_sql_format *format, ct_sql *db,
                            colltune_error *error)
{
    *db = (ct_sql){.path = ct_format("%s", path), .version = format->version};
    bool on_disk = strcmp(path, IN_MEMORY) != 0;
    bool lockless = on_disk && lacks_locks(path, O_CREAT);
    if (on_disk && (lockless || !format->write_ahead))
        CT_TRY(ct_lock_take(path, LOCK_PATIENCE_S, &db->lock, error));
    CT_TRY(
        connect_to(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, lockless, format, db, error));
    /* The log's index then stays in this process, and needs no locks. */
    if (lockless && format->write_ahead)
        CT_TRY(ct_sql_execute(db, "PRAGMA locking_mode = EXCLUSIVE", error));
    return check_format(db, format, error);
}

/* A read-only connection refuses a file that is in mid-commit, and cannot roll its journal back.
 * Without locks a commit may also pass during the copy, which then changes the data version. */
static colltune_status copy_between_commits(const ct_sql *file, const ct_sql *copy,
                                            colltune_error *error)
{
    int64_t before = 0;
    int64_t after = 0;
    CT_TRY(ask(file, "PRAGMA data_version", &before, error));
    sqlite3_backup *backup = sqlite3_backup_init(copy->handle, "main", file->handle, "main");
    int code = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
    CT_TRY(ask(file, "PRAGMA data_version", &after, error));
    return code == SQLITE_DONE && before == after
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_IO, "%s: %s", file->path,
                         sqlite3_errstr(before == after ? code : SQLITE_BUSY));
}

/* Counts in *errors the failures that are not plainly for a commit, under way or cut short. */
static colltune_status take_snapshot(const ct_sql_format *format, const ct_sql *copy, int *errors,
                                     colltune_error *error)
{
    /* Beside an empty file, SQLite would delete the journal of the writer that is creating it. */
    struct stat facts;
    if (stat(copy->path, &facts) == 0 && facts.st_size == 0)
        return COLLTUNE_OK;
    ct_sql file = {.path = copy->path};
    colltune_status status = connect_to(file.path, SQLITE_OPEN_READONLY, lacks_locks(file.path, 0),
                                        format, &file, error);
    if (status == COLLTUNE_OK)
        status = copy_between_commits(&file, copy, error);
    int code = sqlite3_extended_errcode(file.handle);
    *errors += code != SQLITE_OK && code != SQLITE_READONLY_ROLLBACK;
    sqlite3_close(file.handle);
    return status;
}

colltune_status ct_sql_open_snapshot(const char *path, const ct_sql_format *format, ct_sql *db,
                                     colltune_error *error)
{
    *db = (ct_sql){.path = ct_format("%s", path), .version = format->version};
    CT_TRY(connect_to(IN_MEMORY, SQLITE_OPEN_READWRITE, false, format, db, error));
    time_t deadline = time(NULL) + format->busy_timeout_ms / 1000;
    int errors = 0;
    colltune_error recovery = {"it keeps changing"};
    for (int tries = 1; take_snapshot(format, db, &errors, error) != COLLTUNE_OK; tries++) {
        if (errors == MOST_SNAPSHOT_ERRORS)
            return COLLTUNE_ERR_IO;
        if (time(NULL) > deadline)
            return CT_FAIL(error, COLLTUNE_ERR_IO, "%s stays in the middle of a commit: %s", path,
                           recovery.message);
        sqlite3_sleep(SNAPSHOT_NAP_MS);
        /* Opening as the writer rolls a journal back, and succeeds only if its owner is dead. */
        if (tries % SNAPSHOTS_PER_RECOVERY == 0) {
            ct_sql writer;
            ct_sql_open(path, format, &writer, &recovery);
            ct_sql_close(&writer);
        }
    }
    return check_format(db, format, error);
}

void ct_sql_close(ct_sql *db)
{
    sqlite3_close(db->handle);
    ct_lock_release(db->lock);
    free(db->path);
}
