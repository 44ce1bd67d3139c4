#include "db/dashboard/listing.h"

#include "db/dashboard/query.h"
#include "db/dashboard/series.h"

#include <string.h>

#define LISTED "SELECT id, runs.cluster, mpi, runs.mpi_major, created, received, summary"
#define NEWEST_FIRST " ORDER BY created DESC, id DESC"

/* No member of a headline takes the place of the dashboard's own. */
static void read_run(sqlite3_stmt *row, void *rows)
{
    static const char *const added_later[] = {"runs", "drift", "series", "mpis"};
    cJSON *run = ct_json_append_object(rows);
    ct_row_to_members(row, run);
    cJSON *summary = cJSON_Parse(ct_member_text(run, "summary"));
    cJSON_DeleteItemFromObjectCaseSensitive(run, "summary");
    for (const cJSON *each = summary ? summary->child : NULL; each; each = each->next) {
        bool is_taken = ct_member(run, each->string);
        for (size_t i = 0; i < CT_LENGTH(added_later); i++)
            is_taken |= strcmp(each->string, added_later[i]) == 0;
        if (!is_taken)
            cJSON_AddItemToObject(run, each->string, cJSON_Duplicate(each, true));
    }
    cJSON_Delete(summary);
}

/* One series' part in a page of runs, which has no gap. */
typedef struct {
    int64_t series;
    const ct_figure *figure;
    ct_run_position newest;
    size_t count;
} span;

typedef CT_LIST(span) spans;

static void extend_span(sqlite3_stmt *row, void *context)
{
    spans *all = context;
    int64_t series = sqlite3_column_int64(row, 2);
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].series == series) {
            all->items[i].count++;
            return;
        }
    }
    const ct_figure *figure = ct_figure_named(ct_sql_text(row, 3));
    if (figure)
        CT_APPEND(*all, (span){series, figure, ct_position_of_row(row), 1});
}

static colltune_status flag_span(const ct_sql *db, const span *s, cJSON *run, colltune_error *error)
{
    ct_judged_readings readings = {0};
    colltune_status status =
        ct_judge_readings(db, s->series, s->figure, s->newest, s->count, &readings, error);
    for (size_t i = 0; run && i < readings.count && status == COLLTUNE_OK; run = run->next) {
        const ct_judged_reading *reading = &readings.items[i];
        if ((int64_t)ct_member_number(run, "id") != reading->position.run)
            continue;
        if (ct_is_flagged(reading->verdict))
            status = ct_describe_reading(db, s->series, reading, ct_member(run, "drift"), error);
        i++;
    }
    free(readings.items);
    return status;
}

static colltune_status flag_runs(const ct_sql *db, cJSON *rows, colltune_error *error)
{
    spans all = {0};
    colltune_status status = COLLTUNE_OK;
    for (cJSON *run = rows->child; run && status == COLLTUNE_OK; run = run->next) {
        cJSON_AddArrayToObject(run, "drift");
        status = ct_sql_query(db,
                              "SELECT created, run, series, figure FROM readings"
                              " CROSS JOIN series ON id = series WHERE run = ?",
                              (ct_argument[]){CT_SQL_INTEGER((int64_t)ct_member_number(run, "id"))},
                              extend_span, &all, error);
    }
    for (size_t i = 0; i < all.count && status == COLLTUNE_OK; i++)
        status = flag_span(db, &all.items[i], rows->child, error);
    free(all.items);
    return status;
}

colltune_status ct_list_runs(const ct_sql *db, const ct_run_filter *filter, cJSON *rows,
                             colltune_error *error)
{
    char *major = filter->mpi ? ct_mpi_major(filter->mpi) : NULL;
    char *sql = ct_format(
        LISTED " FROM runs WHERE %s AND %s AND %s" NEWEST_FIRST " LIMIT ?4",
        filter->cluster ? "cluster = ?1" : "1", major ? "mpi_major = ?2" : "1",
        filter->before ? "(created, id) < (SELECT created, id FROM runs WHERE id = ?3)" : "1");
    colltune_status status =
        ct_sql_query(db, sql,
                     (ct_argument[]){CT_SQL_TEXT(filter->cluster), CT_SQL_TEXT(major),
                                     CT_SQL_INTEGER(filter->before), CT_SQL_INTEGER(filter->limit)},
                     read_run, rows, error);
    free(sql);
    free(major);
    CT_TRY(status);
    return flag_runs(db, rows, error);
}

static cJSON *start_cluster(cJSON *rows, const cJSON *latest)
{
    cJSON *cluster = cJSON_Duplicate(latest, true);
    cJSON_AddItemToArray(rows, cluster);
    cJSON_SetNumberHelper(ct_member(cluster, "runs"), 0);
    cJSON_AddArrayToObject(cluster, "drift");
    cJSON_AddArrayToObject(cluster, "mpis");
    return cluster;
}

/* Takes over `mpi`. */
static colltune_status add_mpi(const ct_sql *db, cJSON *cluster, cJSON *mpi, colltune_error *error)
{
    cJSON_AddItemToArray(ct_member(cluster, "mpis"), mpi);
    cJSON_SetNumberHelper(ct_member(cluster, "runs"),
                          ct_member_number(cluster, "runs") + ct_member_number(mpi, "runs"));
    CT_TRY(ct_add_standing(db, ct_member_text(mpi, "cluster"), ct_member_text(mpi, "mpi"), mpi,
                           error));
    for (const cJSON *flag = ct_member(mpi, "drift")->child; flag; flag = flag->next)
        cJSON_AddItemToArray(ct_member(cluster, "drift"), cJSON_Duplicate(flag, true));
    return COLLTUNE_OK;
}

colltune_status ct_list_clusters(const ct_sql *db, const char *only, const char *only_mpi,
                                 cJSON *rows, colltune_error *error)
{
    cJSON *mpis = cJSON_CreateArray();
    char *major = only_mpi ? ct_mpi_major(only_mpi) : NULL;
    colltune_status status = ct_sql_query(
        db,
        LISTED ", mpis.runs FROM mpis CROSS JOIN runs ON id = (SELECT id FROM runs"
               " WHERE cluster = mpis.cluster AND mpi_major = mpis.mpi_major" NEWEST_FIRST
               " LIMIT 1) WHERE mpis.cluster = coalesce(?, mpis.cluster)"
               " AND mpis.mpi_major = coalesce(?, mpis.mpi_major)"
               " ORDER BY mpis.cluster, created DESC, id DESC",
        (ct_argument[]){CT_SQL_TEXT(only), CT_SQL_TEXT(major)}, read_run, mpis, error);
    free(major);
    for (cJSON *cluster = NULL; mpis->child && status == COLLTUNE_OK;) {
        cJSON *mpi = cJSON_DetachItemFromArray(mpis, 0);
        if (strcmp(ct_member_text(cluster, "cluster"), ct_member_text(mpi, "cluster")) != 0)
            cluster = start_cluster(rows, mpi);
        status = add_mpi(db, cluster, mpi, error);
    }
    cJSON_Delete(mpis);
    return status;
}
