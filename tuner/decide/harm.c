#include "tuner/decide/harm.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_ELEMENT_BYTES = 1, LARGEST_ELEMENT_BYTES = 16 };

/* Sizes beyond those covered are judged this far apart, up to what an int can count. */
enum { SIZE_STEP = 16, LARGEST_BYTES = INT32_MAX };

/* Times grow linearly from the largest size covered, with the slope since this fraction of it. */
enum { SLOPE_BASE = 4 };

/* Where an algorithm would itself fall back with the probe's elements, its time at the next size
 * that the probe can give it is an upper bound. */
static bool might_harm(const ct_candidates *candidates, const ct_forecast *forecast,
                       const ct_algorithm *running, const colltune_choice *choice,
                       colltune_call call)
{
    if (!running || ct_candidates_algorithm_timings(candidates, running) == 0)
        return true;
    if (strcmp(running->name, CT_DEFAULT) == 0)
        return false;
    while (!ct_algorithm_applies(running, choice, &call))
        call.bytes = ct_size_after(call.bytes);
    ct_estimate time = ct_model_predict(candidates->model, running, choice, &call);
    return ct_contrast_of(forecast, time).chance_of_harm > CT_UNLIKELY;
}

bool ct_harms_other_elements(const ct_candidates *candidates, const ct_forecast *forecast,
                             const ct_candidate *candidate, const colltune_call *call,
                             uint64_t last_bytes)
{
    const ct_catalog *catalog = &candidates->site->catalog;
    const ct_algorithm *named = candidate->algorithm;
    const colltune_choice *choice = &candidate->choice;
    if (!named->needs)
        return false;
    colltune_call longest = {call->collective, call->layout, last_bytes};
    int widest = (int)fmax(1, fmin(LARGEST_ELEMENT_BYTES, (double)call->bytes));
    const ct_algorithm *timed = ct_algorithm_resolve(catalog, named, choice, call);
    const ct_algorithm *with_few = ct_algorithm_resolve_with(catalog, named, choice, call, widest);
    const ct_algorithm *with_many =
        ct_algorithm_resolve_with(catalog, named, choice, &longest, SMALLEST_ELEMENT_BYTES);
    return (with_few != timed && might_harm(candidates, forecast, with_few, choice, *call)) ||
           (with_many != timed && might_harm(candidates, forecast, with_many, choice, *call));
}

/* The chance that the candidate is clearly slower than the strongest of the MPI's other algorithms. */
static double chance_of_trailing(const ct_candidates *candidates, const ct_forecast *forecast,
                                 size_t candidate, const colltune_call *call)
{
    ct_estimate own = forecast->times[candidate];
    double most = 0;
    for (size_t c = 1; c < candidates->list.count; c++) {
        const ct_candidate *rival = &candidates->list.items[c];
        if (rival->algorithm == candidates->list.items[candidate].algorithm ||
            rival->algorithm->target != COLLTUNE_TARGET_LIBRARY || !rival->admitted ||
            rival->timings == 0 || !ct_algorithm_applies(rival->algorithm, &rival->choice, call))
            continue;
        ct_estimate lag = {own.mean - forecast->times[c].mean,
                           own.variance + forecast->times[c].variance};
        most = fmax(most, ct_chance_above(lag, CT_HARM));
    }
    return most;
}

/* Sets each candidate's time for the largest call there can be, on the line through `edge`. */
static void extend_trends(const ct_candidates *candidates, const colltune_call *edge,
                          double *times_s)
{
    colltune_call base = {edge->collective, edge->layout, edge->bytes / SLOPE_BASE};
    double runs = fmax(0, LARGEST_BYTES - (double)edge->bytes) / (double)(edge->bytes - base.bytes);
    ct_forecast at_edge = {0};
    ct_forecast at_base = {0};
    ct_candidates_forecast(candidates, edge, &at_edge);
    ct_candidates_forecast(candidates, &base, &at_base);
    for (size_t c = 0; c < candidates->list.count; c++) {
        double edge_s = exp(ct_forecast_time(&at_edge, c).mean);
        times_s[c] = edge_s + runs * fmax(0, edge_s - exp(ct_forecast_time(&at_base, c).mean));
    }
    ct_forecast_free(&at_edge);
    ct_forecast_free(&at_base);
}

/* The default may turn to any of the MPI's algorithms at a size that was not covered. */
static void mark_trailing(const ct_candidates *candidates, colltune_call call, uint64_t from_bytes,
                          uint64_t end_bytes, bool *harms)
{
    ct_forecast forecast = {0};
    for (call.bytes = from_bytes; call.bytes < end_bytes; call.bytes *= SIZE_STEP) {
        ct_candidates_forecast(candidates, &call, &forecast);
        for (size_t c = 1; c < candidates->list.count; c++)
            harms[c] |= chance_of_trailing(candidates, &forecast, c, &call) >= CT_LIKELY;
    }
    ct_forecast_free(&forecast);
}

bool *ct_harms_other_sizes(const ct_candidates *candidates, const ct_coverage *coverage,
                           colltune_layout layout)
{
    size_t count = candidates->list.count;
    bool *harms = ct_allocate(count, sizeof *harms);
    const colltune_call edge = {candidates->collective, layout, ct_coverage_largest(coverage)};
    if (edge.bytes == 0)
        return harms;
    if (candidates->sizings[COLLTUNE_TARGET_LIBRARY].default_switches) {
        mark_trailing(candidates, edge, ct_size_after(0), coverage->lattice.items[0], harms);
        mark_trailing(candidates, edge, SIZE_STEP * edge.bytes, LARGEST_BYTES, harms);
    }
    double *times_s = ct_allocate(count, sizeof *times_s);
    extend_trends(candidates, &edge, times_s);
    for (size_t c = 1; c < count; c++)
        harms[c] = (harms[c] || log(times_s[c] / times_s[0]) > CT_HARM) &&
                   !ct_candidate_yields_to_default(&candidates->list.items[c], &edge);
    free(times_s);
    return harms;
}
