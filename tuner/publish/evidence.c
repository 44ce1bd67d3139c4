#include "tuner/publish/evidence.h"

#include "tuner/decide/admission.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/validation.h"
#include "tuner/publish/output.h"
#include "tuner/publish/thinning.h"

#include <math.h>
#include <string.h>

/* For each collective. */
enum {
    MOST_LAYOUTS = 40,
    MOST_SIZES = 28,
    MOST_PREDICTIONS = 24000,
    MOST_MEASURED = 8000,
    MOST_VALIDATED = 400,
};

typedef struct {
    const ct_candidates *candidates;
    ct_measurements measurements; /* sorted */
    ct_layouts layouts;
    ct_sizes sizes;
    size_t shown; /* of the measurements */
} evidence;

/* Both ends, and the powers of two between. */
static ct_sizes sizes_over(const ct_sizes *lattice)
{
    ct_sizes all = {0};
    uint64_t most = lattice->items[lattice->count - 1];
    CT_APPEND(all, lattice->items[0]);
    for (uint64_t bytes = 1; bytes < most; bytes *= 2)
        if (bytes > lattice->items[0])
            CT_APPEND(all, bytes);
    if (most > lattice->items[0])
        CT_APPEND(all, most);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if (ct_is_sampled(i, all.count, MOST_SIZES))
            all.items[kept++] = all.items[i];
    all.count = kept;
    return all;
}

static void add_sample(ct_layouts *to, ct_layouts *all, size_t most)
{
    CT_SORT_UNIQUE(*all, ct_order_layouts);
    for (size_t i = 0; most >= 2 && i < all->count; i++)
        if (ct_is_sampled(i, all->count, most))
            CT_APPEND(*to, all->items[i]);
    CT_SORT_UNIQUE(*to, ct_order_layouts);
}

/* The layouts that were measured or in scope come first. Room that is left goes to the round ones
 * among those that were only decided, as for --max-nodes. */
static void lay_out(evidence *e, const ct_tuning *tuning)
{
    ct_coverage coverage = ct_coverage_of(e->candidates);
    e->sizes = sizes_over(&coverage.lattice);
    for (size_t i = 0; i < e->measurements.count; i++)
        if (i == 0 || ct_layout_compare(e->measurements.items[i].call.layout,
                                        e->measurements.items[i - 1].call.layout) != 0)
            CT_APPEND(coverage.layouts, e->measurements.items[i].call.layout);
    ct_layouts decided = {0};
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        const ct_ruleset *rules = ct_tuning_rules(tuning, target, e->candidates->collective);
        for (size_t i = 0; i < rules->curve_count; i++)
            if (ct_is_power_of_two(rules->curves[i].layout.nodes) || i + 1 == rules->curve_count)
                CT_APPEND(decided, rules->curves[i].layout);
    }
    double affordable = MOST_PREDICTIONS / (double)(e->candidates->list.count * e->sizes.count);
    size_t most = (size_t)fmin(MOST_LAYOUTS, fmax(2, affordable));
    add_sample(&e->layouts, &coverage.layouts, most);
    add_sample(&e->layouts, &decided, most - e->layouts.count);
    free(decided.items);
    ct_coverage_free(&coverage);
}

