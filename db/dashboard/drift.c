#include "db/dashboard/drift.h"

#include "src/core/memory.h"

#include <math.h>

/* A drift is a change by this factor, and by this many median deviations of the earlier runs, which
 * is three standard deviations. The second keeps a noisy cluster from being flagged all the time.
 */
static const double LEAST_FACTOR = 1.2;
static const double DEVIATIONS = 4.45;

static double median(double *values, size_t count)
{
    ct_sort(values, count, sizeof *values, ct_order_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool ct_has_drifted(double value, const double *earlier, size_t count, double *usual)
{
    if (count == 0)
        return false;
    double logs[CT_BASELINE_RUNS] = {0};
    for (size_t i = 0; i < count; i++)
        logs[i] = log(earlier[i]);
    double centre = median(logs, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = fabs(logs[i] - centre);
    double scatter = count >= CT_RUNS_FOR_SCATTER ? median(logs, count) : 0;
    *usual = exp(centre);
    return fabs(log(value) - centre) > fmax(log(LEAST_FACTOR), DEVIATIONS * scatter);
}
