#include "tuner/decide/reasons.h"

#include "tuner/decide/admission.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/shipping.h"
#include "tuner/measure/grid.h"

#include <math.h>

/* A gain of CT_HARM is worth a mention, if it has this chance. */
static const double PLAUSIBLE = 0.25;

/* Of an application's time in collectives. */
static const double NEGLIGIBLE_SHARE = 0.01;

/* A timing speaks for the sizes within this many doublings. */
static const double NEARBY = 1.01;

/* Samples of one call that leave it undecided only on a noisy machine. */
enum { MANY_PAIRS = 16, MANY_TIMINGS = 3 };

/* What a calibration spends on one call of its largest layout, with its share of the others: in
 * runs of a long call, and in turns of a short one. */
enum { RUNS_PER_CALL = 40, TURNS_PER_CALL = 400, BUDGET_STEP_S = 10 };

/* The fastest candidate of a kind. */
typedef struct {
    const ct_candidate *candidate;
    double gain, uncertainty;
} favourite;

static size_t timings_near(const ct_candidates *candidates, const colltune_choice *choice,
                           const colltune_call *call)
{
    const ct_measurements *all = &candidates->measurements;
    ct_measurement first = {.call = {call->collective, call->layout, 0}};
    size_t count = 0;
    for (size_t i = CT_LOWER_BOUND(*all, &first, ct_order_measurements);
         i < all->count && ct_layout_compare(all->items[i].call.layout, call->layout) == 0; i++)
        count += !ct_choice_compare(&all->items[i].choice, choice) &&
                 ct_doublings_apart(&all->items[i].call, call) <= NEARBY;
    return count;
}

static favourite favourite_of(const ct_candidates *candidates, colltune_target target,
                              const colltune_call *call, const ct_forecast *forecast, bool admitted)
{
    favourite best = {.gain = -INFINITY};
    for (size_t i = 1; i < candidates->list.count; i++) {
        const ct_candidate *c = &candidates->list.items[i];
        ct_estimate change =
            ct_contrast_with(&forecast->untuned, ct_forecast_time(forecast, i)).change;
        double gain = -change.mean;
        if (c->algorithm->target == target && c->admitted == admitted && gain > best.gain &&
            ct_algorithm_applies(c->algorithm, &c->choice, call) &&
            !ct_candidates_refute(candidates, c, call, call->bytes))
            best = (favourite){c, gain, sqrt(change.variance)};
    }
    return best;
}

static ct_reason reason_with(ct_reason_kind kind, favourite f)
{
    return (ct_reason){kind, fmax(0, f.gain),
                       .choice = f.candidate ? f.candidate->choice : ct_default_decision.choice};
}

ct_reason ct_exclusion_of(const ct_candidates *candidates, const ct_candidate *candidate)
{
    unsigned lacking = ct_choice_lacks(candidates->site->adapter, candidate->algorithm,
                                       &candidate->choice, candidates->assumptions);
    if (!candidate->faulty && lacking && lacking != CT_NO_EXCUSE)
        return (ct_reason){CT_NEEDS_ASSUMPTION, .choice = candidate->choice,
                           .assumptions = lacking};
    return (ct_reason){CT_BARRED, .choice = candidate->choice,
                       .bar = candidate->faulty ? CT_FAILED_PROBE
                              : lacking         ? CT_BREAKS_CALLS
                                                : CT_UNNAMEABLE};
}

/* A choice gains here, but gets no rule for the sake of other calls. */
static ct_reason restraint_of(const ct_candidates *candidates, colltune_target target, favourite f)
{
    ct_reason reason = reason_with(CT_HARMS_OTHERS, f);
    unsigned needs = ct_threshold_needs(candidates->site->adapter, candidates->collective);
    if (candidates->sizings[target].one_rule && needs != CT_NO_EXCUSE) {
        reason.kind = CT_NEEDS_ASSUMPTION;
        reason.assumptions = needs & ~candidates->assumptions;
    }
    return reason;
}

static bool may_hide_a_gain(const ct_comparison *c)
{
    return c->gain + 2 * c->error > CT_HARM;
}

