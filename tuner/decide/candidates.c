#include "tuner/decide/candidates.h"

#include "tuner/decide/admission.h"

#include <math.h>
#include <string.h>

static int by_choice(const void *a, const void *b)
{
    const colltune_choice *left = &((const ct_candidate *)a)->choice;
    const colltune_choice *right = &((const ct_candidate *)b)->choice;
    int order = ct_choice_is_default(right) - ct_choice_is_default(left);
    return order ? order : ct_choice_compare(left, right);
}

static size_t position_of(const ct_candidates *candidates, const colltune_choice *choice)
{
    return CT_LOWER_BOUND(candidates->list, &(ct_candidate){.choice = *choice}, by_choice);
}

const ct_candidate *ct_candidates_find(const ct_candidates *candidates,
                                       const colltune_choice *choice)
{
    size_t i = position_of(candidates, choice);
    bool found = i < candidates->list.count &&
                 ct_choice_compare(&candidates->list.items[i].choice, choice) == 0;
    return found ? &candidates->list.items[i] : NULL;
}

static ct_candidate *enter(ct_candidates *candidates, const colltune_choice *choice)
{
    if (!ct_candidates_find(candidates, choice)) {
        const ct_algorithm *algorithm =
            ct_catalog_find(&candidates->site->catalog, candidates->collective, choice->algorithm);
        CT_APPEND(candidates->list, (ct_candidate){.choice = *choice, .algorithm = algorithm});
        CT_SORT(candidates->list, by_choice);
    }
    return &candidates->list.items[position_of(candidates, choice)];
}

static double quiet_spread(const ct_drift *drift, const ct_measurements *measurements)
{
    double *variances = ct_allocate(measurements->count, sizeof *variances);
    for (size_t i = 0; i < measurements->count; i++)
        variances[i] =
            ct_noise_variance(drift, measurements->items[i].time_s, measurements->items[i].spread);
    ct_sort(variances, measurements->count, sizeof *variances, ct_order_doubles);
    double quartile = variances[measurements->count / 4];
    free(variances);
    return sqrt(quartile);
}

static ct_estimate algorithm_time(const ct_forecast *forecast, size_t candidate)
{
    const ct_candidate *c = &forecast->candidates->list.items[candidate];
    if (isnan(forecast->times[candidate].mean))
        forecast->times[candidate] = ct_model_predict(forecast->candidates->model, c->algorithm,
                                                      &c->choice, &forecast->call);
    return forecast->times[candidate];
}

/* The default may be any of the MPI's algorithms that has been timed somewhere, in one piece. With
 * none, its own timings must speak for it. */
static void predict_followed(const ct_candidates *candidates, const colltune_call *call,
                             ct_forecast *forecast)
{
    size_t count = candidates->list.count;
    if (!forecast->times)
        *forecast = (ct_forecast){candidates, .times = ct_allocate(count, sizeof(ct_estimate)),
                                  .followed = ct_allocate(count, sizeof(ct_estimate)),
                                  .untuned.parts = ct_allocate(2 * count, sizeof(ct_default_part))};
    forecast->call = *call;
    bool any = false;
    for (size_t i = count; i-- > 0;) {
        const ct_candidate *c = &candidates->list.items[i];
        bool is_followed =
            i == 0 ? !any : c->may_be_default && ct_candidates_can_run(candidates, c, call);
        forecast->times[i].mean = NAN;
        forecast->followed[i] =
            is_followed ? algorithm_time(forecast, i) : (ct_estimate){INFINITY, 0};
        any |= is_followed;
    }
}

static void mark_followed(ct_candidates *candidates)
{
    for (size_t i = 1; i < candidates->list.count; i++) {
        ct_candidate *c = &candidates->list.items[i];
        c->may_be_default = !ct_algorithm_is_own(c->algorithm) &&
                            (c->choice.segment_bytes == 0 || c[-1].algorithm != c->algorithm) &&
                            ct_candidates_algorithm_timings(candidates, c->algorithm) > 0;
    }
}

static ct_default_model *fit_default(const ct_candidates *candidates)
{
    ct_default_model *model = ct_default_make(candidates->list.count);
    ct_forecast forecast = {0};
    for (size_t i = 0, count = 0; i < candidates->known.count; i += count) {
        const ct_measurement *m = &candidates->known.items[i];
        count = 1;
        if (!ct_choice_is_default(&m->choice))
            continue;
        count = ct_count_timings(&candidates->known, &m->choice, &m->call, NULL);
        predict_followed(candidates, &m->call, &forecast);
        ct_default_add(model, &m->call, ct_merge_timings(&candidates->site->common.drift, m, count),
                       forecast.followed);
    }
    ct_default_fit(model);
    ct_forecast_free(&forecast);
    return model;
}

