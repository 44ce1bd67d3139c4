#include "tuner/plan/acquisition.h"

#include "tuner/measure/grid.h"

#include <math.h>

/* A measurement that promises less than this, in log time, is not made. */
static const double LEAST_GAIN = 3e-4;

/* A small price counts by its square root, since a slow call has few quick stand-ins. Above this
 * share of the budget it counts in full, so that the quick calls are done before a slow one can
 * spring a surprise. */
static const double DEAR_SHARE = 0.003;

/* Every algorithm is timed a few times, however poor its formula looks, and a winner at least once
 * with about as many ranks on a node, since some fail only there. */
enum { FIRST_LOOKS = 2 };
static const double FIRST_LOOK_GAIN = 0.3;
static const double SPARE_LOOK_GAIN = 0.003;

/* In log time, what it is worth to find out that a choice does harm. */
static const double WORTH_OF_NO_HARM = 0.3;

/* In a surprise, a choice that was not timed for a call has this many times the variance. */
static const double SURPRISE_VARIANCE = 9;

/* In log time, what it is worth to see a winner win, however sure the model is: somewhere in the
 * call's grid cell, and at the call itself. A formula can fit small calls and miss large ones. */
static const double WORTH_SEEING_NEARBY = 0.03;
static const double WORTH_SEEING = 0.002;

static const double NOT_FAR_BEHIND = 1;
static const double WORTH_BEYOND = 0.1;

enum { MOST_REPEATS = 3 };
static const double LEAST_NOISE = 0.02;
static const double CAUTIOUS_DEVIATIONS = 2;

/* A threshold is looked at more closely if missing it would cost this much. */
static const double WORTH_REFINING = 0.1;

/* How one target's candidates stand for a call. */
typedef struct {
    const ct_forecast *forecast;
    size_t leader, second; /* the fastest two apart from the default; 0 for none */
    size_t winner;         /* the leader, if it is worth leaving the default for */
} standing;

typedef struct {
    colltune_call call;
    ct_forecast forecast;
    standing standings[COLLTUNE_TARGET_COUNT];
} assessment;

static void assess(const ct_candidates *candidates, const ct_source *source, assessment *a)
{
    ct_candidates_forecast(candidates, &a->call, &a->forecast);
    const ct_gaussian *times = a->forecast.times;
    for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        a->standings[target] = (standing){.forecast = &a->forecast};
    for (size_t i = 1; i < candidates->list.count; i++) {
        const ct_candidate *candidate = &candidates->list.items[i];
        standing *s = &a->standings[candidate->algorithm->target];
        if (!candidate->admitted ||
            ct_candidates_refute(candidates, candidate, &a->call, a->call.bytes) ||
            !source->offers(source, &a->call, candidate->algorithm, &candidate->choice))
            continue;
        if (!s->leader || times[i].mean < times[s->leader].mean) {
            s->second = s->leader;
            s->leader = i;
        } else if (!s->second || times[i].mean < times[s->second].mean) {
            s->second = i;
        }
    }
    for (standing *s = a->standings; s < a->standings + COLLTUNE_TARGET_COUNT; s++)
        s->winner = s->leader && ct_candidates_loss(candidates, &a->forecast, s->leader, false) < 0
                        ? s->leader
                        : 0;
}

/* The part of the uncertainty about a comparison that one timing of one side would remove. */
static double share_removed(double own, double other, double noise)
{
    return own * own / ((own + noise * noise) * (own + other) + 1e-30);
}

/* A timing that could be made next. */
typedef struct {
    size_t candidate;
    ct_gaussian time; /* as it is expected */
    double noise;
} look;

/* What is lost on average if the slower-looking of two algorithms is really the faster. */
static double regret_between(const standing *s, look next, size_t other)
{
    ct_gaussian a = next.time;
    ct_gaussian b = s->forecast->times[other];
    return ct_expected_excess((ct_gaussian){-fabs(a.mean - b.mean), a.variance + b.variance}) *
           share_removed(a.variance, b.variance, next.noise);
}

/* The same between an algorithm and the default, with the risk of harm if the algorithm wins.
 * A look at the default sets it against the leader. */
static double regret_with_default(const standing *s, look next)
{
    const ct_forecast *f = s->forecast;
    ct_gaussian time = next.candidate ? next.time : f->times[s->leader];
    bool wins = (next.candidate ? next.candidate : s->leader) == s->winner;
    double regret = ct_default_excess(&f->untuned, time, wins) +
                    (wins ? WORTH_OF_NO_HARM * ct_chance_of_harm(f, time) : 0);
    double own = ct_default_unshared(&f->untuned, time);
    double untuned = f->times[0].variance;
    return regret * (next.candidate ? share_removed(own, untuned, next.noise)
                                    : share_removed(untuned, own, next.noise));
}

/* The leader can be overtaken by either rival; another algorithm has to overtake both. */
static double regret_removed(const standing *s, look next)
{
    if (next.candidate == 0)
        return regret_with_default(s, next);
    if (next.candidate == s->leader)
        return regret_with_default(s, next) +
               (s->second && s->winner ? regret_between(s, next, s->second) : 0);
    double with_leader = regret_between(s, next, s->leader);
    return s->winner ? with_leader : fmin(regret_with_default(s, next), with_leader);
}

static double expected_gain(const standing *s, look next, bool timed)
{
    double usual = regret_removed(s, next);
    if (timed || next.candidate == 0)
        return usual;
    next.time.variance *= SURPRISE_VARIANCE;
    return usual + CT_CHANCE_OF_SURPRISE * (regret_removed(s, next) - usual);
}