/* By the latest claim that covers the call and has not failed there. Returns whether there is one.
 */
static bool find_in_claims(const ct_candidates *candidates, colltune_target target,
                           const colltune_call *call, ct_reason *reason)
{
    const ct_site *site = candidates->site;
    ct_claims claims = ct_claims_of(candidates, target, &site->records.checkpoints);
    bool found = false;
    for (size_t i = claims.count; !found && i-- > 0;) {
        const ct_claim *claim = &claims.items[i];
        if (!ct_region_has_call(&claim->rows->region, candidates->sizings[target].times_ranks,
                                call))
            continue;
        const ct_comparison *here = ct_proofs_find(&site->proofs, call, &claim->rows->choice);
        favourite f = {claim->candidate, here->gain, 0};
        ct_claim_state state = ct_claim_judge(candidates, claim);
        bool noisy = false;
        for (const ct_checkpoint *row = claim->rows; row < claim->rows + claim->count; row++) {
            const ct_comparison *c = ct_proofs_find(&site->proofs, &row->call, &row->choice);
            noisy |= c->pairs >= MANY_PAIRS &&
                     (ct_comparison_is_decided(c) ? state == CT_CLAIM_PASSED && c->gain > CT_HARM
                                                  : may_hide_a_gain(c));
            f.gain = here->pairs ? f.gain : fmax(f.gain, c->gain);
        }
        const ct_file_check *check =
            ct_file_check_of(&site->records, call->collective, &claim->rows->choice);
        bool is_cut = state == CT_CLAIM_PROVED && (!check || check->passed);
        found = state == CT_CLAIM_FAILED ? here->faster && here->gain > CT_HARM
                                         : state == CT_CLAIM_PROVED || noisy || f.gain > CT_HARM;
        *reason = state == CT_CLAIM_FAILED || is_cut ? restraint_of(candidates, target, f)
                  : state == CT_CLAIM_PROVED
                      ? (ct_reason){CT_BARRED, fmax(0, f.gain), f.candidate->choice,
                                    .bar = CT_FAILED_IN_FILES}
                      : reason_with(noisy ? CT_TOO_NOISY : CT_NOT_MEASURED, f);
    }
    free(claims.items);
    return found;
}

/* Whether a choice was rejected on samples that were too scattered to rule its gain out. */
static bool was_drowned(const ct_candidates *candidates, colltune_target target,
                        const colltune_call *call)
{
    for (size_t i = 0; i < candidates->refuted.count; i++) {
        const ct_comparison *c = &candidates->refuted.items[i];
        const ct_candidate *candidate = ct_candidates_find(candidates, &c->choice);
        if (candidate && candidate->algorithm->target == target && may_hide_a_gain(c) &&
            !ct_layout_compare(c->call.layout, call->layout) &&
            (candidates->sizings[target].one_rule || ct_doublings_apart(&c->call, call) <= NEARBY))
            return true;
    }
    return false;
}

bool ct_loses_overlap(const ct_candidates *candidates, const colltune_choice *choice,
                      const colltune_call *call)
{
    for (size_t i = 0; i < candidates->refuted.count; i++) {
        const ct_comparison *c = &candidates->refuted.items[i];
        if (2 * c->pairs_losing_overlap > c->pairs && !ct_choice_compare(&c->choice, choice) &&
            !ct_layout_compare(c->call.layout, call->layout) &&
            ct_doublings_apart(&c->call, call) <= NEARBY)
            return true;
    }
    return false;
}

/* The call alone would have gained from it, so "no gain" would mislead. */
static void blame_lost_overlap(const ct_forecast *forecast, colltune_target target,
                               ct_reason *reason)
{
    const ct_candidates *candidates = forecast->candidates;
    for (size_t i = 1; i < candidates->list.count; i++) {
        const ct_candidate *c = &candidates->list.items[i];
        if (c->algorithm->target != target ||
            !ct_loses_overlap(candidates, &c->choice, &forecast->call))
            continue;
        double gain = ct_forecast_time(forecast, 0).mean - ct_forecast_time(forecast, i).mean;
        if (gain > fmax(CT_HARM, reason->gain))
            *reason = (ct_reason){CT_BARRED, gain, c->choice, .bar = CT_LOSES_OVERLAP};
    }
}

