#include "db/store/comparable.h"

#include <string.h>

static unsigned bit_of(const ct_measurement *m)
{
    return 1U << m->call.collective;
}

static bool has_odd_datatype(ct_common_ground ground, const ct_benchmark_timing *t)
{
    return ground.untyped & bit_of(&t->timing) &&
           ct_collectives[t->timing.call.collective].reduces &&
           strcmp(t->datatype, CT_CHAR_DATATYPE) == 0;
}

ct_common_ground ct_common_ground_of(const ct_records *records)
{
    unsigned lack_average = 0;
    for (size_t i = records->compared_count; i < records->measurements.count; i++)
        lack_average |= bit_of(&records->measurements.items[i]);
    ct_common_ground ground = {.untyped = lack_average};
    const ct_benchmark_timings *all = &records->benchmarked;
    for (size_t i = 0; i < all->count; i++)
        if (!all->items[i].datatype[0])
            ground.untyped |= bit_of(&all->items[i].timing);
    for (size_t i = 0; i < all->count; i++) {
        const ct_benchmark_timing *t = &all->items[i];
        unsigned bit = has_odd_datatype(ground, t) ? 0 : bit_of(&t->timing);
        ground.averaged |= t->lacks_slowest ? bit : 0;
        lack_average |= t->average_s > 0 ? 0 : bit;
    }
    ground.averaged &= ~lack_average;
    return ground;
}

const char *ct_why_incomparable(ct_common_ground ground, const ct_benchmark_timing *timing)
{
    if (has_odd_datatype(ground, timing))
        return "they reduce " CT_CHAR_DATATYPE ", and the directory's others do not. Run the "
               "benchmark with -T mpi_int, or use another --dir";
    if (timing->lacks_slowest && !(ground.averaged & bit_of(&timing->timing)))
        return "they are averages over the ranks, and the directory's others are the slowest "
               "rank's. Run the benchmark with -f, or use another --dir";
    return NULL;
}

ct_benchmark_timing ct_as_compared(ct_common_ground ground, const ct_benchmark_timing *timing)
{
    ct_benchmark_timing shown = *timing;
    shown.lacks_slowest |= ground.averaged & bit_of(&timing->timing) && timing->average_s > 0;
    if (shown.lacks_slowest)
        shown.timing.time_s = shown.average_s;
    else
        shown.average_s = 0;
    return shown;
}

static void select_on(ct_common_ground ground, ct_records *records)
{
    ct_measurements all = {0};
    for (size_t i = 0; i < records->benchmarked.count; i++) {
        const ct_benchmark_timing *t = &records->benchmarked.items[i];
        if (!ct_why_incomparable(ground, t))
            CT_APPEND(all, ct_as_compared(ground, t).timing);
    }
    size_t compared = all.count;
    for (size_t i = records->compared_count; i < records->measurements.count; i++)
        CT_APPEND(all, records->measurements.items[i]);
    free(records->measurements.items);
    records->measurements = all;
    records->compared_count = compared;
}

void ct_select_comparable(ct_records *records)
{
    if (records->benchmarked.count > 0)
        select_on(ct_common_ground_of(records), records);
}

void ct_select_like_a_probes(ct_records *records)
{
    select_on((ct_common_ground){.untyped = ~0U}, records);
}
