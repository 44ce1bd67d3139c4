/* An uncertain number. Timings and models are both far off more often than a normal distribution
 * allows, so every error follows Student's t with four degrees of freedom, which has closed forms.
 */
#ifndef CT_ESTIMATE_H
#define CT_ESTIMATE_H

#include "models/regression/constants.h"

#include <math.h>

/* That is also how many timings the prior of a variance counts for. */
enum { CT_FREEDOM = 4 };

/* Keeps exact timings from dividing by zero. */
#define CT_LEAST_VARIANCE 1e-10

typedef struct {
    double mean;
    double variance; /* the square of the t distribution's scale */
} ct_estimate;

/* The sums for a mixture's mean and variance. */
typedef struct {
    double weight, first, second;
} ct_mixture;

static inline double ct_chance_above(ct_estimate quantity, double limit)
{
    double lead = quantity.mean - limit;
    double sine = lead / sqrt(CT_FREEDOM * (quantity.variance + CT_LEAST_VARIANCE) + lead * lead);
    return 0.5 + sine * (3 - sine * sine) / 4;
}

/* The mean of max(0, quantity - limit). */
static inline double ct_excess_over(ct_estimate quantity, double limit)
{
    double lead = quantity.mean - limit;
    double width = 2 * (quantity.variance + CT_LEAST_VARIANCE);
    return (lead + (lead * lead + width) / sqrt(lead * lead + 2 * width)) / 2;
}

static inline double ct_density_at(ct_estimate quantity, double value)
{
    double width = CT_FREEDOM * (quantity.variance + CT_LEAST_VARIANCE);
    double share = width / (width + (value - quantity.mean) * (value - quantity.mean));
    return 0.75 * share * share * sqrt(share / width);
}

/* Half of the width of the 90% interval. */
static inline double ct_half_interval(ct_estimate quantity)
{
    return 2.132 * sqrt(quantity.variance + CT_LEAST_VARIANCE);
}

/* The t likelihood, as a normal one whose variance is this many times the usual for an error of
 * that square, given in usual variances. */
static inline double ct_outlier_factor(double squared_error)
{
    return (CT_FREEDOM + squared_error) / (CT_FREEDOM + 1);
}

static inline void ct_mixture_add(ct_mixture *mixture, double weight, ct_estimate part)
{
    mixture->weight += weight;
    mixture->first += weight * part.mean;
    mixture->second += weight * (part.variance + part.mean * part.mean);
}

static inline ct_estimate ct_mixture_moments(ct_mixture mixture)
{
    double mean = mixture.first / mixture.weight;
    return (ct_estimate){mean, fmax(0, mixture.second / mixture.weight - mean * mean)};
}

#endif
