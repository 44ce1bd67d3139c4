/* Whether a cluster's figure has left its usual range. */
#ifndef CT_DASHBOARD_DRIFT_H
#define CT_DASHBOARD_DRIFT_H

#include <stdbool.h>
#include <stddef.h>

enum {
    CT_BASELINE_RUNS = 8,
    CT_RUNS_FOR_SCATTER = 3, /* with fewer, one change would pass for their scatter */
};

/* `earlier` has the positive figures of up to CT_BASELINE_RUNS runs before. *usual is set to their
 * median, if there are any. */
bool ct_has_drifted(double value, const double *earlier, size_t count, double *usual);

#endif
