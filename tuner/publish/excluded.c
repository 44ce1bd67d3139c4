#include "tuner/publish/excluded.h"

#include <math.h>
#include <string.h>

void ct_json_add_series(cJSON *row, const ct_excluded_timing *timing)
{
    cJSON_AddStringToObject(row, "probe", timing->probe);
    if (colltune_collective_find(timing->probe, &(colltune_collective){0}))
        ct_json_add_choice(row, &timing->choice);
    cJSON_AddNumberToObject(row, "nodes", timing->layout.nodes);
    cJSON_AddNumberToObject(row, "ppn", timing->layout.ppn);
    cJSON_AddStringToObject(row, "method", ct_method_names[timing->method]);
    char factors[CT_FACTORS_TEXT_SIZE];
    ct_factors_spell(&timing->factors, factors);
    if (timing->factors.count > 0)
        cJSON_AddStringToObject(row, "factors", factors);
}

/* The caller frees them. */
static double *blocks_of(const ct_excluded_timing *timing)
{
    size_t ranks = (size_t)ct_layout_ranks(timing->layout);
    int64_t *elements = ct_allocate(ranks, sizeof *elements);
    double *blocks = ct_allocate(ranks, sizeof *blocks);
    ct_factors_apply(&timing->factors, (int)ranks, (int64_t)(timing->bytes / CT_ELEMENT_BYTES),
                     elements);
    for (size_t rank = 0; rank < ranks; rank++)
        blocks[rank] = CT_ELEMENT_BYTES * (double)elements[rank];
    free(elements);
    return blocks;
}

double ct_plain_time_s(const ct_site *site, ct_theory theory, const ct_excluded_timing *timing)
{
    colltune_call call = {0, timing->layout, timing->bytes};
    if (!colltune_collective_find(timing->probe, &call.collective))
        return NAN;
    const ct_algorithm *algorithm =
        ct_catalog_find(&site->catalog, call.collective, timing->choice.algorithm);
    if (!algorithm || !ct_algorithm_has_formula(algorithm))
        return NAN;
    double *blocks = timing->factors.count ? blocks_of(timing) : NULL;
    ct_cost cost =
        ct_algorithm_uneven_cost(&site->catalog, algorithm, &timing->choice, &call, blocks);
    free(blocks);
    return ct_machine_time_s(&site->common.machine, theory, &cost);
}

static int compare_series(const ct_excluded_timing *a, const ct_excluded_timing *b)
{
    int order = strcmp(a->probe, b->probe);
    order = order ? order : ct_layout_compare(a->layout, b->layout);
    order = order ? order : CT_COMPARE(a->method, b->method);
    order = order ? order : CT_COMPARE(a->factors.count, b->factors.count);
    for (int i = 0; !order && i < a->factors.count; i++)
        order = CT_COMPARE(a->factors.values[i], b->factors.values[i]);
    return order ? order : ct_choice_compare(&a->choice, &b->choice);
}

static int by_series_then_size(const void *a, const void *b)
{
    int order = compare_series(a, b);
    return order ? order
                 : CT_COMPARE(((const ct_excluded_timing *)a)->bytes,
                              ((const ct_excluded_timing *)b)->bytes);
}

static double median_error(const ct_site *site, ct_theory theory, const ct_excluded_timing *series,
                           size_t count)
{
    if (isnan(ct_plain_time_s(site, theory, series)))
        return NAN;
    double *errors = ct_allocate(count, sizeof *errors);
    for (size_t i = 0; i < count; i++)
        errors[i] = fabs(ct_plain_time_s(site, theory, &series[i]) / series[i].time_s - 1);
    ct_sort(errors, count, sizeof *errors, ct_order_doubles);
    double median = errors[count / 2];
    free(errors);
    return median;
}

static void add_series(cJSON *row, const ct_site *site, const ct_excluded_timing *series,
                       size_t count)
{
    ct_json_add_series(row, series);
    cJSON_AddNumberToObject(row, "timings", (double)count);
    cJSON_AddNumberToObject(row, "least_bytes", (double)series[0].bytes);
    ct_json_add_figure(row, "at_least_bytes_us", 1e6 * series[0].time_s);
    cJSON_AddNumberToObject(row, "most_bytes", (double)series[count - 1].bytes);
    ct_json_add_figure(row, "at_most_bytes_us", 1e6 * series[count - 1].time_s);
    ct_json_add_figure(row, "hockney_error", median_error(site, CT_HOCKNEY, series, count));
    ct_json_add_figure(row, "loggp_error", median_error(site, CT_LOGGP, series, count));
}

void ct_json_add_excluded(cJSON *document, const ct_site *site, unsigned collectives)
{
    ct_excluded_timings shown = {0};
    for (size_t i = 0; i < site->records.excluded.count; i++) {
        const ct_excluded_timing *excluded = &site->records.excluded.items[i];
        colltune_collective collective = 0;
        if (collectives == CT_ALL_COLLECTIVES ||
            (colltune_collective_find(excluded->probe, &collective) &&
             collectives >> collective & 1))
            CT_APPEND(shown, *excluded);
    }
    CT_SORT(shown, by_series_then_size);
    cJSON *rows = cJSON_AddArrayToObject(document, "asides");
    for (size_t first = 0, end = 0; first < shown.count; first = end) {
        while (end < shown.count && compare_series(&shown.items[first], &shown.items[end]) == 0)
            end++;
        add_series(ct_json_append_object(rows), site, &shown.items[first], end - first);
    }
    free(shown.items);
}

void ct_print_excluded(const cJSON *document)
{
    static const ct_column columns[] = {
        {"probe", "probe", CT_AS_TEXT},
        {"algorithm", "algorithm", CT_AS_CHOICE},
        {"nodes", "nodes", CT_AS_NUMBER},
        {"ppn", "ppn", CT_AS_NUMBER},
        {"method", "method", CT_AS_TEXT},
        {"factors", "factors", CT_AS_TEXT},
        {"least_bytes", "from", CT_AS_BYTES},
        {"at_least_bytes_us", "takes", CT_AS_MICROSECONDS},
        {"most_bytes", "to", CT_AS_BYTES},
        {"at_most_bytes_us", "takes", CT_AS_MICROSECONDS},
        {"hockney_error", "Hockney", CT_AS_PERCENT},
        {"loggp_error", "LogGP", CT_AS_PERCENT},
        {0},
    };
    ct_print_table("Timings that no decision rests on, with the plain models' median error",
                   cJSON_GetObjectItem(document, "asides"), columns);
}
