#include "db/import/repeats.h"

#include "db/import/growth.h"
#include "db/store/comparable.h"

#include <string.h>

/* An export rounds its times. */
static int by_time(double a_s, double b_s)
{
    return CT_COMPARE((float)a_s, (float)b_s);
}

static int by_measurement(const void *a, const void *b)
{
    int order = ct_order_measurements(a, b);
    return order
               ? order
               : by_time(((const ct_measurement *)a)->time_s, ((const ct_measurement *)b)->time_s);
}

static int by_link(const void *a, const void *b)
{
    const ct_link_sample *left = a;
    const ct_link_sample *right = b;
    int order = CT_COMPARE(left->quantity, right->quantity);
    order = order ? order : ct_layout_compare(left->layout, right->layout);
    order = order ? order : CT_COMPARE(left->bytes, right->bytes);
    return order ? order : by_time(left->time_s, right->time_s);
}

static int by_excluded(const void *a, const void *b)
{
    const ct_excluded_timing *left = a;
    const ct_excluded_timing *right = b;
    int order = strcmp(left->probe, right->probe);
    order = order ? order : ct_layout_compare(left->layout, right->layout);
    order = order ? order : CT_COMPARE(left->bytes, right->bytes);
    order = order ? order : ct_choice_compare(&left->choice, &right->choice);
    order = order ? order : CT_COMPARE(left->method, right->method);
    order = order ? order : CT_COMPARE(left->factors.count, right->factors.count);
    for (int i = 0; !order && i < left->factors.count; i++)
        order = CT_COMPARE(left->factors.values[i], right->factors.values[i]);
    return order ? order : by_time(left->time_s, right->time_s);
}

/* How often each distinct timing is held. */
typedef struct {
    ct_records distinct;
    size_t *held;
    size_t *met; /* in the file at hand */
    size_t held_in_all;
} tally;

/* Each timing's index in the tally: in the order that ct_mark_imported_parts takes. */
static size_t *places_of(const ct_records *file, const ct_records *distinct)
{
    size_t *places = ct_allocate(ct_records_count_timings(file), sizeof *places);
    size_t *next = places;
    size_t first = 0;
    for (size_t i = 0; i < file->measurements.count; i++)
        *next++ =
            CT_LOWER_BOUND(distinct->measurements, &file->measurements.items[i], by_measurement);
    for (size_t i = 0; i < file->benchmarked.count; i++)
        *next++ = CT_LOWER_BOUND(distinct->measurements, &file->benchmarked.items[i].timing,
                                 by_measurement);
    first += distinct->measurements.count;
    for (size_t i = 0; i < file->links.count; i++)
        *next++ = first + CT_LOWER_BOUND(distinct->links, &file->links.items[i], by_link);
    first += distinct->links.count;
    for (size_t i = 0; i < file->excluded.count; i++)
        *next++ = first + CT_LOWER_BOUND(distinct->excluded, &file->excluded.items[i], by_excluded);
    return places;
}

/* For each of a file's timings, whether it is a repeat of one that is held. */
static bool *repeats_among(tally *t, const size_t *places, size_t count)
{
    bool *repeats = ct_allocate(count, sizeof *repeats);
    size_t twins = 0;
    for (size_t i = 0; i < count; i++) {
        repeats[i] = t->met[places[i]]++ < t->held[places[i]];
        twins += repeats[i];
    }
    bool is_same_run = twins == count || twins == t->held_in_all;
    for (size_t i = 0; i < count; i++) {
        repeats[i] &= is_same_run;
        t->met[places[i]] = 0;
    }
    return repeats;
}

/* Returns the marks that follow this list's. */
static const bool *drop_marked(void *items, size_t *count, size_t size, const bool *marks)
{
    char *bytes = items;
    size_t all = *count;
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (!marks[i])
            memmove(bytes + (*count)++ * size, bytes + i * size, size);
    return marks + all;
}

#define DROP_MARKED(list, marks) \
    drop_marked((list).items, &(list).count, sizeof *(list).items, marks)

/* The timings as an export has them, with the benchmarks' among the measurements. */
static void add_exported(ct_records *to, const ct_records *from, ct_common_ground ground)
{
    for (size_t i = from->compared_count; i < from->measurements.count; i++)
        CT_APPEND(to->measurements, from->measurements.items[i]);
    for (size_t i = 0; i < from->benchmarked.count; i++)
        CT_APPEND(to->measurements, ct_as_compared(ground, &from->benchmarked.items[i]).timing);
    ct_records_append(to, &(ct_records){.links = from->links, .excluded = from->excluded});
}

static void keep_distinct(ct_records *timings)
{
    CT_SORT_UNIQUE(timings->measurements, by_measurement);
    CT_SORT_UNIQUE(timings->links, by_link);
    CT_SORT_UNIQUE(timings->excluded, by_excluded);
}

static void drop_from(tally *t, ct_imported_parts *parts, ct_import_file *file)
{
    ct_records *records = &file->records;
    size_t count = ct_records_count_timings(records);
    size_t *places = places_of(records, &t->distinct);
    bool *repeats = repeats_among(t, places, count);
    ct_mark_imported_parts(parts, file, repeats);
    for (size_t i = 0; i < count; i++) {
        t->held[places[i]] += !repeats[i];
        t->held_in_all += !repeats[i];
    }
    const bool *rest = DROP_MARKED(records->measurements, repeats);
    rest = DROP_MARKED(records->benchmarked, rest);
    rest = DROP_MARKED(records->links, rest);
    DROP_MARKED(records->excluded, rest);
    file->repeats = count - ct_records_count_timings(records);
    free(repeats);
    free(places);
}

void ct_drop_repeats(ct_import_file *files, int count, const ct_records *known)
{
    ct_records held = {0};
    add_exported(&held, known, ct_common_ground_of(known));
    tally t = {.held_in_all = ct_records_count_timings(&held)};
    ct_records_append(&t.distinct, &held);
    for (int i = 0; i < count; i++)
        add_exported(&t.distinct, &files[i].records, (ct_common_ground){0});
    keep_distinct(&t.distinct);
    t.held = ct_allocate(ct_records_count_timings(&t.distinct), sizeof *t.held);
    t.met = ct_allocate(ct_records_count_timings(&t.distinct), sizeof *t.met);
    size_t *places = places_of(&held, &t.distinct);
    for (size_t i = 0; i < t.held_in_all; i++)
        t.held[places[i]]++;
    free(places);
    ct_records_free(&held);
    ct_imported_parts parts = ct_imported_parts_of(&known->import_digests);
    for (int i = 0; i < count; i++)
        drop_from(&t, &parts, &files[i]);
    ct_imported_parts_free(&parts);
    free(t.met);
    free(t.held);
    ct_records_free(&t.distinct);
}

bool ct_times_a_call_twice(const ct_records *file)
{
    ct_records calls = {0};
    add_exported(&calls, file, (ct_common_ground){0});
    for (size_t i = 0; i < calls.measurements.count; i++)
        calls.measurements.items[i].time_s = 0;
    for (size_t i = 0; i < calls.links.count; i++)
        calls.links.items[i].time_s = 0;
    keep_distinct(&calls);
    bool twice = ct_records_count_timings(&calls) < ct_records_count_timings(file);
    ct_records_free(&calls);
    return twice;
}
