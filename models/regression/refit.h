/* Scales each term of a cost formula so that it fits timings, by relative error. */
#ifndef CT_REFIT_H
#define CT_REFIT_H

#include "src/algorithms/cost.h"

#include <stddef.h>

typedef struct {
    double term_s[CT_TERM_COUNT]; /* each term's time at the starting rates */
    double log_time;
} ct_refit_row;

/* The logarithm of each term's factor, so that no term can turn negative. */
typedef struct {
    double log_factor[CT_TERM_COUNT];
} ct_scales;

/* The fit is pulled toward `prior`, from which a factor is expected to stray by exp(`latitude`). */
ct_scales ct_refit(const ct_refit_row *rows, size_t count, const ct_scales *prior, double latitude);

/* The logarithm of the scaled time, and each term's share of that time. */
double ct_refit_apply(const ct_scales *scales, const double term_s[CT_TERM_COUNT],
                      double shares[CT_TERM_COUNT]);

#endif
