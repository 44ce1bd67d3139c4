#include "tuner/decide/candidates.h"

#include "tuner/decide/admission.h"

#include <math.h>
#include <string.h>

/* In log time. A gain below the margin is not worth a rule. */
static const double MARGIN = 0.02;
static const double PRICE_OF_HARM = 0.4;

/* With noisy timings, a gain must clear this many standard deviations. */
static const double NOISY_CAUTION = 0.7;

/* In standard deviations: the least of several uncertain times tends to be too low. */
static const double WINNERS_CURSE = 0.3;

uint64_t ct_district_bit(const colltune_call *call)
{
    enum { SIZES = 12, NODES = 5, SHORT_BYTES = 64, DOUBLINGS = 3 };
    int size = (int)fmin(SIZES - 1, log2(fmax(1, (double)call->bytes / SHORT_BYTES)) / DOUBLINGS);
    int nodes = (int)fmin(NODES - 1, log2(call->layout.nodes) / DOUBLINGS);
    return UINT64_C(1) << (size * NODES + nodes);
}

static int by_choice(const void *a, const void *b)
{
    const colltune_choice *left = &((const ct_candidate *)a)->choice;
    const colltune_choice *right = &((const ct_candidate *)b)->choice;
    int order = ct_choice_is_default(right) - ct_choice_is_default(left);
    return order ? order : ct_choice_compare(left, right);
}

static size_t position_of(const ct_contest *contest, const colltune_choice *choice)
{
    return CT_LOWER_BOUND(contest->candidates, &(ct_candidate){.choice = *choice}, by_choice);
}

const ct_candidate *ct_contest_find(const ct_contest *contest, const colltune_choice *choice)
{
    size_t i = position_of(contest, choice);
    bool found = i < contest->candidates.count &&
                 ct_choice_compare(&contest->candidates.items[i].choice, choice) == 0;
    return found ? &contest->candidates.items[i] : NULL;
}

static ct_candidate *enter(ct_contest *contest, const colltune_choice *choice)
{
    if (!ct_contest_find(contest, choice)) {
        const ct_algorithm *algorithm =
            ct_catalog_find(&contest->site->catalog, contest->collective, choice->algorithm);
        CT_APPEND(contest->candidates, (ct_candidate){.choice = *choice, .algorithm = algorithm});
        CT_SORT(contest->candidates, by_choice);
    }
    return &contest->candidates.items[position_of(contest, choice)];
}

static double quiet_spread(const ct_measurements *measurements)
{
    double *spreads = ct_allocate(measurements->count, sizeof *spreads);
    for (size_t i = 0; i < measurements->count; i++)
        spreads[i] = measurements->items[i].spread;
    ct_sort(spreads, measurements->count, sizeof *spreads, ct_order_doubles);
    double quartile = spreads[measurements->count / 4];
    free(spreads);
    return quartile;
}

/* Predicts the MPI's algorithms, and with the selector as `target` its own too. Returns the best
 * time among those of the MPI that have been timed somewhere. With none, the default's own timings
 * must speak for it. */
static double predict_algorithms(const ct_contest *contest, colltune_target target,
                                 const colltune_call *call, ct_gaussian *times)
{
    double best = INFINITY;
    for (size_t i = contest->candidates.count; i-- > 0;) {
        const ct_candidate *c = &contest->candidates.items[i];
        if (i == 0 && isfinite(best))
            break;
        if (c->algorithm->target != COLLTUNE_TARGET_LIBRARY && c->algorithm->target != target)
            continue;
        times[i] = ct_model_predict(contest->model, c->algorithm, &c->choice, call);
        if (i == 0 || (c->timings > 0 && c->algorithm->target == COLLTUNE_TARGET_LIBRARY &&
                       ct_contest_can_run(contest, c, call)))
            best = fmin(best, times[i].mean + WINNERS_CURSE * sqrt(times[i].variance));
    }
    return best;
}

static ct_standard_model fit_standard(const ct_contest *contest)
{
    ct_measurements own = {0};
    CT_LIST(double) best = {0};
    ct_gaussian *times = ct_allocate(contest->candidates.count, sizeof *times);
    for (size_t i = 0; i < contest->measurements.count; i++) {
        const ct_measurement *m = &contest->measurements.items[i];
        if (!ct_choice_is_default(&m->choice))
            continue;
        bool repeat =
            own.count > 0 && ct_call_compare(&own.items[own.count - 1].call, &m->call) == 0;
        CT_APPEND(best,
                  repeat ? best.items[best.count - 1]
                         : predict_algorithms(contest, COLLTUNE_TARGET_LIBRARY, &m->call, times));
        CT_APPEND(own, *m);
    }
    ct_standard_model model = ct_standard_fit(&own, best.items);
    free(times);
    free(best.items);
    free(own.items);
    return model;
}