/* Predictions for larger layouts start from the calls that count most, where an algorithm that is
 * not far behind is therefore worth knowing even though it will not win. */
static double gain_beyond(const standing *s, size_t i, double weight, double noise)
{
    const ct_gaussian *times = s->forecast->times;
    bool near = times[i].mean - times[s->leader].mean < NOT_FAR_BEHIND;
    return weight > 1 && near
               ? WORTH_BEYOND * times[i].variance * share_removed(times[i].variance, 0, noise)
               : 0;
}

static double worth_of_seeing(const ct_candidate *winner, const colltune_call *call, bool timed)
{
    return (winner->timed_ppns & ct_ppn_bit(call->layout) ? 0 : FIRST_LOOK_GAIN) +
           (winner->timed_grid_cells & ct_grid_cell_bit(call) ? 0 : WORTH_SEEING_NEARBY) +
           (timed ? 0 : WORTH_SEEING);
}

/* A timing of the default helps every target. */
static double gain_of(const assessment *a, const ct_candidate *candidate, look next, double weight,
                      bool timed)
{
    size_t i = next.candidate;
    double noise = next.noise;
    double gain = 0;
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        const standing *s = &a->standings[target];
        if (!s->leader || !candidate->admitted || (i > 0 && candidate->algorithm->target != target))
            continue;
        gain += expected_gain(s, next, timed) + gain_beyond(s, i, weight, noise);
        if (i > 0 && i == s->winner)
            gain += worth_of_seeing(candidate, &a->call, timed);
    }
    return gain;
}

/* An own algorithm's formula is held against its schedule, so the models may rule it out: it is
 * looked at where it could win, and elsewhere only when there is time to spare. */
static double first_look_gain(const assessment *a, const ct_candidate *candidate, size_t i)
{
    if (candidate->algorithm->target != COLLTUNE_TARGET_SELECTOR)
        return FIRST_LOOK_GAIN;
    return SPARE_LOOK_GAIN +
           (i == a->standings[COLLTUNE_TARGET_SELECTOR].leader ? FIRST_LOOK_GAIN : 0);
}

static void propose_for_call(const ct_candidates *candidates, const ct_source *source,
                             const assessment *a, const bool *unfamiliar, ct_proposals *proposals)
{
    const colltune_call *call = &a->call;
    double weight = source->weight(source, call);
    for (size_t i = 0; i < candidates->list.count; i++) {
        const ct_candidate *candidate = &candidates->list.items[i];
        if (!source->offers(source, call, candidate->algorithm, &candidate->choice))
            continue;
        size_t timings = ct_candidates_timings(candidates, &candidate->choice, call, NULL);
        if (timings >= (source->exact ? 1 : MOST_REPEATS))
            continue;
        ct_gaussian time = a->forecast.times[i];
        look next = {
            i, time,
            source->exact ? 0 : ct_drift_widen(&candidates->drift, exp(time.mean), LEAST_NOISE)};
        double gain = weight * (gain_of(a, candidate, next, weight, timings > 0) +
                                (unfamiliar[i] ? first_look_gain(a, candidate, i) : 0));
        if (gain < LEAST_GAIN || ct_candidates_lacks(candidates, &candidate->choice, call))
            continue;
        double price_s = source->price_s(source, call, exp(time.mean + time.variance / 2));
        double dearness = 1 + price_s / (DEAR_SHARE * fmax(price_s, source->left_s(source)));
        CT_APPEND(*proposals,
                  (ct_proposal){*call, candidate, exp(time.mean),
                                exp(time.mean + CAUTIOUS_DEVIATIONS * sqrt(time.variance)),
                                gain / sqrt(price_s * dearness)});
    }
}

static bool is_worth_refining(const ct_candidates *candidates, const assessment *low,
                              const assessment *high, int target)
{
    size_t below = low->standings[target].winner;
    size_t above = high->standings[target].winner;
    double cost_below = low->forecast.times[above].mean - low->forecast.times[below].mean;
    double cost_above = high->forecast.times[below].mean - high->forecast.times[above].mean;
    return !candidates->sizings[target].one_rule && fmin(cost_below, cost_above) > WORTH_REFINING &&
           ct_candidates_timings(candidates, &candidates->list.items[below].choice, &low->call,
                                 NULL) &&
           ct_candidates_timings(candidates, &candidates->list.items[above].choice, &high->call,
                                 NULL);
}

static void refine(const ct_candidates *candidates, const assessment *low, const assessment *high,
                   ct_calls *finer)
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
                ct_proposals *proposals, ct_calls *finer)
{
    size_t count = candidates->list.count;
    bool *unfamiliar = ct_allocate(count, sizeof *unfamiliar);
    for (size_t i = 0; i < count; i++) {
        const ct_candidate *candidate = &candidates->list.items[i];
        unfamiliar[i] = !candidate->faulty && ct_candidates_algorithm_timings(
                                                  candidates, candidate->algorithm) < FIRST_LOOKS;
    }
    assessment pair[2] = {0};
    for (int i = 0; i < 2; i++)
        pair[i].forecast.times = ct_allocate(count, sizeof(ct_gaussian));
    for (size_t i = 0; i < calls->count; i++) {
        assessment *now = &pair[i % 2];
        now->call = calls->items[i];
        assess(candidates, source, now);
        propose_for_call(candidates, source, now, unfamiliar, proposals);
        if (i > 0 && source->any_size)
            refine(candidates, &pair[1 - i % 2], now, finer);
    }
    free(pair[0].forecast.times);
    free(pair[1].forecast.times);
    free(unfamiliar);
}
