#include "db/dashboard/series.h"

#include "db/dashboard/query.h"

#include <math.h>

#define NEWEST_FIRST " ORDER BY created DESC, run DESC"

static const char *const STATE_NAMES[] = {
    [CT_STEADY] = "steady",   [CT_OUTLIER] = "outlier",       [CT_UNCONFIRMED] = "unconfirmed",
    [CT_DRIFTED] = "drifted", [CT_RECOVERING] = "recovering",
};

/* JSON has no infinity, which absurd figures could otherwise reach. */
static void add_rounded(cJSON *object, const char *key, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", fmin(value, 1e308));
    cJSON_AddNumberToObject(object, key, strtod(text, NULL));
}

static void add_reading(cJSON *object, const ct_judged_reading *reading)
{
    const ct_baseline *baseline = &reading->baseline;
    cJSON_AddNumberToObject(object, "run", (double)reading->position.run);
    cJSON_AddStringToObject(object, "created", reading->position.created.text);
    cJSON_AddNumberToObject(object, "value", reading->value);
    add_rounded(object, "baseline", exp(baseline->centre));
    add_rounded(object, "low", exp(baseline->centre - baseline->slack));
    add_rounded(object, "high", exp(baseline->centre + baseline->slack));
    cJSON_AddStringToObject(object, "state", STATE_NAMES[reading->verdict.state]);
}

colltune_status ct_describe_reading(const ct_sql *db, int64_t series,
                                    const ct_judged_reading *reading, cJSON *rows,
                                    colltune_error *error)
{
    cJSON *row = ct_json_append_object(rows);
    CT_TRY(
        ct_sql_query(db,
                     "SELECT figure, mpi, setup, series.id AS series FROM series, runs"
                     " WHERE series.id = ? AND runs.id = ?",
                     (ct_argument[]){CT_SQL_INTEGER(series), CT_SQL_INTEGER(reading->position.run)},
                     ct_row_to_members, row, error));
    add_reading(row, reading);
    const ct_baseline *baseline = &reading->baseline;
    add_rounded(row, "change",
                round(1e3 * expm1(log(reading->value) - baseline->centre)) / 1e3 + 0);
    add_rounded(row, "noise", round(1e3 * baseline->noise) / 1e3);
    cJSON_AddNumberToObject(row, "baseline_runs", (double)baseline->runs);
    const ct_figure *figure = ct_figure_named(ct_member_text(row, "figure"));
    if (!figure || !ct_is_flagged(reading->verdict))
        return COLLTUNE_OK;
    cJSON_AddBoolToObject(row, "worse",
                          (reading->verdict.direction < 0) == figure->higher_is_better);
    if (reading->verdict.runs > 0) {
        cJSON_AddStringToObject(row, "since", reading->since.text);
        cJSON_AddNumberToObject(row, "runs", (double)reading->verdict.runs);
    }
    return COLLTUNE_OK;
}

static colltune_status add_latest(const ct_sql *db, int64_t series, const ct_figure *figure,
                                  cJSON *all, cJSON *flagged, colltune_error *error)
{
    ct_judged_readings latest = {0};
    colltune_status status =
        ct_judge_readings(db, series, figure, ct_end_of_time, 1, &latest, error);
    if (status == COLLTUNE_OK && latest.count > 0)
        status = ct_describe_reading(db, series, latest.items, all, error);
    if (status == COLLTUNE_OK && latest.count > 0 && ct_is_flagged(latest.items->verdict))
        status = ct_describe_reading(db, series, latest.items, flagged, error);
    free(latest.items);
    return status;
}

colltune_status ct_add_standing(const ct_sql *db, const char *cluster, const char *mpi,
                                cJSON *object, colltune_error *error)
{
    cJSON *flagged = cJSON_AddArrayToObject(object, "drift");
    cJSON *all = cJSON_AddArrayToObject(object, "series");
    cJSON *rows = cJSON_CreateArray();
    char *major = ct_mpi_major(mpi);
    colltune_status status = ct_sql_query(
        db, "SELECT id, figure FROM series WHERE cluster = ? AND mpi_major = ? ORDER BY id",
        (ct_argument[]){CT_SQL_TEXT(cluster), CT_SQL_TEXT(major)}, ct_row_to_item, rows, error);
    for (const cJSON *row = rows->child; row && status == COLLTUNE_OK; row = row->next) {
        const ct_figure *figure = ct_figure_named(ct_member_text(row, "figure"));
        if (figure)
            status =
                add_latest(db, (int64_t)ct_member_number(row, "id"), figure, all, flagged, error);
    }
    free(major);
    cJSON_Delete(rows);
    return status;
}

colltune_status ct_add_history(const ct_sql *db, int64_t series, int limit, cJSON *object,
                               colltune_error *error)
{
    ct_argument id[] = {CT_SQL_INTEGER(series), CT_SQL_INTEGER(limit)};
    CT_TRY(ct_sql_query(db, "SELECT id AS series, cluster, figure, setup FROM series WHERE id = ?",
                        id, ct_row_to_members, object, error));
    const ct_figure *figure = ct_figure_named(ct_member_text(object, "figure"));
    if (!figure)
        return COLLTUNE_OK;
    CT_TRY(ct_sql_query(db,
                        "SELECT run, created, accepted, note FROM acceptances"
                        " WHERE series = ?" NEWEST_FIRST " LIMIT ?",
                        id, ct_row_to_item, cJSON_AddArrayToObject(object, "acceptances"), error));
    ct_judged_readings readings = {0};
    colltune_status status =
        ct_judge_readings(db, series, figure, ct_end_of_time, (size_t)limit + 1, &readings, error);
    cJSON *rows = cJSON_AddArrayToObject(object, "readings");
    for (size_t i = 0; i < readings.count && i < (size_t)limit; i++)
        add_reading(ct_json_append_object(rows), &readings.items[i]);
    cJSON_AddBoolToObject(object, "more", readings.count > (size_t)limit);
    free(readings.items);
    return status;
}

static colltune_status change_one(const ct_sql *db, const char *sql, const ct_argument *arguments,
                                  bool *was_found, colltune_error *error)
{
    CT_TRY(ct_sql_begin(db, error));
    colltune_status status = ct_sql_query(db, sql, arguments, NULL, NULL, error);
    *was_found = sqlite3_changes(db->handle) > 0;
    return ct_sql_end(db, status, error);
}

colltune_status ct_accept_level(const ct_sql *db, int64_t series, int64_t run, const char *note,
                                bool *was_found, colltune_error *error)
{
    return change_one(
        db,
        "INSERT OR REPLACE INTO acceptances (series, created, run, note)"
        " SELECT series, created, run, ?3 FROM readings"
        " WHERE series = ?1 AND ?2 IN (0, run)" NEWEST_FIRST " LIMIT 1",
        (ct_argument[]){CT_SQL_INTEGER(series), CT_SQL_INTEGER(run), CT_SQL_TEXT(note)}, was_found,
        error);
}

colltune_status ct_undo_acceptance(const ct_sql *db, int64_t series, bool *was_found,
                                   colltune_error *error)
{
    return change_one(db,
                      "DELETE FROM acceptances WHERE rowid = (SELECT rowid FROM acceptances"
                      " WHERE series = ?" NEWEST_FIRST " LIMIT 1)",
                      (ct_argument[]){CT_SQL_INTEGER(series)}, was_found, error);
}