/* Each point is [candidate, bytes, microseconds, timings], with their geometric mean. */
static void add_measured(evidence *e, colltune_layout layout, cJSON *points)
{
    const ct_measurement *all = e->measurements.items;
    ct_measurement key = {.call = {e->candidates->collective, layout, 0}};
    size_t start = CT_LOWER_BOUND(e->measurements, &key, ct_order_measurements);
    key.call.bytes = UINT64_MAX;
    size_t stop = CT_LOWER_BOUND(e->measurements, &key, ct_order_measurements);
    size_t distinct = 0;
    for (size_t i = start; i < stop; i++)
        distinct += i == start || ct_order_measurements(&all[i - 1], &all[i]) != 0;
    /* Whole sizes are passed over, so that the algorithms can still be compared. */
    size_t stride = 1 + distinct * e->layouts.count / MOST_MEASURED;
    size_t size_number = 0;
    for (size_t first = start, end = start; first < stop; first = end) {
        double sum = 0;
        for (; end < stop && ct_order_measurements(&all[first], &all[end]) == 0; end++)
            sum += log(all[end].time_s);
        size_number += first > start && all[first].call.bytes != all[first - 1].call.bytes;
        const ct_candidate *candidate = ct_candidates_find(e->candidates, &all[first].choice);
        if (!candidate || size_number % stride != 0)
            continue;
        cJSON *point = ct_json_append_array(points);
        ct_json_append_number(point, (double)(candidate - e->candidates->list.items));
        ct_json_append_number(point, (double)all[first].call.bytes);
        cJSON_AddItemToArray(point, ct_json_time_us(exp(sum / (double)(end - first))));
        ct_json_append_number(point, (double)(end - first));
        e->shown += end - first;
    }
}

/* A curve for each candidate, with null where it would not run or was never timed. */
static void add_predicted(const evidence *e, colltune_layout layout, cJSON *curves)
{
    const ct_candidates *candidates = e->candidates;
    for (size_t c = 0; c < candidates->list.count; c++)
        ct_json_append_array(curves);
    ct_forecast forecast = {0};
    for (size_t i = 0; i < e->sizes.count; i++) {
        colltune_call call = {candidates->collective, layout, e->sizes.items[i]};
        ct_candidates_forecast(candidates, &call, &forecast);
        size_t c = 0;
        for (cJSON *curve = curves->child; curve; curve = curve->next, c++) {
            const ct_candidate *candidate = &candidates->list.items[c];
            bool runs =
                candidate->timings > 0 && ct_candidates_can_run(candidates, candidate, &call);
            cJSON_AddItemToArray(
                curve, ct_json_time_us(runs ? exp(ct_forecast_time(&forecast, c).mean) : NAN));
        }
    }
    ct_forecast_free(&forecast);
}

/* The sample is of whole calls, spread by the golden ratio, which avoids a grid's periods. */
static void add_errors(const ct_candidates *candidates, cJSON *errors)
{
    const ct_measurements *all = &candidates->measurements;
    ct_candidates sample = *candidates;
    sample.measurements = (ct_measurements){0};
    double share = MOST_VALIDATED / (double)all->count;
    double calls = 0;
    for (size_t i = 0; i < all->count && sample.measurements.count < (size_t)2 * MOST_VALIDATED;
         i++) {
        calls += i > 0 && ct_call_compare(&all->items[i - 1].call, &all->items[i].call) != 0;
        if (fmod(calls * 0.6180339887498949, 1) < share)
            CT_APPEND(sample.measurements, all->items[i]);
    }
    ct_model_errors found = ct_cross_validate(&sample);
    cJSON_AddNumberToObject(errors, "timings", (double)sample.measurements.count);
    ct_json_add_figure(errors, "hockney", found.hockney);
    ct_json_add_figure(errors, "loggp", found.loggp);
    ct_json_add_figure(errors, "refitted", found.refitted);
    ct_json_add_figure(errors, "with_residual", found.with_residual);
    free(sample.measurements.items);
}

static void leave_out(cJSON *rows, const ct_algorithm *algorithm, const char *reason,
                      unsigned lacking)
{
    cJSON *row = ct_json_append_object(rows);
    cJSON_AddStringToObject(row, "algorithm", algorithm->name);
    cJSON_AddStringToObject(row, "reason", reason);
    ct_json_add_assumptions(row, lacking);
}

