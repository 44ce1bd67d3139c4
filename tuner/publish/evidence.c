#include "tuner/publish/evidence.h"

#include "tuner/decide/admission.h"
#include "tuner/decide/advice.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/validation.h"
#include "tuner/publish/output.h"
#include "tuner/publish/thinning.h"
#include "tuner/publish/times.h"

#include <math.h>
#include <string.h>

/* For each collective. */
enum { MOST_LAYOUTS = 40, MOST_SIZES = 28, MOST_PREDICTIONS = 24000, MOST_VALIDATED = 400 };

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

/* Fills `shown` up to `most` with an even sample of `more`, and frees that. */
static void add_sample(ct_layouts *shown, ct_layouts more, size_t most)
{
    size_t room = most - shown->count;
    CT_SORT_UNIQUE(more, ct_order_layouts);
    for (size_t i = 0; room >= 2 && i < more.count; i++)
        if (ct_is_sampled(i, more.count, room))
            CT_APPEND(*shown, more.items[i]);
    CT_SORT_UNIQUE(*shown, ct_order_layouts);
    free(more.items);
}

static ct_layouts known_layouts(const ct_coverage *coverage)
{
    ct_layouts known = {0};
    for (size_t i = 0; i < coverage->calls.count; i++)
        CT_APPEND(known, coverage->calls.items[i].layout);
    return known;
}

static bool serves_any(const ct_ruleset *rules, const ct_block *block, const ct_layouts *layouts)
{
    for (size_t i = 0; i < layouts->count; i++)
        if (ct_ruleset_block(rules, layouts->items[i]) == block)
            return true;
    return false;
}

/* Adds the smallest layout of each block whose rules would otherwise be on no row of the map. */
static void add_unseen_blocks(const ct_ruleset *rules, const ct_layouts *shown, ct_layouts *more)
{
    for (const ct_block *b = rules->blocks; b < rules->blocks + rules->block_count; b++) {
        bool tunes = b->rule_count > 1 || !ct_choice_is_default(&b->rules[0].decision.choice);
        colltune_layout least = {(b->from_ranks + b->from_ppn - 1) / b->from_ppn, b->from_ppn};
        if (tunes && ct_ruleset_block(rules, least) == b && !serves_any(rules, b, shown))
            CT_APPEND(*more, least);
    }
}

/* Adds the round ones among the layouts that were decided, as for --max-nodes. */
static void add_round_layouts(const ct_ruleset *rules, ct_layouts *more)
{
    for (size_t i = 0; i < rules->curve_count; i++)
        if (ct_is_power_of_two(rules->curves[i].layout.nodes) || i + 1 == rules->curve_count)
            CT_APPEND(*more, rules->curves[i].layout);
}

/* The layouts that were measured or in scope come first, and others get the room that is left. */
static ct_excerpt excerpt_of(const ct_tuning *tuning, const ct_candidates *candidates)
{
    ct_coverage coverage = ct_coverage_of(candidates);
    ct_excerpt e = {candidates->collective, .sizes = sizes_over(&coverage.lattice)};
    double affordable = MOST_PREDICTIONS / (double)(candidates->list.count * e.sizes.count);
    size_t most = (size_t)fmin(MOST_LAYOUTS, fmax(2, affordable));
    add_sample(&e.layouts, known_layouts(&coverage), most);
    ct_layouts round = {0};
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        add_round_layouts(ct_tuning_rules(tuning, target, e.collective), &round);
    add_sample(&e.layouts, round, most);
    ct_layouts unseen = {0};
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        add_unseen_blocks(ct_tuning_rules(tuning, target, e.collective), &e.layouts, &unseen);
    add_sample(&e.layouts, unseen, most);
    ct_coverage_free(&coverage);
    return e;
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

static void add_candidates(const ct_candidates *candidates, cJSON *rows)
{
    for (size_t c = 0; c < candidates->list.count; c++) {
        const ct_candidate *candidate = &candidates->list.items[c];
        cJSON *row = ct_json_append_object(rows);
        ct_json_add_choice(row, &candidate->choice);
        cJSON_AddStringToObject(row, "target", ct_target_names[candidate->algorithm->target]);
        cJSON_AddBoolToObject(row, "admitted", candidate->admitted);
        if (!candidate->admitted)
            ct_json_add_text(row, "obstacle", ct_say_obstacle(candidates, candidate));
    }
}

static void add_collective(cJSON *result, const ct_tuning *tuning, const ct_candidates *candidates)
{
    const char *name = ct_collectives[candidates->collective].name;
    ct_excerpt excerpt = excerpt_of(tuning, candidates);
    cJSON *json = ct_json_append_object(ct_member(result, "collectives"));
    cJSON_AddStringToObject(json, "name", name);
    cJSON_AddBoolToObject(json, "sized_by_block",
                          ct_collectives[candidates->collective].sized_by_block);
    cJSON_AddNumberToObject(json, "timings", (double)candidates->measurements.count);
    add_errors(candidates, cJSON_AddObjectToObject(json, "errors"));
    add_left_out(candidates, tuning->table->assumptions, cJSON_AddArrayToObject(json, "left_out"));
    add_candidates(candidates, cJSON_AddArrayToObject(json, "candidates"));
    ct_json_add_sizes(json, "sizes", &excerpt.sizes);
    size_t shown = ct_add_times(cJSON_AddArrayToObject(json, "layouts"), tuning, &excerpt);
    ct_note_sample(result, name, shown, candidates->measurements.count);
    free(excerpt.layouts.items);
    free(excerpt.sizes.items);
}

void ct_add_evidence(cJSON *result, const ct_tuning *tuning)
{
    cJSON_AddArrayToObject(result, "collectives");
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (tuning->candidates[each].known.count > 0)
            add_collective(result, tuning, &tuning->candidates[each]);
}
