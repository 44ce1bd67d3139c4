#include "tuner/decide/harm.h"

#include "tuner/measure/grid.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_ELEMENT_BYTES = 1, LARGEST_ELEMENT_BYTES = 16 };

/* Sizes beyond those covered are judged this far apart, up to what an int can count. */
enum { SIZE_STEP = 16 };
static const uint64_t LARGEST_BYTES = UINT64_C(1) << 31;

static bool is_alike(const colltune_call *a, const colltune_call *b)
{
    return a->layout.nodes < 2 * b->layout.nodes && b->layout.nodes < 2 * a->layout.nodes &&
           a->layout.ppn < 2 * b->layout.ppn && b->layout.ppn < 2 * a->layout.ppn &&
           fabs(ct_size_axis((double)a->bytes) - ct_size_axis((double)b->bytes)) <=
               log2(CT_GRID_STEP);
}

bool ct_is_vouched_for(const ct_candidates *candidates, const colltune_choice *choice,
                       const colltune_call *call)
{
    const ct_measurements *all = &candidates->known;
    int ranks = ct_layout_ranks(call->layout);
    ct_measurement least = {.call = {call->collective, {1, ranks / 4}, 0}};
    bool is_familiar = false;
    for (size_t i = CT_LOWER_BOUND(*all, &least, ct_order_measurements);
         i < all->count && ct_layout_ranks(all->items[i].call.layout) / 4 <= ranks; i++) {
        const ct_measurement *untuned = &all->items[i];
        if (!is_alike(&untuned->call, call) || !ct_choice_is_default(&untuned->choice))
            continue;
        double tuned_s = ct_candidates_known_s(candidates, choice, &untuned->call);
        if (!isnan(tuned_s) && log(tuned_s / ct_candidates_known_s(candidates, &untuned->choice,
                                                                   &untuned->call)) > CT_HARM)
            return false;
        is_familiar = true;
    }
    return is_familiar;
}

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
    return ct_contrast_with(&forecast->untuned, time).chance_of_harm > ct_constants.tolerated_risk;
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

/* A default that switches with the size may have turned to any of the algorithms. */
static bool trails_a_rival(const ct_forecast *forecast, size_t candidate)
{
    ct_estimate own = ct_forecast_time(forecast, candidate);
    for (size_t c = 1; c < forecast->candidates->list.count; c++)
        if (own.mean - forecast->followed[c].mean > CT_HARM)
            return true;
    return false;
}

/* The time of the largest call there can be, on the line through the last step of the grid. */
static double extended_s(const ct_candidates *candidates, size_t candidate, colltune_call edge)
{
    const ct_candidate *c = &candidates->list.items[candidate];
    colltune_call base = {edge.collective, edge.layout, edge.bytes / CT_GRID_STEP};
    double edge_s = exp(ct_candidates_predict(candidates, c, &edge).mean);
    double base_s = exp(ct_candidates_predict(candidates, c, &base).mean);
    return edge_s + fmax(0, edge_s - base_s) * fmax(0, (double)LARGEST_BYTES - (double)edge.bytes) /
                        (double)(edge.bytes - base.bytes);
}

bool ct_harms_other_sizes(const ct_candidates *candidates, const ct_coverage *coverage,
                          colltune_layout layout, size_t candidate)
{
    uint64_t largest = ct_coverage_largest(coverage);
    colltune_call call = {candidates->collective, layout, largest};
    if (largest == 0)
        return false;
    bool harms =
        log(extended_s(candidates, candidate, call) / extended_s(candidates, 0, call)) > CT_HARM;
    bool switches = candidates->sizings[COLLTUNE_TARGET_LIBRARY].default_switches;
    ct_forecast forecast = {0};
    for (call.bytes = ct_size_after(0); switches && !harms && call.bytes <= LARGEST_BYTES;
         call.bytes *= SIZE_STEP) {
        if ((call.bytes >= coverage->lattice.items[0] && call.bytes <= largest) ||
            ct_candidate_yields_to_default(&candidates->list.items[candidate], &call))
            continue;
        ct_candidates_forecast(candidates, &call, &forecast);
        harms = trails_a_rival(&forecast, candidate);
    }
    ct_forecast_free(&forecast);
    return harms;
}