static bool was_paired(const ct_candidates *candidates, const colltune_call *call,
                       const colltune_choice *choice)
{
    return ct_proofs_find(&candidates->site->proofs, call, choice)->harmless;
}

static ct_reason by_the_models(const ct_tuning *tuning, colltune_target target,
                               const colltune_call *call, favourite f)
{
    const ct_candidates *candidates = &tuning->candidates[call->collective];
    size_t default_timings = timings_near(candidates, &ct_default_decision.choice, call);
    if (!f.candidate || default_timings == 0)
        return reason_with(default_timings && ct_candidates_has_timed(candidates, target)
                               ? CT_NO_GAIN
                               : CT_NOT_MEASURED,
                           f);
    if (ct_chance_above((ct_estimate){f.gain, f.uncertainty * f.uncertainty}, CT_HARM) <
            PLAUSIBLE ||
        was_paired(candidates, call, &f.candidate->choice))
        return reason_with(CT_NO_GAIN, f);
    size_t timings = timings_near(candidates, &f.candidate->choice, call);
    bool is_proposed = !ct_choice_is_default(
        &ct_ruleset_lookup(&tuning->proposed[target][call->collective], call)->choice);
    if ((is_proposed && f.gain > CT_HARM) || timings == 0)
        return reason_with(CT_NOT_MEASURED, f);
    if (f.gain > CT_HARM + f.uncertainty)
        return restraint_of(candidates, target, f);
    if (f.uncertainty < CT_HARM)
        return reason_with(CT_NO_GAIN, f);
    return reason_with(timings >= MANY_TIMINGS ? CT_TOO_NOISY : CT_NOT_MEASURED, f);
}

/* Without the launches. */
static double measuring_s(const ct_candidates *candidates, const colltune_call *call,
                          double default_s)
{
    const ct_campaign_record *campaign =
        ct_largest_campaign(&candidates->site->records, call->collective);
    ct_calls calibrated = ct_headline_calls(candidates);
    bool covered = campaign && calibrated.count > 0 &&
                   call->layout.nodes <= campaign->allocation.nodes &&
                   call->layout.ppn <= campaign->allocation.ppn &&
                   call->bytes <= 2 * calibrated.items[calibrated.count - 1].bytes;
    free(calibrated.items);
    return covered ? RUNS_PER_CALL * default_s + TURNS_PER_CALL * campaign->overhead_s : 0;
}

/* If so, more budget would not be spent, and what is still open is too small for the noise. */
static bool has_settled(const ct_candidates *candidates)
{
    const ct_campaign_record *campaign =
        ct_largest_campaign(&candidates->site->records, candidates->collective);
    return campaign->searched && campaign->settled;
}

static ct_reason reason_at(const ct_tuning *tuning, colltune_target target,
                           const colltune_call *call)
{
    const ct_candidates *candidates = &tuning->candidates[call->collective];
    ct_forecast forecast = {0};
    ct_candidates_forecast(candidates, call, &forecast);
    favourite admitted = favourite_of(candidates, target, call, &forecast, true);
    favourite excluded = favourite_of(candidates, target, call, &forecast, false);
    ct_reason reason = {0};
    if (!find_in_claims(candidates, target, call, &reason))
        reason = by_the_models(tuning, target, call, admitted);
    if ((reason.kind == CT_NO_GAIN || reason.kind == CT_HARMS_OTHERS) &&
        was_drowned(candidates, target, call))
        reason.kind = CT_TOO_NOISY;
    blame_lost_overlap(&forecast, target, &reason);
    if (excluded.candidate && excluded.gain - excluded.uncertainty >
                                  CT_HARM + (reason.kind == CT_NO_GAIN ? 0 : reason.gain)) {
        reason = ct_exclusion_of(candidates, excluded.candidate);
        reason.gain = excluded.gain;
    }
    reason.needed_s = measuring_s(candidates, call, exp(ct_forecast_time(&forecast, 0).mean));
    if (reason.kind == CT_NOT_MEASURED && reason.needed_s > 0 && has_settled(candidates))
        reason.kind = reason.gain > CT_HARM ? CT_TOO_NOISY : CT_NO_GAIN;
    ct_forecast_free(&forecast);
    return reason;
}

