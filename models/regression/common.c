#include "models/regression/common.h"

#include <string.h>

typedef CT_LIST(const ct_measurement *) measurement_list;

static double branching(const ct_algorithm *algorithm, const ct_shape *shape)
{
    if (algorithm->parameters & CT_USES_FANOUT)
        return fmax(1, fmin(shape->fanout, shape->ranks - 1));
    return algorithm->parameters & CT_USES_RADIX ? fmin(shape->radix, shape->ranks) : 1;
}

ct_terms ct_terms_of(const ct_common *common, const ct_algorithm *algorithm,
                     const colltune_choice *choice, const colltune_call *call)
{
    ct_terms terms = {ct_place_of(call), .layout = call->layout};
    ct_cost cost = ct_algorithm_cost(common->catalog, algorithm, choice, call);
    double message_bytes = ct_cost_message_bytes(&cost);
    ct_rates rates = ct_machine_starting_rates(&common->machine, message_bytes);
    for (int term = 0; term < CT_TERM_COUNT; term++)
        terms.term_s[term] = cost.terms[term] * rates.per[term];
    ct_shape shape = ct_algorithm_shape(algorithm, choice, call);
    bool applies = ct_algorithm_applies(algorithm, choice, call);
    /* A segment size may matter even where the formula says otherwise. */
    if (shape.segment_bytes > 0 && applies)
        message_bytes = fmin(message_bytes, shape.segment_bytes);
    terms.place.axes[CT_AXIS_MESSAGE_BYTES] = ct_size_axis(message_bytes);
    terms.place.axes[CT_AXIS_BRANCHING] = log2(branching(algorithm, &shape));
    terms.place.axes[CT_AXIS_FALLS_BACK] = !applies;
    return terms;
}

/* One from each of `most` equal runs. The golden ratio avoids a grid's periods. */
size_t ct_evenly(size_t index, size_t most, size_t count, size_t seed)
{
    if (count <= most)
        return index;
    size_t first = index * count / most;
    size_t length = (index + 1) * count / most - first;
    return first + (size_t)(fmod((double)(index + seed) * 0.6180339887498949, 1) * (double)length);
}

static int by_place(const void *a, const void *b)
{
    return ct_place_compare(&((const ct_timing *)a)->terms.place,
                            &((const ct_timing *)b)->terms.place);
}

static void merge_repeats(ct_timings *timings)
{
    CT_SORT(*timings, by_place);
    ct_timing *all = timings->items;
    ct_estimate *repeats = ct_allocate(timings->count, sizeof *repeats);
    size_t distinct = 0;
    for (size_t first = 0, end = 0; first < timings->count; first = end) {
        for (; end < timings->count && by_place(&all[first], &all[end]) == 0; end++)
            repeats[end - first] = all[end].log_time;
        all[distinct++] = (ct_timing){all[first].terms, ct_merge_repeats(repeats, end - first)};
    }
    timings->count = distinct;
    free(repeats);
}

static ct_timings timings_of(const ct_common *common, const ct_algorithm *algorithm,
                             const measurement_list *own, size_t most)
{
    size_t count = own->count < most ? own->count : most;
    ct_timings timings = {ct_allocate(count, sizeof(ct_timing)), count};
    for (size_t i = 0; i < count; i++) {
        const ct_measurement *m = own->items[ct_evenly(
            i, most, own->count, (size_t)(algorithm - common->catalog->items))];
        timings.items[i] =
            (ct_timing){ct_terms_of(common, algorithm, &m->choice, &m->call),
                        {log(m->time_s), ct_noise_variance(&common->drift, m->time_s, m->spread)}};
    }
    merge_repeats(&timings);
    return timings;
}

ct_timings *ct_timings_by_algorithm(const ct_common *common, const ct_measurements *measurements,
                                    size_t most)
{
    const ct_catalog *catalog = common->catalog;
    measurement_list *own = ct_allocate(catalog->count, sizeof *own);
    for (size_t i = 0; i < measurements->count; i++) {
        const ct_measurement *m = &measurements->items[i];
        const ct_algorithm *algorithm =
            ct_catalog_find(catalog, m->call.collective, m->choice.algorithm);
        if (algorithm)
            CT_APPEND(own[algorithm - catalog->items], m);
    }
    ct_timings *lists = ct_allocate(catalog->count, sizeof *lists);
    for (size_t i = 0; i < catalog->count; i++) {
        if (own[i].count > 0)
            lists[i] = timings_of(common, &catalog->items[i], &own[i], most);
        free((void *)own[i].items);
    }
    free(own);
    return lists;
}

void ct_timings_free(const ct_common *common, ct_timings *lists)
{
    for (size_t i = 0; i < common->catalog->count; i++)
        free(lists[i].items);
    free(lists);
}
