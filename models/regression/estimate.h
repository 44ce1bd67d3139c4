/* An uncertain number. Timings and models are both far off more often than a normal distribution
 * allows, so every error follows Student's t with four degrees of freedom, which has closed forms.
 */
#ifndef CT_ESTIMATE_H
#define CT_ESTIMATE_H

#include "models/regression/constants.h"

#include <math.h>

enum { CT_FREEDOM = 4 };

/* Keeps exact timings from dividing by zero. */
#define CT_LEAST_VARIANCE 1e-10

typedef struct {
    double mean;
    double variance;
} ct_estimate;

/* The t distribution's scale, squared. */
static inline double ct_squared_scale(ct_estimate quantity)
{
    return quantity.variance * ct_constants.x_scale + CT_LEAST_VARIANCE;
}

static inline double ct_chance_above(ct_estimate quantity, double limit)
{
    double lead = quantity.mean - limit;
    double sine = lead / sqrt(CT_FREEDOM * ct_squared_scale(quantity) + lead * lead);
    return 0.5 + sine * (3 - sine * sine) / 4;
}

/* The mean of max(0, quantity). */
static inline double ct_expected_excess(ct_estimate quantity)
{
    double width = 2 * ct_squared_scale(quantity);
    double square = quantity.mean * quantity.mean;
    return (quantity.mean + (square + width) / sqrt(square + 2 * width)) / 2;
}

static inline double ct_density_at(ct_estimate quantity, double value)
{
    double width = CT_FREEDOM * ct_squared_scale(quantity);
    double share = width / (width + (value - quantity.mean) * (value - quantity.mean));
    return 0.75 * share * share * sqrt(share / width);
}

/* The t likelihood, as a normal one whose variance is this many times the usual for an error of
 * that square, given in usual variances. */
static inline double ct_outlier_factor(double squared_error)
{
    return (CT_FREEDOM + squared_error) / (CT_FREEDOM + 1);
}

/* Half of the width of the 90% interval. */
static inline double ct_half_interval(ct_estimate quantity)
{
    return 2.132 * sqrt(ct_squared_scale(quantity));
}

#endif
