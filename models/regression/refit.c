#include "models/regression/refit.h"

#include "src/core/memory.h"

#include <cminpack.h>
#include <math.h>

/* How far a good formula misses, in log time. */
static const double TYPICAL_MISS = 0.3;

/* Neighbouring timings share their misses, so more rows than this tell no more. */
static const double INDEPENDENT_ROWS = 100;

static const double TOLERANCE = 1e-4;
static const double MAX_LOG_FACTOR = 30;

typedef struct {
    const ct_refit_row *rows;
    int count;
    const ct_scales *prior;
    double latitude;
} problem;

double ct_refit_apply(const ct_scales *scales, const double term_s[CT_TERM_COUNT],
                      double shares[CT_TERM_COUNT])
{
    double time_s = 0;
    for (int term = 0; term < CT_TERM_COUNT; term++) {
        shares[term] = term_s[term] > 0 ? term_s[term] * exp(scales->log_factor[term]) : 0;
        time_s += shares[term];
    }
    for (int term = 0; term < CT_TERM_COUNT; term++)
        shares[term] /= time_s;
    return log(time_s);
}

static ct_scales bounded(const double *log_factor)
{
    ct_scales scales;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        scales.log_factor[term] = fmax(-MAX_LOG_FACTOR, fmin(MAX_LOG_FACTOR, log_factor[term]));
    return scales;
}

/* One equation for each row, then one for each term's prior. MINPACK asks for the values with
 * `wanted` 1 and for the Jacobian with 2. */
static int equations(void *data, int m, int n, const double *x, double *values, double *jacobian,
                     int stride, int wanted)
{
    const problem *p = data;
    ct_scales scales = bounded(x);
    double weight = sqrt(fmin(1, INDEPENDENT_ROWS / p->count)) / TYPICAL_MISS;
    for (int i = 0; i < m; i++) {
        double slopes[CT_TERM_COUNT] = {0};
        double value = 0;
        double factor = 0;
        if (i < p->count) {
            double miss = ct_refit_apply(&scales, p->rows[i].term_s, slopes) - p->rows[i].log_time;
            /* asinh keeps one wild timing from bending the whole formula. */
            value = weight * TYPICAL_MISS * asinh(miss / TYPICAL_MISS);
            factor = weight / hypot(1, miss / TYPICAL_MISS);
        } else {
            int term = i - p->count;
            slopes[term] = 1;
            factor = 1 / p->latitude;
            value = factor * (x[term] - p->prior->log_factor[term]);
        }
        if (wanted == 1)
            values[i] = value;
        for (int term = 0; wanted == 2 && term < n; term++)
            jacobian[(size_t)term * (size_t)stride + (size_t)i] = factor * slopes[term];
    }
    return 0;
}

ct_scales ct_refit(const ct_refit_row *rows, size_t count, const ct_scales *prior, double latitude)
{
    ct_scales scales = *prior;
    if (count == 0)
        return scales;
    problem p = {rows, (int)count, prior, latitude};
    size_t m = count + CT_TERM_COUNT;
    size_t work_count = (size_t)5 * CT_TERM_COUNT + m;
    double *values = ct_allocate(m + m * CT_TERM_COUNT + work_count, sizeof *values);
    double *jacobian = values + m;
    int pivots[CT_TERM_COUNT];
    lmder1(equations, &p, (int)m, CT_TERM_COUNT, scales.log_factor, values, jacobian, (int)m,
           TOLERANCE, pivots, jacobian + m * CT_TERM_COUNT, (int)work_count);
    free(values);
    return bounded(scales.log_factor);
}
