#include "db/repeats.h"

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

static int by_aside(const void *a, const void *b)
{
    const ct_aside *left = a;
    const ct_aside *right = b;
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

ct_records ct_known_timings(const ct_records *records)
{
    ct_records known = {0};
    ct_records_append(&known, records);
    CT_SORT(known.measurements, by_measurement);
    CT_SORT(known.links, by_link);
    CT_SORT(known.asides, by_aside);
    return known;
}

/* Returns how many items have a known twin of their own, and with `drop` takes those out. */
static size_t match(void *items, size_t *count, const void *known, size_t known_count, size_t size,
                    ct_order order, bool drop)
{
    if (known_count == 0)
        return 0;
    const char *sorted = known;
    size_t *taken = ct_allocate(known_count + 1, sizeof *taken); /* of each run of equal ones */
    size_t twins = 0;
    for (size_t i = 0; i < *count; i++) {
        char *item = (char *)items + i * size;
        size_t first = ct_lower_bound(item, sorted, known_count, size, order);
        size_t twin = first + taken[first];
        if (twin < known_count && order(item, sorted + twin * size) == 0) {
            taken[first]++;
            twins++;
        } else if (drop) {
            memmove(item - twins * size, item, size);
        }
    }
    free(taken);
    *count -= drop ? twins : 0;
    return twins;
}

#define MATCH(list, order)                                                           \
    match(file->list.items, &file->list.count, known->list.items, known->list.count, \
          sizeof *file->list.items, order, drop)

static size_t match_all(ct_records *file, const ct_records *known, bool drop)
{
    return MATCH(measurements, by_measurement) + MATCH(links, by_link) + MATCH(asides, by_aside);
}

size_t ct_drop_repeats(ct_records *file, const ct_records *known)
{
    size_t twins = match_all(file, known, false);
    bool repeats =
        twins == ct_records_count_timings(file) || twins == ct_records_count_timings(known);
    return repeats ? match_all(file, known, true) : 0;
}