void ct_candidates_review(ct_candidates *candidates)
{
    const ct_proofs *proofs = &candidates->site->proofs;
    candidates->refuted.count = 0;
    for (size_t i = 0; i < proofs->comparisons.count; i++) {
        const ct_comparison *c = &proofs->comparisons.items[i];
        if (c->call.collective == candidates->collective && c->no_faster)
            CT_APPEND(candidates->refuted, *c);
    }
}

static void take_timings(ct_candidates *candidates, const ct_measurements *all)
{
    for (size_t i = 0; i < all->count; i++) {
        const ct_measurement *m = &all->items[i];
        if (m->call.collective != candidates->collective)
            continue;
        CT_APPEND(candidates->known, *m);
        ct_candidate *candidate = enter(candidates, &m->choice);
        candidate->timings++;
        candidate->timed_falling_back |=
            !ct_algorithm_applies(candidate->algorithm, &m->choice, &m->call);
    }
}

ct_candidates ct_candidates_make(const ct_site *site, colltune_collective collective,
                                 unsigned assumptions, const ct_choices *untried)
{
    const ct_records *records = &site->records;
    ct_candidates candidates = {.site = site, .collective = collective, .assumptions = assumptions};
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        candidates.sizings[target] =
            ct_adapter_sizing(site->adapter, target, collective, assumptions);
    colltune_choice untuned = ct_choice_named(CT_DEFAULT);
    enter(&candidates, &untuned);
    for (size_t i = 0; untried && i < untried->count; i++)
        enter(&candidates, &untried->items[i]);
    take_timings(&candidates, &records->measurements);
    for (size_t i = 0; i < candidates.known.count; i++)
        CT_APPEND(candidates.measurements, candidates.known.items[i]);
    if (!ct_site_awaits_proof(site, collective))
        take_timings(&candidates, &site->priors);
    for (size_t i = 0; i < records->faults.count; i++)
        if (records->faults.items[i].call.collective == collective)
            CT_APPEND(candidates.faults, records->faults.items[i]);
    ct_candidates_review(&candidates);
    CT_SORT(candidates.measurements, ct_order_measurements);
    CT_SORT(candidates.known, ct_order_measurements);
    CT_SORT(candidates.faults, ct_order_faults);
    for (size_t i = 0; i < candidates.list.count; i++)
        ct_admit(&candidates, assumptions, &candidates.list.items[i]);
    candidates.noise = quiet_spread(&site->common.drift, &candidates.measurements);
    candidates.model = ct_model_fit(&site->common, collective, &candidates.known);
    mark_followed(&candidates);
    candidates.untuned = fit_default(&candidates);
    return candidates;
}

void ct_candidates_free(ct_candidates *candidates)
{
    ct_model_free(candidates->model);
    ct_default_free(candidates->untuned);
    free(candidates->list.items);
    free(candidates->measurements.items);
    free(candidates->known.items);
    free(candidates->faults.items);
    free(candidates->refuted.items);
    *candidates = (ct_candidates){0};
}

ct_estimate ct_candidates_predict(const ct_candidates *candidates, const ct_candidate *candidate,
                                  const colltune_call *call)
{
    ct_estimate time;
    if (candidate != candidates->list.items && !ct_candidate_yields_to_default(candidate, call)) {
        time = ct_model_predict(candidates->model, candidate->algorithm, &candidate->choice, call);
    } else {
        ct_forecast forecast = {0};
        ct_candidates_forecast(candidates, call, &forecast);
        time = ct_forecast_time(&forecast, 0);
        ct_forecast_free(&forecast);
    }
    time.variance = ct_constants.widening * time.variance +
                    ct_rates_layout_variance(&candidates->site->common.rates, call->layout);
    return time;
}

void ct_candidates_forecast(const ct_candidates *candidates, const colltune_call *call,
                            ct_forecast *forecast)
{
    predict_followed(candidates, call, forecast);
    ct_default_at(candidates->untuned, call, forecast->followed, &forecast->untuned);
    /* No choice is the default's own model, however alike their predictions are. */
    for (size_t i = 0; isfinite(forecast->followed[0].mean) && i < forecast->untuned.count; i++)
        forecast->untuned.parts[i].algorithm.mean = NAN;
}

