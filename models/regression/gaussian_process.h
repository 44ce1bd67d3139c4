/* A Gaussian process on a few observations, with Student's t for its amplitude and for each
 * observation's noise. */
#ifndef CT_GAUSSIAN_PROCESS_H
#define CT_GAUSSIAN_PROCESS_H

#include "models/regression/estimate.h"
#include "models/regression/kernel.h"

enum { CT_MOST_OBSERVED = 72 };

typedef struct {
    ct_place place;
    double value;
    double noise_variance;
    double stray; /* what that is multiplied by; 1 to begin with */
} ct_observation;

typedef struct {
    const ct_kernel *kernel;
    int count;
    ct_observation *seen;
    double amplitude; /* what the kernel's variances are multiplied by; 1 to begin with */
    double *factor;   /* the packed Cholesky factor L of the observations' covariance K */
    double *whitened; /* L^-1 times the values */
} ct_gp;

/* A place, and how the observations bear on it. */
typedef struct {
    const ct_gp *process;
    ct_place place;
    double whitened[CT_MOST_OBSERVED]; /* L^-1 times its covariance with each */
} ct_query;

/* The caller fills in the observations, at distinct places, and then solves. */
ct_gp ct_gp_make(const ct_kernel *kernel, int count);
void ct_gp_free(ct_gp *process);

/* Call it again after any change. */
void ct_gp_solve(ct_gp *process);

/* Multiplies `columns` vectors, which follow each other, by L^-1, or else by its transpose. */
void ct_gp_whiten(const ct_gp *process, double *vectors, int columns, bool transposed);

/* K^-1, as a whole square. */
void ct_gp_invert(const ct_gp *process, double *precision);

/* One step toward the likeliest amplitude and strays. `weights` is the precision times the values.
 */
void ct_gp_reweigh(ct_gp *process, const double *precision, const double *weights);

/* Solves, with the likeliest amplitude and strays. */
void ct_gp_fit(ct_gp *process);

/* An observation without noise is reproduced exactly. Fills in *query. */
ct_estimate ct_gp_at(const ct_gp *process, const ct_place *place, ct_query *query);

/* Of the errors that remain at two places. It is 0 between different processes. */
double ct_query_covariance(const ct_query *a, const ct_query *b);

#endif
