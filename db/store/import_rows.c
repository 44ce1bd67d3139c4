#include "db/store/import_rows.h"

#define MEASUREMENT CT_CALL ", " CT_CHOICE ", time_s, spread"

static void put_measurement(ct_cursor *c, const void *item)
{
    const ct_measurement *m = item;
    ct_put_call(c, &m->call);
    ct_put_choice(c, &m->choice);
    ct_put_real(c, m->time_s);
    ct_put_real(c, m->spread);
}

static bool get_timing(ct_cursor *c, ct_measurement *m)
{
    return ct_get_call(c, &m->call) && ct_get_choice(c, &m->choice) &&
           ct_get_real(c, 1e-15, &m->time_s) && ct_get_real(c, 0, &m->spread);
}

static bool get_measurement(ct_cursor *c, ct_records *records)
{
    ct_measurement m = {0};
    bool sound = get_timing(c, &m);
    CT_APPEND(records->measurements, m);
    return sound;
}

const ct_row_format ct_measurement_rows = {"measurements", MEASUREMENT, put_measurement,
                                           get_measurement, NULL};

static void put_benchmarked(ct_cursor *c, const void *item)
{
    const ct_benchmark_timing *t = item;
    put_measurement(c, &t->timing);
    ct_put_real(c, t->average_s);
    ct_put_int(c, t->lacks_slowest);
    ct_put_text(c, t->datatype);
}

static bool get_benchmarked(ct_cursor *c, ct_records *records)
{
    ct_benchmark_timing t = {0};
    int lacks_slowest = 0;
    bool sound = get_timing(c, &t.timing) && ct_get_real(c, 0, &t.average_s) &&
                 ct_get_int(c, 0, &lacks_slowest) && (ct_get_name(c, t.datatype) || !t.datatype[0]);
    t.lacks_slowest = lacks_slowest;
    CT_APPEND(records->benchmarked, t);
    return sound && (!t.lacks_slowest || t.average_s > 0);
}

const ct_row_format ct_benchmark_rows = {"benchmarks",
                                         MEASUREMENT ", average_s, lacks_slowest, datatype",
                                         put_benchmarked, get_benchmarked, NULL};

static void put_digest(ct_cursor *c, const void *item)
{
    ct_put_int(c, *(const int64_t *)item);
}

static bool get_digest(ct_cursor *c, ct_records *records)
{
    CT_APPEND(records->import_digests, (uint64_t)sqlite3_column_int64(c->statement, c->column));
    return true;
}

const ct_row_format ct_import_digest_rows = {"imports", "digest", put_digest, get_digest, NULL};
