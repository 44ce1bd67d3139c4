#include "tuner/publish/times.h"

#include "tuner/decide/advice.h"
#include "tuner/publish/output.h"

#include <math.h>

/* For each collective. The last two are spent from the largest layout down. */
enum { MOST_MEASURED = 8000, MOST_OTHER_PREDICTIONS = 8000, MOST_REASONS = 400 };

typedef struct {
    const ct_tuning *tuning;
    const ct_candidates *candidates;
    const ct_excerpt *excerpt;
    ct_reason overall[COLLTUNE_TARGET_COUNT];
    size_t timings, other_predictions, reasons; /* written so far */
} writer;

/* A view of the layout's own. */
static ct_measurements measurements_on(const ct_candidates *candidates, colltune_layout layout)
{
    ct_measurement key = {.call = {candidates->collective, layout, 0}};
    size_t start = CT_LOWER_BOUND(candidates->measurements, &key, ct_order_measurements);
    key.call.bytes = UINT64_MAX;
    size_t stop = CT_LOWER_BOUND(candidates->measurements, &key, ct_order_measurements);
    return (ct_measurements){candidates->measurements.items + start, stop - start};
}

/* Each point is [candidate, bytes, microseconds, timings]. Adds their sizes to `shown`. */
static void add_measured(writer *w, const ct_measurements *own, cJSON *points, ct_sizes *shown)
{
    const ct_candidates *candidates = w->candidates;
    size_t distinct = 0;
    for (size_t i = 0; i < own->count; i++)
        distinct += i == 0 || ct_order_measurements(&own->items[i - 1], &own->items[i]) != 0;
    /* Whole sizes are passed over, so that the algorithms can still be compared. */
    size_t stride = 1 + distinct * w->excerpt->layouts.count / MOST_MEASURED;
    for (size_t i = 0, repeats = 0, size_number = 0; i < own->count; i += repeats) {
        const ct_measurement *m = &own->items[i];
        repeats = ct_candidates_timings(candidates, &m->choice, &m->call, NULL);
        size_number += i > 0 && m->call.bytes != m[-1].call.bytes;
        if (size_number % stride != 0)
            continue;
        const ct_candidate *candidate = ct_candidates_find(candidates, &m->choice);
        cJSON *point = ct_json_append_array(points);
        ct_json_append_number(point, (double)(candidate - candidates->list.items));
        ct_json_append_number(point, (double)m->call.bytes);
        cJSON_AddItemToArray(
            point, ct_json_time_us(ct_candidates_measured_s(candidates, &m->choice, &m->call)));
        ct_json_append_number(point, (double)repeats);
        CT_APPEND(*shown, m->call.bytes);
        w->timings += repeats;
    }
}

static void add_paired_sizes(const writer *w, colltune_layout layout, ct_sizes *sizes)
{
    const ct_proofs *proofs = &w->tuning->site->proofs;
    colltune_call first = {w->excerpt->collective, layout, 0};
    colltune_call last = {w->excerpt->collective, layout, UINT64_MAX};
    for (size_t i = ct_proofs_from(proofs, &first), end = ct_proofs_from(proofs, &last); i < end;
         i++)
        CT_APPEND(*sizes, proofs->comparisons.items[i].call.bytes);
}

/* Keeps those that the excerpt lacks, as far as there is room for their predictions. */
static void keep_other_sizes(writer *w, ct_sizes *sizes)
{
    const ct_sizes *usual = &w->excerpt->sizes;
    CT_SORT_UNIQUE(*sizes, ct_order_sizes);
    size_t kept = 0;
    for (size_t i = 0; i < sizes->count && w->other_predictions < MOST_OTHER_PREDICTIONS; i++) {
        size_t at = CT_LOWER_BOUND(*usual, &sizes->items[i], ct_order_sizes);
        if (at < usual->count && usual->items[at] == sizes->items[i])
            continue;
        sizes->items[kept++] = sizes->items[i];
        w->other_predictions += w->candidates->list.count;
    }
    sizes->count = kept;
}