static ct_calls calls_to_explain(const ct_candidates *candidates)
{
    ct_calls calls = ct_headline_calls(candidates);
    const ct_measurements *all = &candidates->measurements;
    for (size_t i = calls.count ? 0 : all->count;
         i-- > 0 &&
         !ct_layout_compare(all->items[i].call.layout, all->items[all->count - 1].call.layout);)
        CT_APPEND(calls, all->items[i].call);
    CT_SORT_UNIQUE(calls, ct_order_calls);
    return calls;
}

static double as_budget_s(const ct_tuning *tuning, colltune_collective collective,
                          double measuring_s)
{
    const ct_campaign_record *campaign = ct_largest_campaign(&tuning->site->records, collective);
    return campaign && measuring_s > 0
               ? BUDGET_STEP_S * ceil((measuring_s + 3 * campaign->launch_s) / BUDGET_STEP_S)
               : 0;
}

static bool is_negligible(const ct_application *application, colltune_collective collective)
{
    double share = 0;
    for (size_t i = 0; i < application->demands.count; i++)
        if (application->demands.items[i].call.collective == collective)
            share += application->demands.items[i].share;
    return ct_application_has(application, collective) && share < NEGLIGIBLE_SHARE;
}

/* Any obstacle outweighs "no gain", since that must hold for every call. */
ct_reason ct_reason_for_collective(const ct_tuning *tuning, colltune_target target,
                                   colltune_collective collective)
{
    double needed_s = 0;
    ct_calls calls = calls_to_explain(&tuning->candidates[collective]);
    ct_reason strongest[CT_REASON_COUNT] = {0};
    double weights[CT_REASON_COUNT] = {0};
    ct_reason_kind chosen = calls.count ? CT_NO_GAIN : CT_NOT_MEASURED;
    for (const colltune_call *call = calls.items; call < calls.items + calls.count; call++) {
        if (!ct_choice_is_default(
                &ct_ruleset_lookup(ct_tuning_rules(tuning, target, collective), call)->choice))
            continue;
        ct_reason reason = reason_at(tuning, target, call);
        if (reason.kind == CT_NOT_MEASURED || reason.kind == CT_TOO_NOISY)
            needed_s += reason.needed_s;
        if (reason.gain >= strongest[reason.kind].gain)
            strongest[reason.kind] = reason;
        weights[reason.kind] += reason.kind == CT_NO_GAIN ? 0 : reason.gain + CT_LEAST_GAIN;
        chosen = weights[reason.kind] > weights[chosen] ? reason.kind : chosen;
    }
    free(calls.items);
    strongest[chosen].kind = chosen;
    strongest[chosen].negligible = is_negligible(&tuning->site->application, collective);
    strongest[chosen].needed_s = as_budget_s(tuning, collective, needed_s);
    return strongest[chosen];
}

bool ct_has_reasons_on(const ct_tuning *tuning, colltune_target target,
                       colltune_collective collective, colltune_layout layout)
{
    const ct_candidates *candidates = &tuning->candidates[collective];
    if (tuning->table->max_nodes > 0 || !ct_is_calibrated(candidates, target))
        return true;
    ct_coverage coverage = ct_coverage_of(candidates);
    bool is_allocation = ct_layout_compare(layout, coverage.allocation) == 0;
    ct_coverage_free(&coverage);
    return is_allocation;
}

/* A search turns to the largest layout first, so that must be paid for too. */
ct_reason ct_reason_for(const ct_tuning *tuning, colltune_target target, const colltune_call *call,
                        const ct_reason *overall)
{
    ct_reason reason = reason_at(tuning, target, call);
    if (reason.needed_s > 0)
        reason.needed_s =
            fmax(as_budget_s(tuning, call->collective, reason.needed_s), overall->needed_s);
    return reason;
}