ct_contest ct_contest_make(const ct_site *site, colltune_collective collective,
                           unsigned assumptions, const ct_choices *untried)
{
    const ct_records *records = &site->records;
    ct_contest contest = {.site = site, .collective = collective};
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        contest.sizings[target] = ct_adapter_sizing(site->adapter, target, collective, assumptions);
    colltune_choice standard = ct_choice_named(CT_DEFAULT);
    enter(&contest, &standard);
    for (size_t i = 0; untried && i < untried->count; i++)
        enter(&contest, &untried->items[i]);
    for (size_t i = 0; i < records->measurements.count; i++) {
        const ct_measurement *m = &records->measurements.items[i];
        if (m->call.collective != collective)
            continue;
        CT_APPEND(contest.measurements, *m);
        ct_candidate *candidate = enter(&contest, &m->choice);
        candidate->timings++;
        candidate->timed_ppns |= ct_ppn_bit(m->call.layout);
        candidate->timed_districts |= ct_district_bit(&m->call);
        candidate->timed_falling_back |=
            !ct_algorithm_applies(candidate->algorithm, &m->choice, &m->call);
    }
    for (size_t i = 0; i < records->faults.count; i++)
        if (records->faults.items[i].call.collective == collective)
            CT_APPEND(contest.faults, records->faults.items[i]);
    CT_SORT(contest.measurements, ct_order_measurements);
    contest.drift = ct_add_drift(&contest.measurements);
    CT_SORT(contest.faults, ct_order_faults);
    for (size_t i = 0; i < contest.candidates.count; i++)
        ct_admit(&contest, assumptions, &contest.candidates.items[i]);
    contest.noise = quiet_spread(&contest.measurements);
    contest.model = ct_model_fit(&site->common, collective, &contest.measurements);
    contest.standard = fit_standard(&contest);
    return contest;
}

void ct_contest_free(ct_contest *contest)
{
    ct_model_free(contest->model);
    ct_residual_free(contest->standard.residual);
    free(contest->candidates.items);
    free(contest->measurements.items);
    free(contest->faults.items);
    *contest = (ct_contest){0};
}

ct_gaussian ct_contest_predict(const ct_contest *contest, const ct_candidate *candidate,
                               const colltune_call *call)
{
    if (candidate != contest->candidates.items && !ct_candidate_stands_aside(candidate, call))
        return ct_model_predict(contest->model, candidate->algorithm, &candidate->choice, call);
    ct_forecast forecast = {0};
    ct_contest_forecast_for(contest, COLLTUNE_TARGET_LIBRARY, call, &forecast);
    ct_gaussian time = forecast.times[0];
    free(forecast.times);
    return time;
}

void ct_contest_forecast(const ct_contest *contest, const colltune_call *call,
                         ct_forecast *forecast)
{
    ct_contest_forecast_for(contest, COLLTUNE_TARGET_SELECTOR, call, forecast);
}

void ct_contest_forecast_for(const ct_contest *contest, colltune_target target,
                             const colltune_call *call, ct_forecast *forecast)
{
    if (!forecast->times)
        forecast->times = ct_allocate(contest->candidates.count, sizeof *forecast->times);
    double best = predict_algorithms(contest, target, call, forecast->times);
    forecast->standard = ct_standard_at(&contest->standard, call, best);
    forecast->times[0] = ct_standard_time(&forecast->standard);
}

size_t ct_contest_timings(const ct_contest *contest, const colltune_choice *choice,
                          const colltune_call *call, const ct_measurement **first)
{
    ct_measurement key = {.call = *call, .choice = *choice};
    size_t start = CT_LOWER_BOUND(contest->measurements, &key, ct_order_measurements);
    size_t end = start;
    while (end < contest->measurements.count &&
           ct_order_measurements(&contest->measurements.items[end], &key) == 0)
        end++;
    if (first && end > start)
        *first = &contest->measurements.items[start];
    return end - start;
}

size_t ct_contest_algorithm_timings(const ct_contest *contest, const ct_algorithm *algorithm)
{
    size_t timings = 0;
    for (size_t i = 0; i < contest->candidates.count; i++)
        if (contest->candidates.items[i].algorithm == algorithm)
            timings += contest->candidates.items[i].timings;
    return timings;
}

bool ct_contest_lacks(const ct_contest *contest, const colltune_choice *choice,
                      const colltune_call *call)
{
    ct_fault key = {.call = *call, .choice = *choice};
    size_t i = CT_LOWER_BOUND(contest->faults, &key, ct_order_faults);
    return i < contest->faults.count && ct_order_faults(&contest->faults.items[i], &key) == 0 &&
           ct_contest_timings(contest, choice, call, NULL) == 0;
}

bool ct_contest_can_run(const ct_contest *contest, const ct_candidate *candidate,
                        const colltune_call *call)
{
    const ct_algorithm *running = ct_algorithm_resolve(
        &contest->site->catalog, candidate->algorithm, &candidate->choice, call);
    return running && (running == candidate->algorithm || candidate->timed_falling_back);
}

bool ct_candidate_stands_aside(const ct_candidate *candidate, const colltune_call *call)
{
    const ct_algorithm *algorithm = candidate->algorithm;
    return algorithm->fallback && strcmp(algorithm->fallback, CT_DEFAULT) == 0 &&
           !ct_algorithm_applies(algorithm, &candidate->choice, call);
}

double ct_chance_of_harm(const ct_forecast *forecast, ct_gaussian time)
{
    return ct_standard_chance_beyond(&forecast->standard, time, CT_HARM);
}

double ct_contest_loss(const ct_contest *contest, const ct_forecast *forecast, size_t candidate,
                       bool extrapolated)
{
    ct_gaussian time = forecast->times[candidate];
    double caution = contest->noise > 0 ? NOISY_CAUTION : 0;
    /* A formula that is wrong far from the data is more often too hopeful than too gloomy, because
     * the hopeful ones get chosen. */
    double distrust = extrapolated ? time.variance : 0;
    double doubt =
        sqrt(ct_standard_unshared(&forecast->standard, time) + forecast->times[0].variance);
    return ct_standard_mean_change(&forecast->standard, time) + MARGIN + caution * doubt +
           distrust + PRICE_OF_HARM * ct_chance_of_harm(forecast, time);
}

bool ct_contest_has_timed(const ct_contest *contest, colltune_target target)
{
    for (size_t i = 0; i < contest->candidates.count; i++)
        if (contest->candidates.items[i].timings > 0 &&
            contest->candidates.items[i].algorithm->target == target)
            return true;
    return false;
}
