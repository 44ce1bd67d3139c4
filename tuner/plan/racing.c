#include "tuner/plan/racing.h"

#include "src/core/units.h"
#include "src/table/ruleset.h"
#include "tuner/decide/cover.h"
#include "tuner/measure/blame.h"
#include "tuner/measure/launch_settings.h"
#include "tuner/measure/live.h"
#include "tuner/plan/stakes.h"
#include "tuner/system/progress.h"

#include <math.h>
#include <time.h>

/* Two timings make no pair if the machine's pulse differed by more than this factor between them.
 */
static const double SAME_PULSE = 1.5;

/* That a call usually needs to be decided. */
enum { USUAL_RACES = 2 * CT_LEAST_RACES };

enum { UNTUNED, TUNED, SIDES };

typedef struct {
    ct_sampling sampling;
    ct_step step;
    double times_s[SIDES], pulses_s[SIDES];
} entry;

typedef CT_LIST(entry) entries;

typedef struct {
    ct_testing *testing;
    ct_source *source;
    unsigned assumptions;
    int launch; /* that all pairs are filed under, so that they are judged together */
    int races;
    unsigned collectives; /* that are still in the running */
    bool is_short_of_time;
    ct_candidates candidates[COLLTUNE_COLLECTIVE_COUNT];
    ct_cover covers[COLLTUNE_COLLECTIVE_COUNT];
} racing;

static bool is_due(const racing *r, const colltune_call *call, const colltune_choice *choice,
                   bool verifying)
{
    const ct_proofs *proofs = &r->testing->site->proofs;
    const ct_comparison *c = ct_proofs_find(proofs, call, choice);
    return !ct_choice_is_default(choice) && ct_cluster_can_run(r->testing->cluster, call) &&
           (verifying ? c->launch != r->launch || c->launch_pairs < CT_LEAST_RACES
                      : ct_cover_awaits(proofs, call, choice));
}

/* Withdraws the candidates that do not pass. Returns whether all did in *safe. */
static colltune_status test_rules(racing *r, colltune_collective collective,
                                  const ct_ruleset *rules, bool *safe, colltune_error *error)
{
    ct_candidates *candidates = &r->candidates[collective];
    ct_patches patches = ct_patches_of(rules);
    colltune_status status = COLLTUNE_OK;
    *safe = true;
    for (size_t i = 0; i < patches.count && status == COLLTUNE_OK; i++) {
        colltune_choice *choice = &patches.items[i].decision.choice;
        status = ct_test_choices(r->testing, collective, &(ct_choices){choice, 1}, r->assumptions,
                                 error);
        if (ct_has_passed(r->testing, collective, choice, r->assumptions))
            continue;
        *safe = false;
        const ct_candidate *failed = ct_candidates_find(candidates, choice);
        if (failed)
            candidates->list.items[failed - candidates->list.items].admitted = false;
    }
    free(patches.items);
    return status;
}

static bool has_due_calls(const racing *r, const ct_cover *cover, const ct_ruleset *rules)
{
    for (const colltune_call *call = cover->calls.items;
         call < cover->calls.items + cover->calls.count; call++)
        if (is_due(r, call, &ct_ruleset_lookup(rules, call)->choice, false))
            return true;
    return false;
}

/* Nothing ships until one cover is proved, so a better one is looked for only after that. */
static colltune_status propose(racing *r, colltune_collective collective, ct_ruleset *rules,
                               colltune_error *error)
{
    for (bool safe = false; !safe;) {
        ct_ruleset_clear(rules);
        const ct_cover *cover = &r->covers[collective];
        *rules = ct_cover_rules(cover, CT_COVER_NEAREST_TO_PROOF);
        if (!has_due_calls(r, cover, rules)) {
            ct_ruleset_clear(rules);
            *rules = ct_cover_rules(cover, CT_COVER_WORTH_A_RACE);
        }
        CT_TRY(test_rules(r, collective, rules, &safe, error));
    }
    return COLLTUNE_OK;
}

