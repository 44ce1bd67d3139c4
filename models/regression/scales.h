/* A kernel's scales by marginal likelihood: Newton steps with the average information matrix, as
 * mixed models are fitted. Each scale has a log-normal prior. */
#ifndef CT_SCALES_H
#define CT_SCALES_H

#include "models/regression/gaussian_process.h"

/* By the logarithms of the scales. */
typedef struct {
    double gradient[CT_SCALE_COUNT];
    double information[CT_SCALE_COUNT][CT_SCALE_COUNT];
} ct_likelihood;

/* Adds one process's part. `weights` is the precision times the values. */
void ct_likelihood_add(ct_likelihood *likelihood, const ct_gp *process, const double *precision,
                       const double *weights);

/* Uses the likelihood up. */
void ct_scales_step(ct_kernel *kernel, const ct_kernel *prior, ct_likelihood *likelihood);

#endif
