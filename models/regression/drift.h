/* The noise of timings. Repeats within one second agree better than timings that were taken at
 * different moments, whose further scatter is their drift. */
#ifndef CT_DRIFT_H
#define CT_DRIFT_H

#include "models/regression/estimate.h"
#include "src/core/measurement.h"

/* Timings are pooled by their length, in steps of four from a nanosecond. */
enum { CT_DRIFT_CLASSES = 24 };

typedef struct {
    double variances[CT_DRIFT_CLASSES]; /* of the log time */
} ct_drift;

/* From how much the repeats among the measurements differ. */
ct_drift ct_drift_fit(const ct_measurements *measurements);

/* The variance of the log of a timing with that spread. An exact one stays exact. */
double ct_noise_variance(const ct_drift *drift, double time_s, double spread);

/* The log time that repeats of one timing agree on. A disturbed one hardly counts. */
ct_estimate ct_merge_repeats(const ct_estimate *repeats, size_t count);

/* The same for measurements of one call and choice. */
ct_estimate ct_merge_timings(const ct_drift *drift, const ct_measurement *first, size_t count);

#endif
