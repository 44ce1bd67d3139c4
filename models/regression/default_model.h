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
} ct_standard_model;

/* The default's time for one call. */
typedef struct {
    double best; /* of the algorithms */
    ct_gaussian warped_gap;
    double pinned; /* 1 where it was measured, toward 0 where it merely follows the best */
} ct_standard;

/* `best` has the best algorithm's time for each of the default's measurements. */
ct_standard_model ct_standard_fit(const ct_measurements *measurements, const double *best);
ct_standard ct_standard_at(const ct_standard_model *model, const colltune_call *call, double best);

/* The median, and the variance that matches the middle two thirds. */
ct_gaussian ct_standard_time(const ct_standard *standard);

/* How a choice's time differs from the default's: the mean, the chance that it is more than
 * `limit` longer, and the expected excess in each direction. */
double ct_standard_mean_change(const ct_standard *standard, ct_gaussian choice);
double ct_standard_chance_beyond(const ct_standard *standard, ct_gaussian choice, double limit);
double ct_standard_excess(const ct_standard *standard, ct_gaussian choice, bool of_choice);

/* The part of a choice's variance that the default does not share. */
double ct_standard_unshared(const ct_standard *standard, ct_gaussian choice);

#endif