/* A curve for each candidate, with null where it would not run or was never timed. */
static void add_predicted(const ct_candidates *candidates, colltune_layout layout,
                          const ct_sizes *sizes, cJSON *curves)
{
    for (size_t c = 0; c < candidates->list.count; c++)
        ct_json_append_array(curves);
    for (size_t i = 0; i < sizes->count; i++) {
        colltune_call call = {candidates->collective, layout, sizes->items[i]};
        const ct_candidate *candidate = candidates->list.items;
        for (cJSON *curve = curves->child; curve; curve = curve->next, candidate++) {
            bool runs =
                candidate->timings > 0 && ct_candidates_can_run(candidates, candidate, &call);
            double time_s =
                runs ? exp(ct_candidates_predict(candidates, candidate, &call).mean) : NAN;
            cJSON_AddItemToArray(curve, ct_json_time_us(time_s));
        }
    }
}

/* Sizes that keep the default for the same reason share a row. */
static void add_reasons(writer *w, colltune_target target, colltune_layout layout,
                        const ct_sizes *sizes, cJSON *rows)
{
    const ct_ruleset *rules = ct_tuning_rules(w->tuning, target, w->excerpt->collective);
    for (size_t i = 0; i < sizes->count && w->reasons < MOST_REASONS; i++) {
        colltune_call call = {w->excerpt->collective, layout, sizes->items[i]};
        if (!ct_choice_is_default(&ct_ruleset_lookup(rules, &call)->choice))
            continue;
        ct_reason reason = ct_reason_for(w->tuning, target, &call, &w->overall[target]);
        char *advice = ct_say_reason(w->tuning->site, &reason);
        cJSON *row = ct_find_row(rows, "advice", advice);
        if (!row) {
            row = ct_json_append_object(rows);
            cJSON_AddStringToObject(row, "advice", advice);
            cJSON_AddArrayToObject(row, "sizes");
        }
        ct_json_append_number(ct_member(row, "sizes"), (double)call.bytes);
        w->reasons++;
        free(advice);
    }
}

static cJSON *layout_row(writer *w, colltune_layout layout)
{
    const ct_sizes *usual = &w->excerpt->sizes;
    ct_measurements own = measurements_on(w->candidates, layout);
    ct_sizes others = {0};
    cJSON *row = cJSON_CreateObject();
    cJSON_AddNumberToObject(row, "nodes", layout.nodes);
    cJSON_AddNumberToObject(row, "ppn", layout.ppn);
    add_measured(w, &own, cJSON_AddArrayToObject(row, "measured"), &others);
    add_predicted(w->candidates, layout, usual, cJSON_AddArrayToObject(row, "predicted_us"));
    add_paired_sizes(w, layout, &others);
    keep_other_sizes(w, &others);
    if (others.count > 0) {
        ct_json_add_sizes(row, "other_sizes", &others);
        add_predicted(w->candidates, layout, &others,
                      cJSON_AddArrayToObject(row, "other_predicted_us"));
    }
    cJSON *reasons = cJSON_AddObjectToObject(row, "reasons");
    for (colltune_target target = 0; own.count > 0 && target < COLLTUNE_TARGET_COUNT; target++) {
        if (!ct_candidates_has_timed(w->candidates, target) ||
            !ct_has_reasons_on(w->tuning, target, w->excerpt->collective, layout))
            continue;
        cJSON *rows = cJSON_AddArrayToObject(reasons, ct_target_names[target]);
        add_reasons(w, target, layout, usual, rows);
        add_reasons(w, target, layout, &others, rows);
    }
    free(others.items);
    return row;
}

size_t ct_add_times(cJSON *rows, const ct_tuning *tuning, const ct_excerpt *excerpt)
{
    writer w = {tuning, &tuning->candidates[excerpt->collective], .excerpt = excerpt};
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        if (ct_candidates_has_timed(w.candidates, target))
            w.overall[target] = ct_reason_for_collective(tuning, target, excerpt->collective);
    for (size_t i = excerpt->layouts.count; i-- > 0;)
        cJSON_InsertItemInArray(rows, 0, layout_row(&w, excerpt->layouts.items[i]));
    return w.timings;
}
