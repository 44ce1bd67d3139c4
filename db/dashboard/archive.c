#include "db/dashboard/archive.h"

#include "db/dashboard/drift.h"
#include "db/result/result.h"
#include "db/store/sql.h"
#include "src/core/lines.h"
#include "src/core/memory.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* Documents lie apart, so that a listing reads only small rows. `network` and `scope` say which
 * runs are alike enough for their links, and for their gains, to be compared. */
static const char SCHEMA[] =
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, cluster TEXT NOT NULL,"
    " mpi TEXT NOT NULL, created TEXT NOT NULL,"
    " received TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),"
    " nodes INTEGER, ppn INTEGER, timings INTEGER, warnings INTEGER, path TEXT, latency_us REAL,"
    " bandwidth_mb_per_s REAL, library_gain REAL, selector_gain REAL,"
    " network TEXT NOT NULL, scope TEXT NOT NULL, digest INTEGER NOT NULL);"
    "CREATE TABLE documents (run INTEGER PRIMARY KEY REFERENCES runs, text TEXT NOT NULL);"
    "CREATE TABLE clusters (name TEXT PRIMARY KEY, runs INTEGER NOT NULL);"
    "CREATE INDEX by_time ON runs (created, id);"
    "CREATE INDEX by_cluster ON runs (cluster, created, id);"
    "CREATE INDEX by_network ON runs (cluster, network, created, id);"
    "CREATE INDEX by_scope ON runs (cluster, scope, created, id);"
    "CREATE INDEX by_digest ON runs (digest);"
    "CREATE TRIGGER added AFTER INSERT ON runs BEGIN"
    " INSERT OR IGNORE INTO clusters VALUES (new.cluster, 0);"
    " UPDATE clusters SET runs = runs + 1 WHERE name = new.cluster; END;"
    "CREATE TRIGGER removed AFTER DELETE ON runs BEGIN DELETE FROM documents WHERE run = old.id;"
    " UPDATE clusters SET runs = runs - 1 WHERE name = old.cluster;"
    " DELETE FROM clusters WHERE runs = 0; END;";

static const ct_sql_format FORMAT = {
    "a dashboard's store", .application_id = 0x434F4C44, .version = 1,
    .schema = SCHEMA,      .busy_timeout_ms = 5000,      .write_ahead = true};

#define LISTED                                                                   \
    "id, cluster, mpi, created, received, nodes, ppn, timings, warnings, path, " \
    "latency_us, bandwidth_mb_per_s, library_gain, selector_gain"

#define EARLIER(figures, alike)                                                         \
    "SELECT " figures " FROM runs WHERE (cluster, " alike ") = (SELECT cluster, " alike \
    " FROM runs WHERE id = ?1) AND (created, id) < (?2, ?1) ORDER BY created DESC, id DESC LIMIT ?3"

/* A gain depends on which calls were raced, so it is judged only once its scatter is known. */
static const struct {
    const char *query;
    size_t fewest_runs;
} BASELINES[] = {
    {EARLIER("latency_us, bandwidth_mb_per_s", "network"), 1},
    {EARLIER("library_gain, selector_gain", "scope"), CT_RUNS_FOR_SCATTER},
};

enum { FIGURES_PER_BASELINE = 2 };

struct ct_archive {
    ct_sql db;
    pthread_mutex_t lock;
    sqlite3_stmt *baselines[CT_LENGTH(BASELINES)];
};

static colltune_status set_up(ct_archive *archive, const char *path, colltune_error *error)
{
    CT_TRY(ct_sql_open(path, &FORMAT, &archive->db, error));
    CT_TRY(ct_sql_execute(&archive->db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
                          error));
    for (size_t i = 0; i < CT_LENGTH(BASELINES); i++)
        CT_TRY(ct_sql_prepare(&archive->db, BASELINES[i].query, &archive->baselines[i], error));
    return COLLTUNE_OK;
}

colltune_status ct_archive_open(const char *path, ct_archive **archive, colltune_error *error)
{
    ct_archive *opened = ct_allocate(1, sizeof *opened);
    pthread_mutex_init(&opened->lock, NULL);
    colltune_status status = set_up(opened, path, error);
    if (status == COLLTUNE_OK)
        *archive = opened;
    else
        ct_archive_close(opened);
    return status;
}

void ct_archive_close(ct_archive *archive)
{
    if (!archive)
        return;
    for (size_t i = 0; i < CT_LENGTH(BASELINES); i++)
        sqlite3_finalize(archive->baselines[i]);
    ct_sql_close(&archive->db);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
}

