#include "db/dashboard/schema.h"

#include "db/dashboard/figures.h"
#include "db/dashboard/query.h"
#include "db/result/result.h"
#include "src/core/memory.h"

#include <inttypes.h>
#include <math.h>

#define NOW "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"

#define DOCUMENTS \
    "CREATE TABLE documents (run INTEGER PRIMARY KEY REFERENCES runs, text TEXT NOT NULL);"

/* A series is one figure of like runs. An acceptance starts a new baseline at one of its readings.
 */
#define OTHER_TABLES                                                                              \
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, cluster TEXT NOT NULL,"             \
    " mpi TEXT NOT NULL, mpi_major TEXT NOT NULL, created TEXT NOT NULL,"                         \
    " received TEXT NOT NULL, summary TEXT NOT NULL, digest INTEGER NOT NULL);"                   \
    "CREATE INDEX by_time ON runs (created, id);"                                                 \
    "CREATE INDEX by_cluster ON runs (cluster, created, id);"                                     \
    "CREATE INDEX by_mpi ON runs (cluster, mpi_major, created, id);"                              \
    "CREATE INDEX by_digest ON runs (digest);"                                                    \
    "CREATE TABLE mpis (cluster TEXT, mpi_major TEXT, runs INTEGER NOT NULL,"                     \
    " PRIMARY KEY (cluster, mpi_major));"                                                         \
    "CREATE TABLE series (id INTEGER PRIMARY KEY AUTOINCREMENT, cluster TEXT NOT NULL,"           \
    " mpi_major TEXT NOT NULL, figure TEXT NOT NULL, digest INTEGER NOT NULL,"                    \
    " setup TEXT NOT NULL, UNIQUE (cluster, mpi_major, figure, digest));"                         \
    "CREATE TABLE readings (series INTEGER, created TEXT, run INTEGER, value REAL NOT NULL,"      \
    " PRIMARY KEY (series, created, run)) WITHOUT ROWID;"                                         \
    "CREATE INDEX by_run ON readings (run);"                                                      \
    "CREATE TABLE acceptances (series INTEGER, created TEXT, run INTEGER, note TEXT,"             \
    " accepted TEXT NOT NULL DEFAULT (" NOW "), PRIMARY KEY (series, created, run));"             \
    "CREATE TRIGGER added AFTER INSERT ON runs BEGIN"                                             \
    " INSERT OR IGNORE INTO mpis VALUES (new.cluster, new.mpi_major, 0);"                         \
    " UPDATE mpis SET runs = runs + 1"                                                            \
    " WHERE cluster = new.cluster AND mpi_major = new.mpi_major; END;"                            \
    "CREATE TRIGGER removed AFTER DELETE ON runs BEGIN"                                           \
    " DELETE FROM documents WHERE run = old.id; DELETE FROM readings WHERE run = old.id;"         \
    " UPDATE mpis SET runs = runs - 1 WHERE cluster = old.cluster AND mpi_major = old.mpi_major;" \
    " DELETE FROM mpis WHERE runs = 0; END;"

static const ct_sql_format FORMAT = {
    .name = "a dashboard's store",
    .application_id = 0x434F4C44,
    .version = 2,
    .schema = DOCUMENTS OTHER_TABLES,
    .busy_timeout_ms = 5000,
    .write_ahead = true,
};

/* No document can make a listing long. */
enum { MOST_SUMMARY_MEMBERS = 64, MOST_SUMMARY_FILES = 16 };

static char *summary_of(const cJSON *result)
{
    cJSON *summary = cJSON_CreateObject();
    cJSON_AddNumberToObject(summary, "timings", ct_member_number(result, "timings"));
    cJSON_AddNumberToObject(summary, "warnings", cJSON_GetArraySize(ct_member(result, "warnings")));
    cJSON *files = cJSON_AddArrayToObject(summary, "files");
    for (const cJSON *each = ct_member(result, "files")->child; each; each = each->next)
        if (cJSON_GetArraySize(files) < MOST_SUMMARY_FILES)
            ct_json_append_text(files, ct_member_text(each, "name"));
    for (const cJSON *each = ct_member(result, "headline")->child; each; each = each->next)
        if (cJSON_GetArraySize(summary) < MOST_SUMMARY_MEMBERS && ct_is_label(each->string) &&
            (cJSON_IsNumber(each) || (cJSON_IsString(each) && ct_is_label(each->valuestring))))
            cJSON_AddItemToObject(summary, each->string, cJSON_Duplicate(each, false));
    char *text = ct_json_line(summary);
    cJSON_Delete(summary);
    return text;
}