static void add_left_out(const ct_candidates *candidates, unsigned assumptions, cJSON *rows)
{
    const ct_site *site = candidates->site;
    for (size_t i = 0; i < site->catalog.count; i++) {
        const ct_algorithm *algorithm = &site->catalog.items[i];
        if (algorithm->collective != candidates->collective || !strcmp(algorithm->name, CT_DEFAULT))
            continue;
        bool timed = false;
        bool admitted = false;
        for (size_t c = 0; c < candidates->list.count; c++) {
            const ct_candidate *candidate = &candidates->list.items[c];
            timed |= candidate->algorithm == algorithm && candidate->timings > 0;
            admitted |= candidate->algorithm == algorithm && candidate->admitted;
        }
        bool faulty = ct_is_barred(&candidates->faults, algorithm);
        bool writable = algorithm->id != 0 || !site->adapter->add_files;
        if (faulty || !ct_candidates_has_timed(candidates, algorithm->target) ||
            (!writable && !timed))
            continue;
        unsigned lacking =
            ct_choice_lacks(site->adapter, algorithm, &(colltune_choice){0}, assumptions);
        unsigned lacking_if_cut = ct_choice_lacks(
            site->adapter, algorithm, &(colltune_choice){.segment_bytes = 1}, assumptions);
        if (lacking)
            leave_out(rows, algorithm, "unsafe", lacking);
        else if (!timed)
            leave_out(rows, algorithm, "untimed", 0);
        else if (!writable)
            leave_out(rows, algorithm, "unknown", 0);
        else if (lacking_if_cut)
            leave_out(rows, algorithm, admitted ? "unsafe_in_segments" : "unsafe", lacking_if_cut);
    }
}

static void add_collective(cJSON *result, const ct_tuning *tuning, evidence *e)
{
    const ct_candidates *candidates = e->candidates;
    const char *name = ct_collectives[candidates->collective].name;
    lay_out(e, tuning);
    cJSON *json = ct_json_append_object(ct_member(result, "collectives"));
    cJSON_AddStringToObject(json, "name", name);
    cJSON_AddBoolToObject(json, "sized_by_block",
                          ct_collectives[candidates->collective].sized_by_block);
    cJSON_AddNumberToObject(json, "timings", (double)e->measurements.count);
    add_errors(candidates, cJSON_AddObjectToObject(json, "errors"));
    add_left_out(candidates, tuning->table->assumptions, cJSON_AddArrayToObject(json, "left_out"));
    cJSON *rows = cJSON_AddArrayToObject(json, "candidates");
    for (size_t c = 0; c < candidates->list.count; c++) {
        const ct_candidate *candidate = &candidates->list.items[c];
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_choice(row, &candidate->choice);
        cJSON_AddStringToObject(row, "target", ct_target_names[candidate->algorithm->target]);
        cJSON_AddBoolToObject(row, "admitted", candidate->admitted);
    }
    cJSON *sizes = cJSON_AddArrayToObject(json, "sizes");
    for (size_t i = 0; i < e->sizes.count; i++)
        ct_json_append_number(sizes, (double)e->sizes.items[i]);
    cJSON *layouts = cJSON_AddArrayToObject(json, "layouts");
    for (size_t i = 0; i < e->layouts.count; i++) {
        cJSON *row = ct_json_append_object(layouts);
        cJSON_AddNumberToObject(row, "nodes", e->layouts.items[i].nodes);
        cJSON_AddNumberToObject(row, "ppn", e->layouts.items[i].ppn);
        add_measured(e, e->layouts.items[i], cJSON_AddArrayToObject(row, "measured"));
        add_predicted(e, e->layouts.items[i], cJSON_AddArrayToObject(row, "predicted_us"));
    }
    ct_note_sample(result, name, e->shown, e->measurements.count);
}

void ct_add_evidence(cJSON *result, const ct_tuning *tuning)
{
    cJSON_AddArrayToObject(result, "collectives");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        evidence e = {&tuning->candidates[each],
                      .measurements = tuning->candidates[each].measurements};
        if (e.measurements.count > 0)
            add_collective(result, tuning, &e);
        free(e.layouts.items);
        free(e.sizes.items);
    }
}