/* Half of a collective's calls prove nothing, so it enters only if all can have their races. */
static void enter(racing *r, colltune_collective collective, const ct_ruleset *rules,
                  bool verifying, double *spare_s, entries *field)
{
    const ct_cover *cover = &r->covers[collective];
    const ct_testing *t = r->testing;
    size_t first = field->count;
    double price_s = 0;
    for (size_t i = 0; i < cover->calls.count; i++) {
        const colltune_call *call = &cover->calls.items[i];
        const colltune_choice *choice = &ct_ruleset_lookup(rules, call)->choice;
        if (!is_due(r, call, choice, verifying))
            continue;
        double time_s = exp(cover->default_times[i]);
        entry e = {.sampling = {*call, *choice, time_s, time_s}};
        e.step = ct_paired_step(t->site, t->cluster, &e.sampling);
        int races = verifying ? CT_LEAST_RACES - r->races
                              : USUAL_RACES - ct_proofs_find(&t->site->proofs, call, choice)->pairs;
        price_s += fmax(1, races) * ct_cluster_paired_price_s(t->cluster, &e.step);
        /* In its launch, each side is the default. */
        e.step.count = 1;
        CT_APPEND(*field, e);
    }
    r->is_short_of_time |= price_s > *spare_s;
    if (price_s > *spare_s)
        field->count = first;
    else
        *spare_s -= price_s;
}

/* Wrong data withdraws the choice at once. A stop may be the fault of a node. */
static colltune_status retire(racing *r, const entry *e, int side, ct_run_outcome outcome,
                              colltune_error *error)
{
    const ct_sampling *s = &e->sampling;
    r->collectives &= ~(1U << s->call.collective);
    r->is_short_of_time = true;
    if (side == UNTUNED || outcome == CT_RUN_OUT_OF_TIME)
        return COLLTUNE_OK;
    ct_note("under the tuning file, %s failed with %s", ct_say_call(&s->call).text,
            ct_say_choice(&s->choice).text);
    ct_file_check failure = {s->call, s->choice, false};
    if (outcome == CT_RUN_WRONG)
        CT_TRY(ct_site_add(r->testing->site, &(ct_records){.file_checks = {&failure, 1}}, error));
    ct_step alone = {.call = s->call};
    ct_step_add(&alone, &s->choice, s->tuned_s);
    return ct_source_take(r->source, &alone, r->testing->site, &(bool){false}, error);
}

static colltune_status run_side(racing *r, int side, const char *settings, entries *field,
                                colltune_error *error)
{
    ct_testing *t = r->testing;
    /* A launch that served two races would make their pairs share its luck. */
    ct_probe_close(t->probe);
    for (entry *e = field->items; e < field->items + field->count && ct_clock_s() < t->end_s; e++) {
        if (!(r->collectives >> e->step.call.collective & 1))
            continue;
        CT_TRY(ct_cluster_launch_with(t->cluster, t->probe, settings, error));
        if (!t->probe->process) {
            r->collectives = 0;
            r->is_short_of_time = true;
            break;
        }
        ct_sample sample = {0};
        ct_response response =
            ct_cluster_time(t->cluster, t->probe, &e->step, t->end_s, t->cluster->end_s, &sample);
        CT_TRY(ct_check_interrupt(error));
        ct_run_outcome outcome = ct_outcome_of(response, &sample, t->cluster->end_s);
        if (outcome != CT_RUN_PASSED) {
            CT_TRY(retire(r, e, side, outcome, error));
        } else if (sample.repeats > 0) {
            ct_sort(sample.rounds_s, (size_t)sample.repeats, sizeof(double), ct_order_doubles);
            e->times_s[side] = sample.rounds_s[(sample.repeats - 1) / 2];
            e->pulses_s[side] = t->probe->pulse_s;
        }
    }
    return COLLTUNE_OK;
}

