#include "db/dashboard/readings.h"

#include "db/dashboard/query.h"

#include <math.h>

#define BETWEEN " WHERE series = ?1 AND (created, run) >= (?2, ?3) AND (created, run) < (?4, ?5)"
#define FORWARD " ORDER BY created, run LIMIT ?6"
#define BACKWARD " ORDER BY created DESC, run DESC LIMIT ?6"
#define READINGS "SELECT created, run, value FROM readings" BETWEEN
#define ACCEPTANCES "SELECT created, run FROM acceptances" BETWEEN
#define LAST_READINGS "SELECT * FROM (" READINGS BACKWARD ") ORDER BY created, run"

static const ct_run_position START_OF_TIME = {{""}, 0};
const ct_run_position ct_end_of_time = {{"A"}, 0};

/* The runs of a series from one position and before another. */
typedef struct {
    const ct_sql *db;
    int64_t series;
    ct_run_position from, before;
} range;

ct_run_position ct_position_of_row(sqlite3_stmt *row)
{
    ct_run_position position = {.run = sqlite3_column_int64(row, 1)};
    snprintf(position.created.text, sizeof position.created.text, "%s", ct_sql_text(row, 0));
    return position;
}

static void read_position(sqlite3_stmt *row, void *position)
{
    *(ct_run_position *)position = ct_position_of_row(row);
}

static void read_reading(sqlite3_stmt *row, void *context)
{
    ct_judged_readings *readings = context;
    CT_APPEND(*readings, (ct_judged_reading){.position = ct_position_of_row(row),
                                             .value = sqlite3_column_double(row, 2)});
}

static colltune_status select_in(range r, const char *sql, size_t limit, ct_row_reader *read,
                                 void *context, colltune_error *error)
{
    return ct_sql_query(
        r.db, sql,
        (ct_argument[]){CT_SQL_INTEGER(r.series), CT_SQL_TEXT(r.from.created.text),
                        CT_SQL_INTEGER(r.from.run), CT_SQL_TEXT(r.before.created.text),
                        CT_SQL_INTEGER(r.before.run), CT_SQL_INTEGER((int64_t)limit)},
        read, context, error);
}

static range part_of(range whole, ct_run_position from, ct_run_position before)
{
    return (range){whole.db, whole.series, from, before};
}

/* The caller frees them. */
static ct_point *points_of(const ct_judged_readings *readings)
{
    ct_point *points = ct_allocate(readings->count, sizeof *points);
    for (size_t i = 0; i < readings->count; i++)
        points[i].log = log(readings->items[i].value);
    return points;
}

/* What is read of a period, which lasts from one acceptance to the next. */
typedef struct {
    ct_judged_readings head; /* its first readings, after some of those before it */
    size_t first;            /* the first of these that is its own */
    ct_judged_readings tail; /* those to judge, after those that their verdicts remember */
    size_t end;              /* of those to judge; one more may follow, to tell an outlier */
} excerpt;

static colltune_status read_excerpt(range period, ct_run_position before, size_t wanted, excerpt *e,
                                    colltune_error *error)
{
    CT_TRY(select_in(part_of(period, START_OF_TIME, period.from), LAST_READINGS, CT_NOISE_RUNS,
                     read_reading, &e->head, error));
    e->first = e->head.count;
    CT_TRY(select_in(period, READINGS FORWARD, CT_NOISE_RUNS, read_reading, &e->head, error));
    CT_TRY(select_in(part_of(period, period.from, before), LAST_READINGS,
                     wanted + CT_MEMORY_RUNS + 1, read_reading, &e->tail, error));
    e->end = e->tail.count;
    return select_in(part_of(period, before, period.before), READINGS FORWARD, 1, read_reading,
                     &e->tail, error);
}

static void judge_excerpt(const ct_figure *figure, const excerpt *e, size_t limit,
                          ct_judged_readings *judged)
{
    const ct_judged_reading *tail = e->tail.items;
    ct_point *learnt = points_of(&e->head);
    ct_point *points = points_of(&e->tail);
    ct_learn_baselines(figure, learnt, e->first, e->head.count);
    /* The tail may start within the head. Past the head's end, its last baseline holds. */
    size_t last = e->head.count - 1;
    size_t start = e->first;
    while (start < last && e->head.items[start].position.run != tail[0].position.run)
        start++;
    for (size_t i = 0; i < e->tail.count; i++)
        points[i].baseline = learnt[start + i < last ? start + i : last].baseline;
    for (size_t i = e->end; i-- > 0 && judged->count < limit;) {
        ct_judged_reading reading = tail[i];
        reading.baseline = points[i].baseline;
        reading.verdict = ct_judge_drift(points, i, e->tail.count);
        if (reading.verdict.runs > 0)
            reading.since = tail[i + 1 - reading.verdict.runs].position.created;
        CT_APPEND(*judged, reading);
    }
    free(points);
    free(learnt);
}

colltune_status ct_judge_readings(const ct_sql *db, int64_t series, const ct_figure *figure,
                                  ct_run_position newest, size_t limit, ct_judged_readings *judged,
                                  colltune_error *error)
{
    ct_run_position before = {newest.created, newest.run + 1};
    while (judged->count < limit && *before.created.text) {
        range period = {db, series, START_OF_TIME, ct_end_of_time};
        CT_TRY(select_in(part_of(period, START_OF_TIME, before), ACCEPTANCES BACKWARD, 1,
                         read_position, &period.from, error));
        CT_TRY(select_in(part_of(period, before, ct_end_of_time), ACCEPTANCES FORWARD, 1,
                         read_position, &period.before, error));
        excerpt e = {0};
        colltune_status status = read_excerpt(period, before, limit - judged->count, &e, error);
        if (status == COLLTUNE_OK && e.end > 0 && e.head.count > e.first)
            judge_excerpt(figure, &e, limit, judged);
        free(e.head.items);
        free(e.tail.items);
        CT_TRY(status);
        before = period.from;
    }
    return COLLTUNE_OK;
}
