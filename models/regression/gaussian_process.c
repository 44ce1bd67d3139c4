#include "models/regression/gaussian_process.h"

#include "src/core/memory.h"

#include <lapacke.h>
#include <string.h>

enum { REWEIGHINGS = 2, STRAY_STEPS = 4 };

ct_gp ct_gp_make(const ct_kernel *kernel, int count)
{
    size_t n = (size_t)count;
    return (ct_gp){kernel,
                   count,
                   ct_allocate(n, sizeof(ct_observation)),
                   1,
                   ct_allocate(n * (n + 1) / 2, sizeof(double)),
                   ct_allocate(n, sizeof(double))};
}

void ct_gp_free(ct_gp *process)
{
    free(process->seen);
    free(process->factor);
    free(process->whitened);
}

static double chance_variance(const ct_gp *p)
{
    return p->amplitude * p->kernel->scales[CT_BY_CHANCE];
}

static void fill_covariances(const ct_gp *p, double *packed)
{
    for (int column = 0; column < p->count; column++)
        for (int row = column; row < p->count; row++)
            *packed++ = ct_covariance(p->kernel, &p->seen[row].place, &p->seen[column].place);
}

/* `covariances` may be the factor itself. */
static void solve_with(ct_gp *p, const double *covariances)
{
    size_t entry = 0;
    for (int column = 0; column < p->count; column++) {
        const ct_observation *seen = &p->seen[column];
        size_t diagonal = entry;
        for (int row = column; row < p->count; row++, entry++)
            p->factor[entry] = p->amplitude * covariances[entry];
        p->factor[diagonal] += chance_variance(p) + seen->stray * seen->noise_variance;
        p->whitened[column] = seen->value;
    }
    if (LAPACKE_dpptrf_work(LAPACK_COL_MAJOR, 'L', p->count, p->factor) != 0)
        p->count = 0;
    ct_gp_whiten(p, p->whitened, 1, false);
}

void ct_gp_solve(ct_gp *process)
{
    fill_covariances(process, process->factor);
    solve_with(process, process->factor);
}

void ct_gp_whiten(const ct_gp *process, double *vectors, int columns, bool transposed)
{
    if (process->count > 0)
        LAPACKE_dtptrs_work(LAPACK_COL_MAJOR, 'L', transposed ? 'T' : 'N', 'N', process->count,
                            columns, process->factor, vectors, process->count);
}

void ct_gp_invert(const ct_gp *process, double *precision)
{
    int n = process->count;
    if (n == 0)
        return;
    LAPACKE_dtpttr_work(LAPACK_COL_MAJOR, 'L', n, process->factor, precision, n);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', n, precision, n);
    for (int column = 0; column < n; column++)
        for (int row = 0; row < column; row++)
            precision[column * n + row] = precision[row * n + column];
}

/* Expectation maximisation, against what the other observations predict. Without a limit, a precise
 * timing of a real surprise would pass for a disturbed one. */
static double likeliest_stray(ct_estimate miss, double usual_variance)
{
    double stray = 1 + miss.mean * miss.mean / (usual_variance + miss.variance);
    for (int step = 0; step < STRAY_STEPS; step++) {
        double own = stray * usual_variance / (stray * usual_variance + miss.variance);
        stray = ct_outlier_factor((own * own * miss.mean * miss.mean + own * miss.variance) /
                                  usual_variance);
    }
    return fmin(stray, ct_constants.outlier_limit * ct_constants.outlier_limit);
}

void ct_gp_reweigh(ct_gp *p, const double *precision, const double *weights)
{
    double squares = 0;
    double freedom = 0;
    for (int i = 0; i < p->count; i++) {
        ct_observation *seen = &p->seen[i];
        double own = fmax(CT_LEAST_VARIANCE, precision[i * p->count + i]);
        double noise = seen->stray * seen->noise_variance;
        squares += p->whitened[i] * p->whitened[i] - noise * weights[i] * weights[i];
        freedom += 1 - noise * own;
        if (seen->noise_variance > 0)
            seen->stray = likeliest_stray((ct_estimate){weights[i] / own, fmax(0, 1 / own - noise)},
                                          seen->noise_variance);
    }
    /* One cliff says little about all else that the amplitude scales, hence the limit. */
    p->amplitude = fmin(ct_constants.most_amplitude,
                        (CT_FREEDOM + p->amplitude * fmax(0, squares)) / (CT_FREEDOM + freedom));
}

void ct_gp_fit(ct_gp *process)
{
    double covariances[CT_MOST_OBSERVED * (CT_MOST_OBSERVED + 1) / 2];
    double precision[CT_MOST_OBSERVED * CT_MOST_OBSERVED];
    double weights[CT_MOST_OBSERVED];
    fill_covariances(process, covariances);
    solve_with(process, covariances);
    for (int step = 0; step < REWEIGHINGS; step++) {
        memcpy(weights, process->whitened, (size_t)process->count * sizeof *weights);
        ct_gp_whiten(process, weights, 1, true);
        ct_gp_invert(process, precision);
        ct_gp_reweigh(process, precision, weights);
        solve_with(process, covariances);
    }
}

ct_estimate ct_gp_at(const ct_gp *p, const ct_place *place, ct_query *query)
{
    query->process = p;
    query->place = *place;
    for (int i = 0; i < p->count; i++) {
        const ct_observation *seen = &p->seen[i];
        query->whitened[i] = p->amplitude * ct_covariance(p->kernel, place, &seen->place);
        query->whitened[i] += ct_place_compare(place, &seen->place) == 0 ? chance_variance(p) : 0;
    }
    ct_gp_whiten(p, query->whitened, 1, false);
    ct_estimate residual = {.variance = fmax(0, ct_query_covariance(query, query))};
    for (int i = 0; i < p->count; i++)
        residual.mean += query->whitened[i] * p->whitened[i];
    return residual;
}

double ct_query_covariance(const ct_query *a, const ct_query *b)
{
    const ct_gp *p = a->process;
    if (p != b->process)
        return 0;
    double covariance = p->amplitude * ct_covariance(p->kernel, &a->place, &b->place) +
                        (ct_place_compare(&a->place, &b->place) == 0 ? chance_variance(p) : 0);
    for (int i = 0; i < p->count; i++)
        covariance -= a->whitened[i] * b->whitened[i];
    return covariance;
}