static colltune_status store_pairs(const racing *r, const entries *field, colltune_error *error)
{
    ct_records batch = {0};
    for (const entry *e = field->items; e < field->items + field->count; e++)
        if (e->times_s[UNTUNED] > 0 && e->times_s[TUNED] > 0 &&
            fmax(e->pulses_s[UNTUNED], e->pulses_s[TUNED]) <=
                SAME_PULSE * fmin(e->pulses_s[UNTUNED], e->pulses_s[TUNED]))
            CT_APPEND(batch.pairs, (ct_pair){e->sampling.call, e->sampling.choice, r->launch,
                                             e->times_s[UNTUNED], e->times_s[TUNED],
                                             .at_s = (double)time(NULL)});
    colltune_status status = ct_site_add(r->testing->site, &batch, error);
    ct_records_free(&batch);
    ct_site_review(r->testing->site);
    return status;
}

/* The sides take turns to go first. */
static colltune_status race(racing *r, const colltune_table *table, entries *field,
                            colltune_error *error)
{
    const ct_site *site = r->testing->site;
    ct_text_files files = {0};
    colltune_status status = site->adapter->add_files(table, &site->catalog, &site->records.facts,
                                                      site->directory, &files, error);
    ct_progress("racing the tuning file, %d races", r->races);
    for (int turn = 0; turn < SIDES && status == COLLTUNE_OK; turn++) {
        int side = (r->races + turn) % SIDES;
        status =
            run_side(r, side, side == TUNED ? files.items[files.count - 1].text : "", field, error);
    }
    r->races++;
    ct_text_files_free(&files);
    CT_TRY(status);
    return store_pairs(r, field, error);
}

static double spare_s(const racing *r)
{
    return r->testing->end_s - ct_clock_s() - SIDES * r->testing->cluster->launch_s;
}

/* Sets whether there was anything to race. */
static colltune_status race_once(racing *r, const colltune_table *verified, bool *any,
                                 colltune_error *error)
{
    colltune_table *proposal = ct_allocate(1, sizeof *proposal);
    const colltune_table *table = verified ? verified : proposal;
    entries field = {0};
    double left_s = spare_s(r);
    colltune_status status = COLLTUNE_OK;
    r->is_short_of_time |= left_s <= 0;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT && left_s > 0 && !status;
         each++) {
        if (!(r->collectives >> each & 1))
            continue;
        if (!verified)
            status = propose(r, each, &proposal->rulesets[COLLTUNE_TARGET_LIBRARY][each], error);
        enter(r, each, &table->rulesets[COLLTUNE_TARGET_LIBRARY][each], verified != NULL, &left_s,
              &field);
    }
    *any = field.count > 0;
    if (*any && status == COLLTUNE_OK)
        status = race(r, table, &field, error);
    free(field.items);
    colltune_table_free(proposal);
    return status;
}

static colltune_status race_out(racing *r, const colltune_table *verified, colltune_error *error)
{
    for (bool any = true; any;)
        CT_TRY(race_once(r, verified, &any, error));
    return COLLTUNE_OK;
}

colltune_status ct_race(ct_testing *testing, ct_source *source, unsigned assumptions,
                        const colltune_table *verified, bool *complete, colltune_error *error)
{
    racing r = {testing, source, assumptions, .launch = ++testing->cluster->launch_id};
    ct_site_update(testing->site);
    ct_live_allow(source, testing->end_s);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (source->choices[each].count == 0)
            continue;
        r.collectives |= 1U << each;
        r.candidates[each] = ct_candidates_make(testing->site, each, assumptions, NULL);
        r.covers[each] = ct_cover_of(&r.candidates[each]);
    }
    colltune_status status = verified ? race_out(&r, verified, error) : COLLTUNE_OK;
    if (status == COLLTUNE_OK && !testing->site->detached)
        status = race_out(&r, NULL, error);
    *complete = !r.is_short_of_time;
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_cover_free(&r.covers[each]);
        ct_candidates_free(&r.candidates[each]);
    }
    return status;
}
