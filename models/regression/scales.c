#include "models/regression/scales.h"

#include "models/regression/refit.h"

#include <lapacke.h>

void ct_likelihood_add(ct_likelihood *likelihood, const ct_gp *p, const double *precision,
                       const double *weights)
{
    double moved[CT_MOST_OBSERVED][CT_SCALE_COUNT] = {0}; /* dK times the weights */
    for (int i = 0; i < p->count; i++) {
        for (int k = 0; k <= i; k++) {
            double slopes[CT_SCALE_COUNT];
            ct_covariance_slopes(p->kernel, &p->seen[i].place, &p->seen[k].place, slopes);
            slopes[CT_BY_CHANCE] = i == k ? p->kernel->scales[CT_BY_CHANCE] : 0;
            double excess = weights[i] * weights[k] - precision[i * p->count + k];
            double share = i == k ? p->amplitude / 2 : p->amplitude;
            for (int scale = 0; scale < CT_SCALE_COUNT; scale++) {
                likelihood->gradient[scale] += share * slopes[scale] * excess;
                moved[i][scale] += share * slopes[scale] * weights[k];
                moved[k][scale] += share * slopes[scale] * weights[i];
            }
        }
    }
    for (int i = 0; i < p->count; i++) {
        double weighted[CT_SCALE_COUNT] = {0};
        for (int k = 0; k < p->count; k++)
            for (int scale = 0; scale < CT_SCALE_COUNT; scale++)
                weighted[scale] += precision[i * p->count + k] * moved[k][scale];
        for (int row = 0; row < CT_SCALE_COUNT; row++)
            for (int column = 0; column < CT_SCALE_COUNT; column++)
                likelihood->information[row][column] += moved[i][row] * weighted[column] / 2;
    }
}

void ct_scales_step(ct_kernel *kernel, const ct_kernel *prior, ct_likelihood *likelihood)
{
    double *step = likelihood->gradient;
    for (int scale = 0; scale < CT_SCALE_COUNT; scale++) {
        /* A variance is the square of a scale. */
        double pull = pow(ct_constants.scale_spread * (scale < CT_DECAYS ? 2 : 1), -2);
        /* A scale that falls does so more surely than the average information tells. */
        likelihood->information[scale][scale] += pull + fabs(step[scale]) / 2;
        step[scale] += pull * log(prior->scales[scale] / kernel->scales[scale]);
    }
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', CT_SCALE_COUNT, 1, likelihood->information[0],
                           CT_SCALE_COUNT, step, CT_SCALE_COUNT) != 0)
        return;
    /* The amplitudes move toward the same goal at the same time, so a whole step overshoots. */
    for (int scale = 0; scale < CT_SCALE_COUNT; scale++)
        kernel->scales[scale] *= exp(ct_step_toward(0, step[scale]) / 2);
}