static colltune_status add_reading(const ct_sql *db, const ct_figure *figure, const cJSON *result,
                                   int64_t run, colltune_error *error)
{
    double value = ct_figure_value(figure, result);
    if (isnan(value))
        return COLLTUNE_OK;
    ct_setup setup = ct_figure_setup(figure, result);
    ct_argument arguments[] = {CT_SQL_INTEGER(run), CT_SQL_TEXT(figure->key),
                               CT_SQL_INTEGER(setup.digest), CT_SQL_TEXT(setup.text),
                               CT_SQL_REAL(value)};
    colltune_status status = ct_sql_query(
        db,
        "INSERT INTO series (cluster, mpi_major, figure, digest, setup)"
        " SELECT cluster, mpi_major, ?2, ?3, ?4 FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1"
        " FROM series s WHERE (s.cluster, s.mpi_major, s.figure, s.digest) ="
        " (runs.cluster, runs.mpi_major, ?2, ?3))",
        arguments, NULL, NULL, error);
    if (status == COLLTUNE_OK)
        status = ct_sql_query(db,
                              "INSERT INTO readings SELECT series.id, created, ?1, ?5 FROM runs"
                              " JOIN series USING (cluster, mpi_major)"
                              " WHERE runs.id = ?1 AND figure = ?2 AND series.digest = ?3",
                              arguments, NULL, NULL, error);
    free(setup.text);
    return status;
}

colltune_status ct_schema_add_run(const ct_sql *db, const cJSON *result, ct_run_entry *entry,
                                  colltune_error *error)
{
    const char *mpi = ct_member_text(result, "mpi");
    char *major = ct_mpi_major(mpi);
    char *summary = summary_of(result);
    colltune_status status = ct_sql_query(
        db, "INSERT INTO runs VALUES (nullif(?, 0), ?, ?, ?, ?, coalesce(?, " NOW "), ?, ?)",
        (ct_argument[]){
            CT_SQL_INTEGER(entry->id), CT_SQL_TEXT(ct_member_text(result, "cluster")),
            CT_SQL_TEXT(mpi), CT_SQL_TEXT(major), CT_SQL_TEXT(ct_member_text(result, "created")),
            CT_SQL_TEXT(entry->received), CT_SQL_TEXT(summary), CT_SQL_INTEGER(entry->digest)},
        NULL, NULL, error);
    free(summary);
    free(major);
    CT_TRY(status);
    entry->id = sqlite3_last_insert_rowid(db->handle);
    for (const ct_figure *figure = ct_figures; figure->key; figure++)
        CT_TRY(add_reading(db, figure, result, entry->id, error));
    return COLLTUNE_OK;
}

typedef struct {
    const ct_sql *db;
    colltune_status status;
    colltune_error *error;
} migration;

static void add_run_again(sqlite3_stmt *row, void *context)
{
    migration *m = context;
    if (m->status != COLLTUNE_OK)
        return;
    ct_run_entry entry = {sqlite3_column_int64(row, 0), ct_sql_text(row, 1),
                          sqlite3_column_int64(row, 2)};
    /* It was checked when it came, and a stricter check must not lock the store. */
    cJSON *result = cJSON_Parse(ct_sql_text(row, 3));
    m->status = result ? ct_schema_add_run(m->db, result, &entry, m->error)
                       : CT_FAIL(m->error, COLLTUNE_ERR_INPUT,
                                 "%s: cannot upgrade it, since run %" PRId64 " is damaged",
                                 m->db->path, entry.id);
    cJSON_Delete(result);
}

/* The count of ids is kept too, so that a link to a deleted run never leads to another. */
static colltune_status upgrade_version_1(const ct_sql *db, colltune_error *error)
{
    CT_TRY(ct_sql_execute(
        db,
        "CREATE TABLE old_runs AS SELECT id, received, digest FROM runs;"
        "CREATE TABLE old_counts AS SELECT * FROM sqlite_sequence;"
        "DROP TABLE runs; DROP TABLE clusters;" OTHER_TABLES
        "INSERT INTO sqlite_sequence SELECT * FROM old_counts; DROP TABLE old_counts",
        error));
    migration m = {db, COLLTUNE_OK, error};
    CT_TRY(ct_sql_query(db,
                        "SELECT id, received, digest, text FROM old_runs"
                        " LEFT JOIN documents ON run = id",
                        NULL, add_run_again, &m, error));
    CT_TRY(m.status);
    return ct_sql_execute(db, "DROP TABLE old_runs; PRAGMA user_version = 2", error);
}

colltune_status ct_schema_open(const char *path, ct_sql *db, colltune_error *error)
{
    CT_TRY(ct_sql_open(path, &FORMAT, db, error));
    CT_TRY(ct_sql_execute(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL", error));
    if (db->version == FORMAT.version)
        return COLLTUNE_OK;
    CT_TRY(ct_sql_begin(db, error));
    return ct_sql_end(db, upgrade_version_1(db, error), error);
}
