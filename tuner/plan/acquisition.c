#include "tuner/plan/acquisition.h"

#include "tuner/measure/grid.h"
#include "tuner/plan/regret.h"

enum { MOST_REPEATS = 3 };

/* A timing must fit into the budget even if it takes as long as it plausibly can. */
static double price_of(const ct_candidates *candidates, const ct_source *source,
                       const ct_proposal *p)
{
    const colltune_choice *choice = &p->candidate->choice;
    if (ct_candidates_timings(candidates, choice, &p->call, NULL) >=
            (source->exact ? 1 : MOST_REPEATS) ||
        ct_candidates_lacks(candidates, choice, &p->call) ||
        source->price_s(source, &p->call, ct_longest_s(p->time)) > source->left_s(source))
        return INFINITY;
    return source->price_s(source, &p->call, exp(p->time.mean + p->time.variance / 2));
}

/* However poor its formula looks, an algorithm is worth one timing when there is time to spare. */
static double least_regret(const ct_candidates *candidates, const ct_candidate *candidate)
{
    bool is_new = candidate->timings == 0 && !candidate->faulty &&
                  ct_candidates_algorithm_timings(candidates, candidate->algorithm) == 0;
    return is_new ? 2 * ct_constants.least_gain : 0;
}

static void add_call(const ct_candidates *candidates, const ct_source *source,
                     const ct_assessment *a, const ct_measurements *earlier,
                     ct_proposals *by_algorithm)
{
    double weight = source->weight(source, &a->call);
    for (size_t i = 0; i < candidates->list.count; i++) {
        const ct_prospect *prospect = &a->prospects[i];
        ct_proposal p = {a->call, &candidates->list.items[i], .time = prospect->time};
        p.regret = fmax(weight * prospect->regret, least_regret(candidates, p.candidate));
        if (!prospect->offered || p.regret <= 0)
            continue;
        p.noise_variance = source->exact
                               ? candidates->noise * candidates->noise
                               : ct_noise_variance(&candidates->site->common.drift,
                                                   exp(p.time.mean), ct_constants.least_error);
        p.price_s = ct_count_timings(earlier, &p.candidate->choice, &p.call, NULL)
                        ? INFINITY
                        : price_of(candidates, source, &p);
        CT_APPEND(by_algorithm[p.candidate->algorithm - candidates->site->catalog.items], p);
    }
}

static ct_estimate time_of(const ct_assessment *a, size_t candidate)
{
    return candidate ? ct_forecast_time(&a->forecast, candidate) : a->prospects[0].time;
}

/* A threshold is looked at more closely if missing it would be a harm on either side. */
static bool is_worth_refining(const ct_candidates *candidates, const ct_assessment *low,
                              const ct_assessment *high, int target)
{
    size_t below = low->winners[target];
    size_t above = high->winners[target];
    double cost_below = time_of(low, above).mean - time_of(low, below).mean;
    double cost_above = time_of(high, below).mean - time_of(high, above).mean;
    return !candidates->sizings[target].one_rule && fmin(cost_below, cost_above) > CT_HARM &&
           ct_candidates_timings(candidates, &candidates->list.items[below].choice, &low->call,
                                 NULL) &&
           ct_candidates_timings(candidates, &candidates->list.items[above].choice, &high->call,
                                 NULL);
}

static void refine(const ct_candidates *candidates, const ct_assessment *low,
                   const ct_assessment *high, ct_calls *finer)
{
    colltune_call between = ct_call_between(&low->call, &high->call);
    bool wanted = false;
    for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        wanted |= is_worth_refining(candidates, low, high, target);
    if (wanted && ct_layout_compare(low->call.layout, high->call.layout) == 0 &&
        between.bytes > low->call.bytes && between.bytes < high->call.bytes)
        CT_APPEND(*finer, between);
}

void ct_propose(const ct_candidates *candidates, const ct_source *source, const ct_calls *calls,
                const ct_measurements *earlier, ct_proposals *proposals, ct_calls *finer)
{
    size_t algorithms = candidates->site->catalog.count;
    ct_proposals *by_algorithm = ct_allocate(algorithms, sizeof *by_algorithm);
    ct_assessment pair[2] = {0};
    for (size_t i = 0; i < calls->count; i++) {
        ct_assessment *now = &pair[i % 2];
        ct_assess(candidates, source, &calls->items[i], now);
        add_call(candidates, source, now, earlier, by_algorithm);
        if (i > 0 && source->any_size)
            refine(candidates, &pair[1 - i % 2], now, finer);
    }
    for (size_t i = 0; i < algorithms; i++) {
        if (by_algorithm[i].count > 0)
            ct_design(candidates, &by_algorithm[i], proposals);
        free(by_algorithm[i].items);
    }
    ct_assessment_free(&pair[0]);
    ct_assessment_free(&pair[1]);
    free(by_algorithm);
}
