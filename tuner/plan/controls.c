#include "tuner/plan/controls.h"

#include "src/core/units.h"
#include "src/table/ruleset.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/shipping.h"
#include "tuner/measure/grid.h"
#include "tuner/system/progress.h"

#include <math.h>

/* Of the budget, for each launch. */
static const double CONTROL_SHARE = 0.015;

enum { MOST_LAUNCH_PAIRS = 3 };

/* The sizes at which a collective with no timings is looked at. */
enum { UNMEASURED_FROM_BYTES = 4 << 10, UNMEASURED_TO_BYTES = 64 << 10 };

/* Whether a rule of a collective that nests is for a node's ranks, or for one rank of each node. */
static bool has_rules_for_parts(const ct_tuning *tuning, colltune_layout layout)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_ruleset *ruleset = ct_tuning_rules(tuning, COLLTUNE_TARGET_LIBRARY, each);
        for (size_t b = 0; ct_tuning_nests(tuning, each) && b < ruleset->block_count; b++) {
            ct_ruleset block = {.block_count = 1, .blocks = &ruleset->blocks[b]};
            if (block.blocks->from_ranks <= fmax(layout.nodes, layout.ppn) &&
                ct_ruleset_count_rules(&block, false) > 0)
                return true;
        }
    }
    return false;
}

static void add_controls(const ct_candidates *candidates, const ct_ruleset *rules,
                         const ct_cluster *cluster, ct_controls *controls)
{
    ct_calls calls = ct_headline_calls(candidates);
    ct_sizes sizes =
        calls.count ? (ct_sizes){0} : ct_grid_sizes(UNMEASURED_FROM_BYTES, UNMEASURED_TO_BYTES);
    for (size_t i = 0; i < calls.count; i++)
        CT_APPEND(sizes, calls.items[i].bytes);
    for (size_t i = 0; i < sizes.count; i++) {
        colltune_call call =
            ct_call_snapped(candidates->collective, cluster->layout, sizes.items[i]);
        if (ct_choice_is_default(&ct_ruleset_lookup(rules, &call)->choice) &&
            ct_cluster_can_run(cluster, &call))
            CT_APPEND(
                *controls,
                (ct_control){
                    call,
                    .expected_s = exp(
                        ct_candidates_predict(candidates, candidates->list.items, &call).mean)});
    }
    free(calls.items);
    free(sizes.items);
}

static int by_time(const void *a, const void *b)
{
    return CT_COMPARE(((const ct_control *)a)->expected_s, ((const ct_control *)b)->expected_s);
}

ct_controls ct_controls_of(const ct_tuning *tuning, const ct_cluster *cluster)
{
    colltune_layout all = cluster->layout;
    bool parts_are_tuned = all.nodes > 1 && all.ppn > 1 && has_rules_for_parts(tuning, all);
    ct_controls controls = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (parts_are_tuned && ct_tuning_nests(tuning, each))
            add_controls(&tuning->candidates[each],
                         ct_tuning_rules(tuning, COLLTUNE_TARGET_LIBRARY, each), cluster,
                         &controls);
    }
    CT_SORT(controls, by_time);
    double left_s = CONTROL_SHARE * cluster->options->budget_s;
    size_t kept = 0;
    for (; kept < controls.count && left_s > 0; kept++)
        left_s -= ct_cluster_price_s(cluster, all, controls.items[kept].expected_s);
    controls.count = kept;
    return controls;
}

/* A call that fails takes for ever. */
colltune_status ct_time_controls(ct_controls *controls, ct_cluster *cluster, ct_probe *probe,
                                 colltune_error *error)
{
    for (ct_control *c = controls->items; c < controls->items + controls->count; c++) {
        if (c->cleared)
            continue;
        CT_TRY(ct_cluster_relaunch(cluster, probe, cluster->end_s, error));
        if (!probe->process)
            break;
        ct_step step = {.call = c->call};
        ct_step_add(&step, &ct_default_decision.choice, c->expected_s);
        ct_sample sample = {0};
        ct_response response =
            ct_cluster_time(cluster, probe, &step, cluster->end_s, cluster->end_s, &sample);
        CT_TRY(ct_check_interrupt(error));
        if (ct_clock_s() < cluster->end_s)
            c->timings[cluster->launch.tuning_directory != NULL] = (ct_measurement){
                .time_s = response == CT_ANSWERED && sample.right ? sample.time_s : INFINITY,
                .spread = sample.spread};
    }
    return COLLTUNE_OK;
}

/* Returns whether any is still under suspicion. One that was not timed twice is not. */
static bool clear(ct_controls *controls)
{
    bool any = false;
    for (ct_control *c = controls->items; c < controls->items + controls->count; c++) {
        const ct_measurement *t = c->timings;
        c->cleared =
            c->cleared || t[0].time_s == 0 ||
            t[1].time_s <= t[0].time_s * exp(CT_HARM + 2 * hypot(t[0].spread, t[1].spread));
        any |= !c->cleared;
    }
    return any;
}

colltune_status ct_judge_controls(ct_controls *controls, ct_cluster *cluster, ct_probe *probe,
                                  ct_records *outcomes, colltune_error *error)
{
    const char *directory = cluster->launch.tuning_directory;
    for (int pairs = 1; clear(controls) && pairs < MOST_LAUNCH_PAIRS; pairs++) {
        for (int tuned = 0; tuned < 2; tuned++) {
            ct_cluster_switch(cluster, probe, tuned ? directory : NULL);
            CT_TRY(ct_time_controls(controls, cluster, probe, error));
        }
    }
    for (const ct_control *c = controls->items; c < controls->items + controls->count; c++) {
        const ct_file_check *earlier =
            ct_file_check_of(outcomes, c->call.collective, &ct_default_decision.choice);
        if (c->timings[1].time_s == 0 || (earlier && (c->cleared || !earlier->passed)))
            continue;
        CT_APPEND(outcomes->file_checks,
                  (ct_file_check){c->call, ct_default_decision.choice, c->cleared});
        if (!c->cleared)
            ct_note(
                "the tuning files slow the untuned %s, so the rules that can affect it are withdrawn",
                ct_say_call(&c->call).text);
    }
    return COLLTUNE_OK;
}
