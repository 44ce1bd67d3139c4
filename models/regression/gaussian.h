#ifndef CT_GAUSSIAN_H
#define CT_GAUSSIAN_H

#include <math.h>

typedef struct {
    double mean;
    double variance;
} ct_gaussian;

static inline double ct_chance_above(ct_gaussian quantity, double limit)
{
    return 0.5 * erfc((limit - quantity.mean) / sqrt(2 * quantity.variance + 1e-18));
}

/* The mean of max(0, quantity). */
static inline double ct_expected_excess(ct_gaussian quantity)
{
    double variance = quantity.variance + 1e-18;
    return sqrt(variance / (2 * M_PI)) * exp(-quantity.mean * quantity.mean / (2 * variance)) +
           quantity.mean * ct_chance_above(quantity, 0);
}

#endif
