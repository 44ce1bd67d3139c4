#include "db/import/repeats.h"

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

/* Each timing's index in the tally: the measurements, then the links, then the excluded ones. */
static size_t *places_of(const ct_records *file, const ct_records *distinct)
{
    size_t *places = ct_allocate(ct_records_count_timings(file), sizeof *places);
    size_t *next = places;
    size_t first = 0;
    for (size_t i = 0; i < file->measurements.count; i++)
        *next++ =
            CT_LOWER_BOUND(distinct->measurements, &file->measurements.items[i], by_measurement);
    first += distinct->measurements.count;
    for (size_t i = 0; i < file->links.count; i++)
        *next++ = first + CT_LOWER_BOUND(distinct->links, &file->links.items[i], by_link);
    first += distinct->links.count;
    for (size_t i = 0; i < file->excluded.count; i++)
        *next++ = first + CT_LOWER_BOUND(distinct->excluded, &file->excluded.items[i], by_excluded);
    return places;
}

/* Adds a file to the tally, and returns for each of its timings whether it is a repeat. */
static bool *take_in(tally *t, const ct_records *file)
{
    size_t count = ct_records_count_timings(file);
    size_t *places = places_of(file, &t->distinct);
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
        t->held[places[i]] += !repeats[i];
        t->held_in_all += !repeats[i];
    }
    free(places);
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

void ct_drop_repeats(ct_records *files, int count, const ct_records *known, size_t *dropped)
{
    tally t = {0};
    ct_records_append(&t.distinct, known);
    for (int i = 0; i < count; i++)
        ct_records_append(&t.distinct, &files[i]);
    CT_SORT_UNIQUE(t.distinct.measurements, by_measurement);
    CT_SORT_UNIQUE(t.distinct.links, by_link);
    CT_SORT_UNIQUE(t.distinct.excluded, by_excluded);
    t.held = ct_allocate(ct_records_count_timings(&t.distinct), sizeof *t.held);
    t.met = ct_allocate(ct_records_count_timings(&t.distinct), sizeof *t.met);
    free(take_in(&t, known));
    for (int i = 0; i < count; i++) {
        size_t before = ct_records_count_timings(&files[i]);
        bool *repeats = take_in(&t, &files[i]);
        const bool *rest = DROP_MARKED(files[i].measurements, repeats);
        rest = DROP_MARKED(files[i].links, rest);
        DROP_MARKED(files[i].excluded, rest);
        dropped[i] = before - ct_records_count_timings(&files[i]);
        free(repeats);
    }
    free(t.met);
    free(t.held);
    ct_records_free(&t.distinct);
}
