#include "db/store/store.h"

#include "db/store/renaming.h"
#include "db/store/rows.h"
#include "src/core/mpi_name.h"

#include <string.h>

static const ct_sql_format FORMAT = {"a colltune store", .application_id = 0x434F4C4C,
                                     .version = CT_STORE_VERSION, .schema = ct_rows_schema,
                                     .busy_timeout_ms = 30000};

struct ct_store {
    ct_sql db;
    sqlite3_stmt *pending_run; /* inserted with the first batch, so a failure leaves no trace */
    sqlite3_int64 run;
};

static colltune_status insert_all(ct_store *store, const ct_records *batch, colltune_error *error)
{
    /* An older store changes only with its first new results, so a read-only one still opens. */
    if (store->db.version < FORMAT.version)
        CT_TRY(ct_sql_execute(&store->db, ct_rows_upgrade(store->db.version), error));
    if (store->pending_run) {
        sqlite3_reset(store->pending_run);
        CT_TRY(ct_sql_check(&store->db, sqlite3_step(store->pending_run), error));
        store->run = sqlite3_last_insert_rowid(store->db.handle);
    }
    return ct_rows_insert(&store->db, store->run, batch, error);
}

colltune_status ct_store_add(ct_store *store, const ct_records *batch, colltune_error *error)
{
    CT_TRY(ct_sql_begin(&store->db, error));
    CT_TRY(ct_sql_end(&store->db, insert_all(store, batch, error), error));
    sqlite3_finalize(store->pending_run);
    store->pending_run = NULL;
    store->db.version = FORMAT.version;
    return COLLTUNE_OK;
}

colltune_status ct_store_load(ct_store *store, const char *mpi, ct_records *records,
                              colltune_error *error)
{
    return ct_rows_select(&store->db, mpi, records, error);
}

colltune_status ct_store_other_releases(ct_store *store, const char *mpi,
                                        ct_stored_releases *releases, colltune_error *error)
{
    sqlite3_stmt *statement = NULL;
    CT_TRY(ct_sql_prepare(&store->db,
                          "SELECT mpi FROM runs WHERE mpi != ? GROUP BY mpi ORDER BY max(id)",
                          &statement, error));
    sqlite3_bind_text(statement, 1, mpi, -1, SQLITE_STATIC);
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        ct_stored_release release;
        snprintf(release.mpi, sizeof release.mpi, "%s", ct_sql_text(statement, 0));
        CT_APPEND(*releases, release);
    }
    colltune_status status = ct_sql_check(&store->db, code, error);
    sqlite3_finalize(statement);
    return status;
}

colltune_status ct_store_forget(ct_store *store, const ct_records *failures, colltune_error *error)
{
    CT_TRY(ct_sql_begin(&store->db, error));
    return ct_sql_end(&store->db, ct_rows_delete(&store->db, failures, error), error);
}

colltune_status ct_store_each_run(ct_store *store, ct_run_visitor *visit, void *context,
                                  colltune_error *error)
{
    sqlite3_stmt *statement = NULL;
    CT_TRY(ct_sql_prepare(&store->db,
                          "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', started), source, mpi, build,"
                          " transports, hosts, cpu FROM runs ORDER BY id",
                          &statement, error));
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        const char *texts[7];
        for (int column = 0; column < (int)CT_LENGTH(texts); column++)
            texts[column] = ct_sql_text(statement, column);
        visit(texts[0],
              &(ct_provenance){texts[1], texts[2], texts[3], texts[4], texts[5], texts[6]},
              context);
    }
    colltune_status status = ct_sql_check(&store->db, code, error);
    sqlite3_finalize(statement);
    return status;
}

/* What sets an earlier run apart from the next, in the words of the message. */
typedef struct {
    const ct_provenance *next;
    const char *what, *now;
    char *before;
} clash;

static void note_clash(clash *c, const char *what, const char *before, const char *now)
{
    if (!c->what && *before && now && strcmp(before, now) != 0)
        *c = (clash){c->next, what, now, ct_format("%s", before)};
}

static void compare_run(const char *started, const ct_provenance *run, void *context)
{
    (void)started;
    clash *c = context;
    if (!ct_mpi_is_of_same_series(run->mpi, c->next->mpi))
        note_clash(c, "MPI", run->mpi, c->next->mpi);
    if (strcmp(run->mpi, c->next->mpi) == 0)
        note_clash(c, "MPI build", run->build, c->next->build);
    note_clash(c, "machine", run->cpu, c->next->cpu);
}

static colltune_status check_same(ct_store *store, const ct_provenance *next, colltune_error *error)
{
    clash c = {.next = next};
    colltune_status status = ct_store_each_run(store, compare_run, &c, error);
    if (status == COLLTUNE_OK && c.what)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "%s holds results from another %s: \"%s\", where this is \"%s\". Use "
                         "another --dir",
                         store->db.path, c.what, c.before, c.now);
    free(c.before);
    return status;
}

colltune_status ct_store_begin_run(ct_store *store, const ct_provenance *provenance,
                                   colltune_error *error)
{
    CT_TRY(check_same(store, provenance, error));
    sqlite3_finalize(store->pending_run);
    CT_TRY(ct_sql_prepare(&store->db,
                          "INSERT INTO runs (source, mpi, build, transports, hosts, cpu)"
                          " VALUES (?, ?, ?, ?, ?, ?)",
                          &store->pending_run, error));
    const char *values[] = {provenance->source,     provenance->mpi,   provenance->build,
                            provenance->transports, provenance->hosts, provenance->cpu};
    for (int i = 0; i < (int)CT_LENGTH(values); i++)
        sqlite3_bind_text(store->pending_run, i + 1, values[i], -1, SQLITE_TRANSIENT);
    return COLLTUNE_OK;
}

static colltune_status open_to_write(const char *path, ct_sql *db, colltune_error *error)
{
    CT_TRY(ct_sql_open(path, &FORMAT, db, error));
    /* The rollback journal is kept, since write-ahead logging does not work on NFS or Lustre. */
    return ct_sql_execute(db, "PRAGMA journal_mode = TRUNCATE", error);
}

colltune_status ct_store_open(const char *path, bool writable, ct_store **store,
                              colltune_error *error)
{
    ct_store *opened = ct_allocate(1, sizeof *opened);
    colltune_status status = writable ? open_to_write(path, &opened->db, error)
                                      : ct_sql_open_snapshot(path, &FORMAT, &opened->db, error);
    if (status == COLLTUNE_OK)
        status = ct_rename_mpi(&opened->db, error);
    if (status != COLLTUNE_OK) {
        ct_sql_close(&opened->db);
        free(opened);
        return status;
    }
    *store = opened;
    return COLLTUNE_OK;
}

void ct_store_close(ct_store *store)
{
    if (!store)
        return;
    sqlite3_finalize(store->pending_run);
    /* Leaving this mode removes the empty journal. Without the lock it may be another's. */
    if (ct_lock_check(store->db.lock, NULL) == COLLTUNE_OK)
        ct_sql_execute(&store->db, "PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE", NULL);
    ct_sql_close(&store->db);
    free(store);
}
