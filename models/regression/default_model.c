#include "models/regression/default_model.h"

#include "models/regression/neighbours.h"

#include <string.h>

/* The default is the very algorithm, or only resembles it. */
enum { SAME, LIKE, LIKENESSES };

enum { SWEEPS = 3 };

/* Less likely parts are left out of a forecast. */
static const double NEGLIGIBLE = 1e-3;

typedef struct {
    ct_estimate time;
    double preference;          /* the chance that the default picks it, with nothing timed */
    double chances[LIKENESSES]; /* the same, given the timings */
} suspect;

typedef struct {
    ct_estimate measured;
    suspect *suspects; /* one for each algorithm */
} observation;

struct ct_default_model {
    size_t algorithms;
    ct_timed_calls calls;
    CT_LIST(observation) seen; /* at each of those */
    double shares[LIKENESSES];
    ct_estimate excesses[LIKENESSES]; /* of the default over the algorithm that it follows */
};

ct_default_model *ct_default_make(size_t algorithms)
{
    ct_default_model *model = ct_allocate(1, sizeof *model);
    *model = (ct_default_model){algorithms, .shares = {0.5, 0.5},
                                .excesses = {[SAME] = {0, pow(ct_constants.least_error, 2)},
                                             [LIKE] = {0, pow(ct_constants.default_like, 2)}}};
    return model;
}

void ct_default_free(ct_default_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->seen.count; i++)
        free(model->seen.items[i].suspects);
    free(model->seen.items);
    free(model->calls.items);
    free(model);
}

/* An MPI's makers prefer faster algorithms. The caller frees the result. */
static suspect *suspects_of(const ct_default_model *model, const ct_estimate *times)
{
    suspect *suspects = ct_allocate(model->algorithms, sizeof *suspects);
    double best = INFINITY;
    for (size_t k = 0; k < model->algorithms; k++) {
        suspects[k].time = times[k];
        best = times[k].mean < best ? times[k].mean : best;
    }
    double total = 0;
    for (size_t k = 0; k < model->algorithms; k++)
        if (isfinite(times[k].mean))
            total += suspects[k].preference =
                exp((best - times[k].mean) / ct_constants.default_care);
    for (size_t k = 0; k < model->algorithms; k++)
        suspects[k].preference /= total;
    return suspects;
}

void ct_default_add(ct_default_model *model, const colltune_call *call, ct_estimate measured,
                    const ct_estimate *times)
{
    CT_APPEND(model->calls, ct_timed_call_of(call));
    CT_APPEND(model->seen, (observation){measured, suspects_of(model, times)});
}

static ct_estimate sum_of(ct_estimate a, ct_estimate b)
{
    return (ct_estimate){a.mean + b.mean, a.variance + b.variance};
}

/* If the default follows algorithm k both here and where it was seen: the same excess holds for
 * both calls, and the algorithm's errors at the two have this correlation. */
static ct_default_part given(const ct_default_model *model, const observation *seen, size_t k,
                             int likeness, ct_estimate here, double correlation)
{
    ct_estimate there = seen->suspects[k].time;
    ct_estimate excess = model->excesses[likeness];
    ct_estimate expected = sum_of(there, excess);
    double miss = seen->measured.mean - expected.mean;
    double noise = seen->measured.variance;
    double total =
        expected.variance + noise * ct_outlier_factor(miss * miss / (expected.variance + noise));
    double shared = excess.variance + correlation * sqrt(here.variance * there.variance);
    return (ct_default_part){
        seen->suspects[k].chances[likeness], here,
        sum_of(sum_of(here, excess),
               (ct_estimate){shared / total * miss, -shared * shared / total}),
        sum_of(excess, (ct_estimate){excess.variance / total * miss,
                                     -excess.variance * excess.variance / total})};
}

/* A call lies on the same side of all thresholds as a neighbour, with that one's odds, or else on
 * its own. A default is the less likely to stay with an algorithm, the more that falls behind. */
