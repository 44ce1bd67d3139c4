/* A model of the MPI's default.
 *
 * The default has no schedule of its own: it switches between algorithms, at thresholds that
 * cannot be seen. So it is modelled by its gap to the best of the algorithms. That gap is mostly
 * near nothing, often large, and seldom much below nothing, which a Gaussian process fits once the
 * gap has been warped by asinh. All times are natural logarithms of seconds. */
#ifndef CT_DEFAULT_MODEL_H
#define CT_DEFAULT_MODEL_H

#include "models/regression/residual.h"
#include "src/core/measurement.h"

typedef struct {
    double usual_gap; /* warped */
    ct_residual *residual;
} ct_default_model;

/* The default's time for one call. */
typedef struct {
    double best; /* of the algorithms */
    ct_gaussian warped_gap;
    double pinned; /* 1 where it was measured, toward 0 where it merely follows the best */
} ct_default_forecast;

/* `best` has the best algorithm's time for each of the default's measurements. */
ct_default_model ct_default_fit(const ct_measurements *measurements, const double *best);
ct_default_forecast ct_default_at(const ct_default_model *model, const colltune_call *call,
                                  double best);

/* The median, and the variance that matches the middle two thirds. */
ct_gaussian ct_default_time(const ct_default_forecast *untuned);

/* How a choice's time differs from the default's: the mean, the chance that it is more than
 * `limit` longer, and the expected excess in each direction. */
double ct_default_mean_change(const ct_default_forecast *untuned, ct_gaussian choice);
double ct_default_chance_beyond(const ct_default_forecast *untuned, ct_gaussian choice,
                                double limit);
double ct_default_excess(const ct_default_forecast *untuned, ct_gaussian choice, bool of_choice);

/* The part of a choice's variance that the default does not share. */
double ct_default_unshared(const ct_default_forecast *untuned, ct_gaussian choice);

#endif
