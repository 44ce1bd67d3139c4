/* Where to time next, to find the sizes at which a message's time jumps. */
#ifndef CT_STEPS_H
#define CT_STEPS_H

#include "src/core/memory.h"

#include <stdint.h>

typedef struct {
    double bytes;
    double time_s;
    double spread; /* the relative standard error of time_s */
} ct_sweep_point;

typedef CT_LIST(ct_sweep_point) ct_sweep_points;

/* The middle of the interval in which a jump leaves the most in doubt, or 0 once every jump that
 * stands out from the noise is located. Sorts the points. */
uint64_t ct_size_to_bisect(ct_sweep_points *points);

#endif
