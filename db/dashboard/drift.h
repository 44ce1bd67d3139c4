/* Whether a figure has left its baseline, by Page's CUSUM chart. Values are logarithms, in order
 * of time. A verdict needs only a bounded number of them, however long the history. */
#ifndef CT_DASHBOARD_DRIFT_H
#define CT_DASHBOARD_DRIFT_H

#include "db/dashboard/figures.h"

enum {
    CT_BASELINE_RUNS = 20,
    CT_NOISE_RUNS = 50,
    CT_MEMORY_RUNS = 100, /* how far a verdict looks back */
};

typedef struct {
    double centre;
    size_t runs;      /* of which it is the median */
    double noise;     /* the standard deviation of one run */
    double slack;     /* what a run lies beyond this distance from the centre is summed, */
    double threshold; /* and a sum of this much raises the flag */
} ct_baseline;

typedef struct {
    double log;
    ct_baseline baseline;
} ct_point;

typedef enum {
    CT_STEADY,
    CT_OUTLIER,     /* it raised the flag alone, and the next run was back */
    CT_UNCONFIRMED, /* it raised the flag alone */
    CT_DRIFTED,
    CT_RECOVERING, /* it is back, but the flag waits for more such runs */
} ct_drift_state;

typedef struct {
    ct_drift_state state;
    int direction; /* +1 above the baseline, and -1 below */
    size_t runs;   /* since it left the baseline; 0 if that is over CT_MEMORY_RUNS */
} ct_drift_verdict;

/* Sets the baseline of each point from `first` on to what was known by then. Earlier points only
 * tell of the noise. The last baseline is final once CT_NOISE_RUNS points have one. */
void ct_learn_baselines(const ct_figure *figure, ct_point *points, size_t first, size_t count);

/* The points have baselines. They start with the first that has, or over CT_MEMORY_RUNS before. */
ct_drift_verdict ct_judge_drift(const ct_point *points, size_t at, size_t count);

static inline bool ct_is_flagged(ct_drift_verdict verdict)
{
    return verdict.state != CT_STEADY && verdict.state != CT_OUTLIER;
}

#endif
