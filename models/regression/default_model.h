/* A model of the MPI's default.
 *
 * The default switches between algorithms at thresholds that cannot be seen. So it is a mixture: at
 * each call it is one of the MPI's algorithms, or something like one. Which, is told by the nearest
 * calls at which it was timed, and far from those by how fast each algorithm is. All times are
 * natural logarithms of seconds. */
#ifndef CT_DEFAULT_MODEL_H
#define CT_DEFAULT_MODEL_H

#include "models/regression/estimate.h"
#include "src/core/measurement.h"

typedef struct ct_default_model ct_default_model;

/* One thing that the default may be for a call. */
typedef struct {
    double chance;
    ct_estimate algorithm; /* the time of the one that it follows */
    ct_estimate time;
    ct_estimate excess; /* over that algorithm */
} ct_default_part;

typedef struct {
    ct_default_part *parts; /* with room for two for each algorithm */
    size_t count;
} ct_default_forecast;

/* How a choice's time differs from the default's. */
typedef struct {
    ct_estimate change;
    double chance_of_harm;
    double missed_gain, missed_loss; /* the means of each, as far as it exceeds the margin */
    double unknown;       /* the part of the change's variance that is the default's own */
} ct_contrast;

/* `times` always has each algorithm's time for the call, or INFINITY where the default cannot be
 * that algorithm. At least one is finite. */
ct_default_model *ct_default_make(size_t algorithms);
void ct_default_add(ct_default_model *model, const colltune_call *call, ct_estimate measured,
                    const ct_estimate *times); /* in the order of the calls */
void ct_default_fit(ct_default_model *model);
void ct_default_at(const ct_default_model *model, const colltune_call *call,
                   const ct_estimate *times, ct_default_forecast *forecast);
void ct_default_free(ct_default_model *model);

ct_estimate ct_default_moments(const ct_default_forecast *untuned);

/* The median, and the variance that matches the 90% interval. */
ct_estimate ct_default_time(const ct_default_forecast *untuned);

ct_contrast ct_contrast_with(const ct_default_forecast *untuned, ct_estimate choice, double margin,
                             double harm);

#endif