void ct_forecast_free(ct_forecast *forecast)
{
    free(forecast->times);
    free(forecast->followed);
    free(forecast->untuned.parts);
}

ct_estimate ct_forecast_time(const ct_forecast *forecast, size_t candidate)
{
    return candidate ? algorithm_time(forecast, candidate) : ct_default_time(&forecast->untuned);
}

size_t ct_count_timings(const ct_measurements *sorted, const colltune_choice *choice,
                        const colltune_call *call, const ct_measurement **first)
{
    ct_measurement key = {.call = *call, .choice = *choice};
    size_t start = CT_LOWER_BOUND(*sorted, &key, ct_order_measurements);
    size_t end = start;
    while (end < sorted->count && ct_order_measurements(&sorted->items[end], &key) == 0)
        end++;
    if (first && end > start)
        *first = &sorted->items[start];
    return end - start;
}

size_t ct_candidates_timings(const ct_candidates *candidates, const colltune_choice *choice,
                             const colltune_call *call, const ct_measurement **first)
{
    return ct_count_timings(&candidates->measurements, choice, call, first);
}

double ct_candidates_measured_s(const ct_candidates *candidates, const colltune_choice *choice,
                                const colltune_call *call)
{
    return ct_candidates_timings(candidates, choice, call, NULL) > 0
               ? ct_candidates_known_s(candidates, choice, call)
               : NAN;
}

double ct_candidates_known_s(const ct_candidates *candidates, const colltune_choice *choice,
                             const colltune_call *call)
{
    const ct_measurement *first = NULL;
    size_t count = ct_count_timings(&candidates->known, choice, call, &first);
    return count ? exp(ct_merge_timings(&candidates->site->common.drift, first, count).mean) : NAN;
}

size_t ct_candidates_algorithm_timings(const ct_candidates *candidates,
                                       const ct_algorithm *algorithm)
{
    size_t timings = 0;
    for (size_t i = 0; i < candidates->list.count; i++)
        if (candidates->list.items[i].algorithm == algorithm)
            timings += candidates->list.items[i].timings;
    return timings;
}

bool ct_candidates_lacks(const ct_candidates *candidates, const colltune_choice *choice,
                         const colltune_call *call)
{
    ct_fault key = {.call = *call, .choice = *choice};
    size_t i = CT_LOWER_BOUND(candidates->faults, &key, ct_order_faults);
    return i < candidates->faults.count &&
           ct_order_faults(&candidates->faults.items[i], &key) == 0 &&
           ct_candidates_timings(candidates, choice, call, NULL) == 0;
}

/* A rule for all sizes may well gain nothing at some of them. */
bool ct_candidates_refute(const ct_candidates *candidates, const ct_candidate *candidate,
                          const colltune_call *call, uint64_t last_bytes)
{
    bool one_rule = candidates->sizings[candidate->algorithm->target].one_rule;
    for (size_t i = CT_LOWER_BOUND(candidates->refuted, call, ct_order_calls);
         i < candidates->refuted.count; i++) {
        const ct_comparison *c = &candidates->refuted.items[i];
        if (ct_layout_compare(c->call.layout, call->layout) != 0 || c->call.bytes > last_bytes)
            break;
        if ((c->harmful || !one_rule) && ct_choice_compare(&c->choice, &candidate->choice) == 0)
            return true;
    }
    return false;
}

bool ct_candidates_can_run(const ct_candidates *candidates, const ct_candidate *candidate,
                           const colltune_call *call)
{
    const ct_algorithm *running = ct_algorithm_resolve(
        &candidates->site->catalog, candidate->algorithm, &candidate->choice, call);
    return running && (running == candidate->algorithm || candidate->timed_falling_back);
}

bool ct_candidate_yields_to_default(const ct_candidate *candidate, const colltune_call *call)
{
    const ct_algorithm *algorithm = candidate->algorithm;
    return algorithm->fallback && strcmp(algorithm->fallback, CT_DEFAULT) == 0 &&
           !ct_algorithm_applies(algorithm, &candidate->choice, call);
}

bool ct_candidates_has_timed(const ct_candidates *candidates, colltune_target target)
{
    for (size_t i = 0; i < candidates->list.count; i++)
        if (candidates->list.items[i].timings > 0 &&
            candidates->list.items[i].algorithm->target == target)
            return true;
    return false;
}