/* Another version of an MPI counts as alike, since what an upgrade changes is worth a flag. */
static char *likeness(const cJSON *result, bool of_gains)
{
    const cJSON *headline = ct_member(result, "headline");
    const char *mpi = ct_member_text(result, "mpi");
    int family = (int)strcspn(mpi, "0123456789");
    if (!of_gains)
        return ct_format("%.*s %s", family, mpi, ct_member_text(headline, "path"));
    return ct_format("%.*s %.0fx%.0f %d %d", family, mpi, ct_member_number(headline, "nodes"),
                     ct_member_number(headline, "ppn"),
                     cJSON_GetArraySize(ct_member(result, "collectives")),
                     cJSON_GetArraySize(ct_member(result, "assumptions")));
}

static colltune_status insert_run(ct_archive *archive, const cJSON *result, int64_t digest,
                                  colltune_error *error)
{
    static const char *const texts[] = {"cluster", "mpi", "created"};
    static const char *const figures[] = {
        "nodes", "ppn", "latency_us", "bandwidth_mb_per_s", "library_gain", "selector_gain"};
    const cJSON *headline = ct_member(result, "headline");
    sqlite3_stmt *s = NULL;
    CT_TRY(ct_sql_prepare(
        &archive->db,
        "INSERT INTO runs (cluster, mpi, created, nodes, ppn, latency_us,"
        " bandwidth_mb_per_s, library_gain, selector_gain, path, timings, warnings,"
        " network, scope, digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        &s, error));
    int column = 0;
    for (size_t i = 0; i < CT_LENGTH(texts); i++)
        sqlite3_bind_text(s, ++column, ct_member_text(result, texts[i]), -1, SQLITE_STATIC);
    /* SQLite stores a NAN as NULL. */
    for (size_t i = 0; i < CT_LENGTH(figures); i++)
        sqlite3_bind_double(s, ++column, ct_member_number(headline, figures[i]));
    sqlite3_bind_text(s, ++column, cJSON_GetStringValue(ct_member(headline, "path")), -1,
                      SQLITE_STATIC);
    sqlite3_bind_double(s, ++column, ct_member_number(result, "timings"));
    sqlite3_bind_int(s, ++column, cJSON_GetArraySize(ct_member(result, "warnings")));
    sqlite3_bind_text(s, ++column, likeness(result, false), -1, free);
    sqlite3_bind_text(s, ++column, likeness(result, true), -1, free);
    sqlite3_bind_int64(s, ++column, digest);
    return ct_sql_finish(&archive->db, s, NULL, error);
}

static colltune_status add(ct_archive *archive, const cJSON *result, const char *text, int64_t *run,
                           bool *is_new, colltune_error *error)
{
    /* It only narrows the search: two documents are the same if their texts are. */
    int64_t digest = (int64_t)(ct_text_digest(0, text, strchr(text, '\0')) >> 1);
    sqlite3_stmt *s = NULL;
    CT_TRY(ct_sql_prepare(
        &archive->db,
        "SELECT id FROM runs CROSS JOIN documents ON run = id WHERE digest = ? AND text = ?", &s,
        error));
    sqlite3_bind_int64(s, 1, digest);
    sqlite3_bind_text(s, 2, text, -1, SQLITE_STATIC);
    CT_TRY(ct_sql_finish(&archive->db, s, run, error));
    *is_new = *run == 0;
    if (*is_new) {
        CT_TRY(insert_run(archive, result, digest, error));
        *run = sqlite3_last_insert_rowid(archive->db.handle);
        CT_TRY(ct_sql_prepare(&archive->db, "INSERT INTO documents VALUES (?, ?)", &s, error));
        sqlite3_bind_int64(s, 1, *run);
        sqlite3_bind_text(s, 2, text, -1, SQLITE_STATIC);
        CT_TRY(ct_sql_finish(&archive->db, s, NULL, error));
    }
    return COLLTUNE_OK;
}

colltune_status ct_archive_add(ct_archive *archive, const cJSON *result, int64_t *run, bool *is_new,
                               colltune_error *error)
{
    /* Printed afresh, so that white space and line ends make no difference. */
    char *text = ct_json_line(result);
    pthread_mutex_lock(&archive->lock);
    colltune_status status = ct_sql_begin(&archive->db, error);
    if (status == COLLTUNE_OK)
        status = ct_sql_end(&archive->db, add(archive, result, text, run, is_new, error), error);
    pthread_mutex_unlock(&archive->lock);
    free(text);
    return status;
}

colltune_status ct_archive_fetch(ct_archive *archive, int64_t run, char **text,
                                 colltune_error *error)
{
    pthread_mutex_lock(&archive->lock);
    sqlite3_stmt *s = NULL;
    colltune_status status =
        ct_sql_prepare(&archive->db, "SELECT text FROM documents WHERE run = ?", &s, error);
    if (status == COLLTUNE_OK) {
        sqlite3_bind_int64(s, 1, run);
        int code = sqlite3_step(s);
        *text = code == SQLITE_ROW ? ct_format("%s", ct_sql_text(s, 0)) : NULL;
        status = ct_sql_check(&archive->db, code, error);
    }
    sqlite3_finalize(s);
    pthread_mutex_unlock(&archive->lock);
    return status;
}

/* Judged when a run is read, so that one which is uploaded late takes its place in time. */
static colltune_status add_drift(const ct_archive *archive, size_t baseline, cJSON *run,
                                 colltune_error *error)
{
    sqlite3_stmt *s = archive->baselines[baseline];
    double earlier[FIGURES_PER_BASELINE][CT_BASELINE_RUNS] = {0};
    size_t counts[FIGURES_PER_BASELINE] = {0};
    sqlite3_bind_int64(s, 1, (int64_t)ct_member_number(run, "id"));
    sqlite3_bind_text(s, 2, ct_member_text(run, "created"), -1, SQLITE_TRANSIENT);
    sqlite3_bind_int(s, 3, CT_BASELINE_RUNS);
    while (sqlite3_step(s) == SQLITE_ROW)
        for (int k = 0; k < FIGURES_PER_BASELINE; k++)
            if (sqlite3_column_double(s, k) > 0)
                earlier[k][counts[k]++] = sqlite3_column_double(s, k);
    CT_TRY(ct_sql_check(&archive->db, sqlite3_reset(s), error));
    for (int k = 0; k < FIGURES_PER_BASELINE; k++) {
        const char *figure = sqlite3_column_name(s, k);
        double value = ct_member_number(run, figure);
        double usual = 0;
        if (!(value > 0) || counts[k] < BASELINES[baseline].fewest_runs ||
            !ct_has_drifted(value, earlier[k], counts[k], &usual))
            continue;
        cJSON *row = ct_json_append_object(ct_member(run, "drift"));
        cJSON_AddStringToObject(row, "figure", figure);
        cJSON_AddNumberToObject(row, "change", round(1e3 * (value / usual - 1)) / 1e3);
    }
    return COLLTUNE_OK;
}

static colltune_status read_run(const ct_archive *archive, sqlite3_stmt *s, cJSON *run,
                                colltune_error *error)
{
    for (int k = 0; k < sqlite3_column_count(s); k++) {
        const char *name = sqlite3_column_name(s, k);
        if (sqlite3_column_type(s, k) == SQLITE_TEXT)
            cJSON_AddStringToObject(run, name, ct_sql_text(s, k));
        else if (sqlite3_column_type(s, k) != SQLITE_NULL)
            cJSON_AddNumberToObject(run, name, sqlite3_column_double(s, k));
    }
    cJSON_AddArrayToObject(run, "drift");
    for (size_t i = 0; i < CT_LENGTH(BASELINES); i++)
        CT_TRY(add_drift(archive, i, run, error));
    return COLLTUNE_OK;
}

static colltune_status list(ct_archive *archive, const char *sql, const ct_run_filter *filter,
                            cJSON *rows, colltune_error *error)
{
    pthread_mutex_lock(&archive->lock);
    sqlite3_stmt *s = NULL;
    colltune_status status = ct_sql_prepare(&archive->db, sql, &s, error);
    if (status == COLLTUNE_OK && filter) {
        sqlite3_bind_text(s, 1, filter->cluster, -1, SQLITE_STATIC);
        sqlite3_bind_int64(s, 2, filter->before);
        sqlite3_bind_int(s, 3, filter->limit);
    }
    for (int code = 0; status == COLLTUNE_OK && (code = sqlite3_step(s)) != SQLITE_DONE;)
        status = code == SQLITE_ROW ? read_run(archive, s, ct_json_append_object(rows), error)
                                    : ct_sql_check(&archive->db, code, error);
    sqlite3_finalize(s);
    pthread_mutex_unlock(&archive->lock);
    return status;
}

colltune_status ct_archive_list_runs(ct_archive *archive, const ct_run_filter *filter, cJSON *rows,
                                     colltune_error *error)
{
    char *sql = ct_format(
        "SELECT " LISTED " FROM runs WHERE %s AND %s ORDER BY created DESC, id DESC LIMIT ?3",
        filter->cluster ? "cluster = ?1" : "1",
        filter->before ? "(created, id) < (SELECT created, id FROM runs WHERE id = ?2)" : "1");
    colltune_status status = list(archive, sql, filter, rows, error);
    free(sql);
    return status;
}

colltune_status ct_archive_list_clusters(ct_archive *archive, cJSON *rows, colltune_error *error)
{
    return list(
        archive,
        "SELECT " LISTED ", clusters.runs FROM clusters CROSS JOIN runs ON id = (SELECT id"
        " FROM runs WHERE cluster = name ORDER BY created DESC, id DESC LIMIT 1) ORDER BY name",
        NULL, rows, error);
}
