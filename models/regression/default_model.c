#include "models/regression/default_model.h"

/* Gaps below this are on a linear scale, and larger ones on a logarithmic one. */
static const double GAP_SCALE = 0.15;

/* In warped units: the gap before anything is known, and how many timings that counts for. */
static const double PRIOR_GAP = 0.7;
static const double PRIOR_WEIGHT = 50;

/* Unwarping grows exponentially, so the variance is capped. */
static const double MOST_VARIANCE = 3;

/* Where the default was not measured, it shares this much of the best algorithm's error. */
static const double SHARED_ERROR = 0.7;

/* Five-point Gauss-Hermite quadrature for a standard normal variable. */
enum { POINTS = 5 };
static const double ABSCISSAS[POINTS] = {-2.856970, -1.355626, 0, 1.355626, 2.856970};
static const double WEIGHTS[POINTS] = {0.011257, 0.222076, 0.533334, 0.222076, 0.011257};

static double warp(double gap)
{
    return asinh(gap / GAP_SCALE);
}

/* Of the warped gap, given that of the gap. */
static double warp_variance(double gap, double variance)
{
    return variance / (GAP_SCALE * GAP_SCALE + gap * gap);
}

static double gap_at(const ct_default_forecast *untuned, double deviations)
{
    ct_gaussian warped = untuned->warped_gap;
    return GAP_SCALE * sinh(warped.mean + deviations * sqrt(warped.variance));
}

/* A surprise at one threshold says little about the others, hence the high conviction. */
static const ct_kernel KERNEL = {
    .reach =
        {
            [CT_AXIS_BYTES] = 5,
            [CT_AXIS_MESSAGE_BYTES] = 1,
            [CT_AXIS_BRANCHING] = 1,
            [CT_AXIS_FALLS_BACK] = 1,
            [CT_AXIS_NODES] = 2,
            [CT_AXIS_PPN] = 3,
            [CT_AXIS_UNEVEN] = 4,
        },
    .by_size = 0.1,
    .by_layout = 0.1,
    .by_both = 0.8,
    .by_chance = 0.05,
    .conviction = 60,
};

/* A default's thresholds are over the rank count, however the ranks are placed. */
static ct_place place_of(const colltune_call *call)
{
    ct_place place = ct_place_of(call);
    place.axes[CT_AXIS_NODES] += place.axes[CT_AXIS_PPN];
    return place;
}

ct_default_model ct_default_fit(const ct_measurements *measurements, const double *best)
{
    ct_observation *observations = ct_allocate(measurements->count, sizeof *observations);
    double sum = PRIOR_WEIGHT * PRIOR_GAP;
    for (size_t i = 0; i < measurements->count; i++) {
        const ct_measurement *m = &measurements->items[i];
        double gap = log(m->time_s) - best[i];
        observations[i] = (ct_observation){place_of(&m->call), warp(gap),
                                           warp_variance(gap, m->spread * m->spread)};
        sum += observations[i].value;
    }
    ct_default_model model = {.usual_gap = sum / (PRIOR_WEIGHT + (double)measurements->count)};
    for (size_t i = 0; i < measurements->count; i++)
        observations[i].value -= model.usual_gap;
    model.residual = ct_residual_fit(observations, measurements->count, &KERNEL, 1);
    free(observations);
    return model;
}

ct_default_forecast ct_default_at(const ct_default_model *model, const colltune_call *call,
                                  double best)
{
    ct_place place = place_of(call);
    ct_default_forecast untuned = {.best = best};
    untuned.warped_gap = ct_residual_at(model->residual, &place, &untuned.pinned);
    untuned.warped_gap.mean += model->usual_gap;
    untuned.warped_gap.variance = fmin(untuned.warped_gap.variance, MOST_VARIANCE);
    return untuned;
}

ct_gaussian ct_default_time(const ct_default_forecast *untuned)
{
    return (ct_gaussian){untuned->best + gap_at(untuned, 0),
                         pow((gap_at(untuned, 1) - gap_at(untuned, -1)) / 2, 2)};
}

double ct_default_unshared(const ct_default_forecast *untuned, ct_gaussian choice)
{
    return choice.variance * (1 - SHARED_ERROR * (1 - untuned->pinned));
}

double ct_default_mean_change(const ct_default_forecast *untuned, ct_gaussian choice)
{
    ct_gaussian warped = untuned->warped_gap;
    return choice.mean - untuned->best - GAP_SCALE * sinh(warped.mean) * exp(warped.variance / 2);
}

double ct_default_chance_beyond(const ct_default_forecast *untuned, ct_gaussian choice,
                                double limit)
{
    double gap = choice.mean - untuned->best - limit;
    ct_gaussian warped = untuned->warped_gap;
    warped.variance += warp_variance(gap, ct_default_unshared(untuned, choice));
    return 1 - ct_chance_above(warped, warp(gap));
}

double ct_default_excess(const ct_default_forecast *untuned, ct_gaussian choice, bool of_choice)
{
    double excess = 0;
    for (int i = 0; i < POINTS; i++) {
        double change = choice.mean - untuned->best - gap_at(untuned, ABSCISSAS[i]);
        excess +=
            WEIGHTS[i] * ct_expected_excess((ct_gaussian){of_choice ? change : -change,
                                                          ct_default_unshared(untuned, choice)});
    }
    return excess;
}