static ct_default_part from_neighbours(const ct_default_model *model, const ct_neighbours *around,
                                       const suspect *suspects, size_t k, int likeness)
{
    suspect here = suspects[k];
    ct_mixture time = {0};
    ct_mixture excess = {0};
    double alone = here.preference * model->shares[likeness];
    ct_mixture_add(&time, alone, sum_of(here.time, model->excesses[likeness]));
    ct_mixture_add(&excess, alone, model->excesses[likeness]);
    for (const ct_neighbour *n = around->nearest; n < around->nearest + around->count; n++) {
        const observation *seen = &model->seen.items[n->index];
        if (seen->suspects[k].chances[likeness] < NEGLIGIBLE)
            continue;
        ct_default_part told = given(model, seen, k, likeness, here.time, n->persistence);
        double weight = told.chance * n->persistence / (1 - n->persistence) *
                        fmin(1, here.preference / seen->suspects[k].preference);
        ct_mixture_add(&time, weight, told.time);
        ct_mixture_add(&excess, weight, told.excess);
    }
    return (ct_default_part){time.weight, here.time, ct_mixture_moments(time),
                             ct_mixture_moments(excess)};
}

/* Bayes' rule, with what the neighbours tell as the prior. */
static void weigh(const ct_default_model *model, const ct_neighbours *around, observation *seen)
{
    double total = 0;
    for (size_t k = 0; k < model->algorithms; k++) {
        suspect *s = &seen->suspects[k];
        for (int likeness = 0; s->preference > 0 && likeness < LIKENESSES; likeness++) {
            ct_default_part expected = from_neighbours(model, around, seen->suspects, k, likeness);
            expected.time.variance += seen->measured.variance;
            total += s->chances[likeness] =
                expected.chance * ct_density_at(expected.time, seen->measured.mean);
        }
    }
    for (size_t k = 0; k < model->algorithms; k++)
        for (int likeness = 0; likeness < LIKENESSES; likeness++)
            seen->suspects[k].chances[likeness] /= total;
}

/* How often, and how far, this default is off all of the algorithms. */
static void learn_likeness(ct_default_model *model)
{
    ct_mixture like = {0};
    ct_mixture_add(&like, CT_FREEDOM, (ct_estimate){0, pow(ct_constants.default_like, 2)});
    for (size_t i = 0; i < model->seen.count; i++) {
        const observation *seen = &model->seen.items[i];
        for (size_t k = 0; k < model->algorithms; k++)
            if (seen->suspects[k].chances[LIKE] >= NEGLIGIBLE)
                ct_mixture_add(&like, seen->suspects[k].chances[LIKE],
                               given(model, seen, k, LIKE, seen->suspects[k].time, 1).excess);
    }
    model->excesses[LIKE] = ct_mixture_moments(like);
    model->shares[LIKE] =
        (like.weight - CT_FREEDOM / 2.0) / (CT_FREEDOM + (double)model->seen.count);
    model->shares[SAME] = 1 - model->shares[LIKE];
}

/* Expectation maximisation. In the first sweep each timing stands alone. */
void ct_default_fit(ct_default_model *model)
{
    ct_neighbours *around = ct_allocate(model->seen.count, sizeof *around);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t i = 0; i < model->seen.count; i++) {
            if (sweep == 1)
                around[i] = ct_neighbours_of(&model->calls, &model->calls.items[i].call);
            weigh(model, &around[i], &model->seen.items[i]);
        }
        learn_likeness(model);
    }
    free(around);
}

/* Leaves out the negligible parts, and makes the chances of the others add up to 1. */
static void tidy(ct_default_forecast *forecast)
{
    double total = 0;
    for (size_t i = 0; i < forecast->count; i++)
        total += forecast->parts[i].chance;
    size_t kept = 0;
    double kept_total = 0;
    for (size_t i = 0; i < forecast->count; i++) {
        if (forecast->parts[i].chance * (double)forecast->count >=
            NEGLIGIBLE * LIKENESSES * total) {
            kept_total += forecast->parts[i].chance;
            forecast->parts[kept++] = forecast->parts[i];
        }
    }
    forecast->count = kept;
    for (size_t i = 0; i < kept; i++)
        forecast->parts[i].chance /= kept_total;
}

void ct_default_at(const ct_default_model *model, const colltune_call *call,
                   const ct_estimate *times, ct_default_forecast *forecast)
{
    ct_neighbours around = ct_neighbours_of(&model->calls, call);
    suspect *suspects = suspects_of(model, times);
    forecast->count = 0;
    for (size_t k = 0; k < model->algorithms; k++) {
        for (int likeness = 0; suspects[k].preference > 0 && likeness < LIKENESSES; likeness++) {
            forecast->parts[forecast->count++] =
                around.is_timed
                    ? given(model, &model->seen.items[around.own], k, likeness, times[k], 1)
                    : from_neighbours(model, &around, suspects, k, likeness);
        }
    }
    free(suspects);
    tidy(forecast);
}
