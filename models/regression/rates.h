/* What all algorithms on a machine share: a factor on each term's rate, which changes with the size
 * of the messages and with the layout. The parameters are logarithms, so no rate turns negative. */
#ifndef CT_RATES_H
#define CT_RATES_H

#include "models/regression/kernel.h"

/* The terms of one kind share a factor. */
enum { CT_WAITS, CT_TRANSFERS, CT_MEMORY_WORK, CT_RATE_KINDS };

/* For waits and transfers it also follows a curve over each of these: a random walk with a step for
 * each doubling. */
enum { CT_BY_MESSAGE, CT_BY_NODES, CT_BY_PPN, CT_CURVES };

/* The first layouts that are timed get a shift each. */
enum { CT_CURVED_KINDS = CT_MEMORY_WORK, CT_STEPS = 32, CT_MOST_SHIFTED = 24 };

/* Where each group of parameters starts. Those for the terms come first. */
enum {
    CT_FIRST_KIND = CT_TERM_COUNT,
    CT_FIRST_STEP = CT_FIRST_KIND + CT_RATE_KINDS,
    CT_FIRST_SHIFT = CT_FIRST_STEP + CT_CURVES * CT_CURVED_KINDS * CT_STEPS,
    CT_PARAMETER_COUNT = CT_FIRST_SHIFT + CT_MOST_SHIFTED
};

/* Parameters of one family have the same prior variance. Each curve is a family, from 0 up. */
enum { CT_FAMILY_OF_TERMS = CT_CURVES, CT_FAMILY_OF_SHIFTS, CT_FAMILY_COUNT };

/* A call as a cost formula sees it. */
typedef struct {
    ct_place place;
    colltune_layout layout;
    double term_s[CT_TERM_COUNT]; /* each term's time at the starting rates */
} ct_terms;

typedef struct {
    double parameters[CT_PARAMETER_COUNT];
    double variances[CT_FAMILY_COUNT];

    /* What the timings bear on. */
    double from[CT_CURVES], to[CT_CURVES];
    colltune_layout shifted[CT_MOST_SHIFTED];
    int shifted_count;
} ct_shared_rates;

/* Before any timing. */
ct_shared_rates ct_prior_rates(void);

/* Notes that the call was timed. */
void ct_rates_cover(ct_shared_rates *rates, const ct_terms *terms);

int ct_parameter_family(int parameter);

/* Lists the parameters that the timings bear on, and returns their count. */
int ct_rates_in_play(const ct_shared_rates *rates, int parameters[CT_PARAMETER_COUNT]);

/* The formula's log time, with `own` log factors on top. Sets the place's shares. */
double ct_rates_apply(const ct_shared_rates *rates, const double own[CT_TERM_COUNT],
                      ct_terms *terms);

/* Its derivative by each parameter, once the shares are set. */
void ct_rates_slopes(const ct_shared_rates *rates, const ct_terms *terms,
                     double slopes[CT_PARAMETER_COUNT]);

/* The variance of the curves beyond the layouts that were timed, which grows with the distance. All
 * algorithms share that error, so no comparison feels it. */
double ct_rates_layout_variance(const ct_shared_rates *rates, colltune_layout layout);

#endif
