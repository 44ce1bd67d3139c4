#include "tuner/measure/steps.h"

#include "models/network/piecewise.h"
#include "src/core/call.h"

#include <math.h>

static int by_size(const void *a, const void *b)
{
    return CT_COMPARE(((const ct_sweep_point *)a)->bytes, ((const ct_sweep_point *)b)->bytes);
}

/* By what part of its time `next` misses the line through the other two, less three standard
 * errors of that. */
static double miss(const ct_sweep_point *far, const ct_sweep_point *near,
                   const ct_sweep_point *next)
{
    double reach = (next->bytes - near->bytes) / (near->bytes - far->bytes);
    double line_s = near->time_s + reach * (near->time_s - far->time_s);
    double noise_s =
        hypot(next->spread * next->time_s,
              hypot((1 + reach) * near->spread * near->time_s, reach * far->spread * far->time_s));
    return (fabs(next->time_s - line_s) - 3 * noise_s) / next->time_s;
}

uint64_t ct_size_to_bisect(ct_sweep_points *points)
{
    CT_SORT(*points, by_size);
    double most = 0;
    uint64_t middle = 0;
    for (size_t i = 1; i + 2 < points->count; i++) {
        const ct_sweep_point *low = &points->items[i];
        const ct_sweep_point *high = low + 1;
        /* An interval that continues the line on either side holds no jump. */
        double jump = fmin(miss(low - 1, low, high), miss(high + 1, high, low));
        double width = log(high->bytes / low->bytes);
        uint64_t bytes =
            (uint64_t)sqrt(low->bytes * high->bytes) / CT_ELEMENT_BYTES * CT_ELEMENT_BYTES;
        if (fmin(jump, width) > CT_LEAST_ERROR && (double)bytes > low->bytes &&
            jump * width > most) {
            most = jump * width;
            middle = bytes;
        }
    }
    return middle;
}
