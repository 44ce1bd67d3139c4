/* Repeats within one second agree better than timings taken at different moments do. */
#ifndef CT_DRIFT_H
#define CT_DRIFT_H

#include "src/core/measurement.h"

/* Timings are pooled by their length, in steps of four from a nanosecond. */
enum { CT_DRIFT_CLASSES = 24 };

typedef struct {
    double variances[CT_DRIFT_CLASSES]; /* of the log time */
} ct_drift;

/* Widens each spread by how much repeated timings of about that length were seen to differ, and
 * returns that. The measurements are sorted by call and choice. Exact ones stay exact. */
ct_drift ct_add_drift(ct_measurements *measurements);

/* The spread of a timing, with the drift for that length counted in. */
double ct_drift_widen(const ct_drift *drift, double time_s, double spread);

#endif
