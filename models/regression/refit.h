/* One algorithm's own factors on the shared rates, by Gauss-Newton steps. Around the latest
 * factors the formula is linear in them, and they become the kernel's CT_BY_RATE. */
#ifndef CT_REFIT_H
#define CT_REFIT_H

#include "models/regression/common.h"
#include "models/regression/gaussian_process.h"

/* A few rates need no more timings than this. The residual sees all of them. */
enum { CT_MOST_REFITTED = 32 };

typedef struct {
    double log_factors[CT_TERM_COUNT];
    const ct_timings *timings;
    ct_gp process; /* on an even sample of them */
} ct_refit;

/* Fits the factors, with the shared rates held. It keeps a pointer to the timings. The caller frees
 * the process. */
ct_refit ct_refit_of(const ct_common *common, const ct_algorithm *algorithm,
                     const ct_timings *timings);

/* The linear formula's log time with no own factors, from which the residual is counted. Sets the
 * place's shares. */
double ct_refit_baseline(const ct_common *common, const double log_factors[CT_TERM_COUNT],
                         ct_terms *terms);

/* What stands behind the process's observation `index`. Its shares are not set. */
const ct_timing *ct_refit_timing(const ct_refit *refit, int index);

/* Solves the process around the latest factors. */
void ct_refit_linearise(const ct_common *common, ct_refit *refit);

/* Moves the factors, amplitude and strays. `weights` is the precision times the values. */
void ct_refit_step(ct_refit *refit, const double *precision, const double *weights);

/* What a step toward `target` may reach, where a linear formula still holds. */
double ct_step_toward(double from, double target);

#endif
