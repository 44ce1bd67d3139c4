#include "models/regression/pooling.h"

#include "models/regression/refit.h"
#include "models/regression/scales.h"

#include <lapacke.h>
#include <string.h>

enum { MOST_TIMINGS = 800, FIRST_STEPS = 12, LATER_STEPS = 2 };

typedef struct {
    ct_refit refit;
    double *slopes; /* a column for each parameter in play, whitened */
} member;

typedef struct {
    ct_common *common;
    CT_LIST(member) members;
    int parameters[CT_PARAMETER_COUNT]; /* those in play */
    int count;
    double *information; /* of those, and later its Cholesky factor */
    double solution[CT_PARAMETER_COUNT];
} pool;

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The parameters are solved for anew, so their present part goes back into the values. */
static void add_equations(pool *p, member *m)
{
    const ct_shared_rates *rates = &p->common->rates;
    ct_gp *process = &m->refit.process;
    ct_refit_linearise(p->common, &m->refit);
    int n = process->count;
    for (int i = 0; i < n; i++) {
        ct_terms terms = {process->seen[i].place,
                          .layout = ct_refit_timing(&m->refit, i)->terms.layout};
        double slopes[CT_PARAMETER_COUNT];
        ct_rates_slopes(rates, &terms, slopes);
        process->whitened[i] =
            process->seen[i].value + dot(slopes, rates->parameters, CT_PARAMETER_COUNT);
        for (int k = 0; k < p->count; k++)
            m->slopes[k * n + i] = slopes[p->parameters[k]];
    }
    ct_gp_whiten(process, process->whitened, 1, false);
    ct_gp_whiten(process, m->slopes, p->count, false);
    for (int k = 0; k < p->count; k++) {
        const double *column = m->slopes + (ptrdiff_t)k * n;
        p->solution[k] += dot(column, process->whitened, n);
        for (int row = k; row < p->count; row++)
            p->information[k * p->count + row] += dot(column, m->slopes + (ptrdiff_t)row * n, n);
    }
}

static bool solve(pool *p)
{
    memset(p->information, 0, (size_t)p->count * (size_t)p->count * sizeof *p->information);
    memset(p->solution, 0, sizeof p->solution);
    for (size_t i = 0; i < p->members.count; i++)
        add_equations(p, &p->members.items[i]);
    for (int k = 0; k < p->count; k++)
        p->information[k * p->count + k] +=
            1 / p->common->rates.variances[ct_parameter_family(p->parameters[k])];
    return LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', p->count, 1, p->information, p->count,
                              p->solution, p->count) == 0;
}

/* With the parameters integrated out, less of the timings is left for the process to explain. */
static void step_member(const pool *p, member *m, ct_likelihood *likelihoods)
{
    ct_gp *process = &m->refit.process;
    int n = process->count;
    double weights[CT_MOST_REFITTED];
    double *taken = ct_allocate((size_t)n * (size_t)p->count, sizeof *taken);
    for (int i = 0; i < n; i++) {
        weights[i] = process->whitened[i];
        for (int k = 0; k < p->count; k++)
            weights[i] -= m->slopes[k * n + i] * p->solution[k];
    }
    memcpy(process->whitened, weights, (size_t)n * sizeof *weights);
    ct_gp_whiten(process, weights, 1, true);
    ct_gp_whiten(process, m->slopes, p->count, true);
    for (int i = 0; i < n; i++)
        for (int k = 0; k < p->count; k++)
            taken[i * p->count + k] = m->slopes[k * n + i];
    LAPACKE_dtrtrs_work(LAPACK_COL_MAJOR, 'L', 'N', 'N', p->count, n, p->information, p->count,
                        taken, p->count);
    double precision[CT_MOST_REFITTED * CT_MOST_REFITTED];
    ct_gp_invert(process, precision);
    for (int i = 0; i < n; i++)
        for (int k = 0; k <= i; k++)
            precision[k * n + i] = precision[i * n + k] -=
                dot(taken + (ptrdiff_t)i * p->count, taken + (ptrdiff_t)k * p->count, p->count);
    free(taken);
    ct_likelihood_add(&likelihoods[process->kernel - p->common->kernels], process, precision,
                      weights);
    ct_refit_step(&m->refit, precision, weights);
}

/* MacKay's update of each family's variance. */
static void step_rates(pool *p)
{
    ct_shared_rates *rates = &p->common->rates;
    double squares[CT_FAMILY_COUNT] = {0};
    double freedom[CT_FAMILY_COUNT] = {0};
    double longest = 1;
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', p->count, p->information, p->count);
    for (int k = 0; k < p->count; k++) {
        int family = ct_parameter_family(p->parameters[k]);
        squares[family] += p->solution[k] * p->solution[k];
        freedom[family] += 1 - p->information[k * p->count + k] / rates->variances[family];
        longest = fmax(longest, fabs(p->solution[k] - rates->parameters[p->parameters[k]]));
    }
    for (int k = 0; k < p->count; k++) {
        double *parameter = &rates->parameters[p->parameters[k]];
        *parameter += (p->solution[k] - *parameter) / longest;
    }
    ct_shared_rates prior = ct_prior_rates();
    for (int family = 0; family < CT_FAMILY_COUNT; family++)
        rates->variances[family] = (CT_FREEDOM * prior.variances[family] + squares[family]) /
                                   (CT_FREEDOM + freedom[family]);
}

static void step(pool *p)
{
    if (!solve(p))
        return;
    ct_likelihood likelihoods[2] = {0};
    for (size_t i = 0; i < p->members.count; i++)
        step_member(p, &p->members.items[i], likelihoods);
    step_rates(p);
    for (int has_formula = 0; has_formula < 2; has_formula++) {
        ct_kernel prior = ct_prior_kernel(has_formula);
        ct_scales_step(&p->common->kernels[has_formula], &prior, &likelihoods[has_formula]);
    }
}

/* The default changes its algorithm, so it tells about the rates only where nothing else does. */
static ct_ints choose_members(const ct_catalog *catalog, const ct_timings *lists)
{
    ct_ints timed = {0};
    size_t timings = 0;
    for (int pass = 0; pass < 2 && timed.count == 0; pass++)
        for (size_t i = 0; i < catalog->count; i++)
            if (lists[i].count > 0 &&
                (pass > 0 || strcmp(catalog->items[i].name, CT_DEFAULT) != 0)) {
                CT_APPEND(timed, (int)i);
                timings += lists[i].count;
            }
    size_t most = timings > MOST_TIMINGS ? timed.count * MOST_TIMINGS / timings : timed.count;
    for (size_t i = 0; i < most; i++)
        timed.items[i] = timed.items[ct_evenly(i, most, timed.count, 0)];
    timed.count = most;
    return timed;
}

static void cover(ct_common *common, const ct_timings *lists, const ct_ints *chosen)
{
    double nodes = 0;
    double ppn = 0;
    double count = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        const ct_timings *own = &lists[chosen->items[i]];
        for (const ct_timing *t = own->items; t < own->items + own->count; t++) {
            ct_rates_cover(&common->rates, &t->terms);
            nodes += t->terms.place.axes[CT_AXIS_NODES];
            ppn += t->terms.place.axes[CT_AXIS_PPN];
            count++;
        }
    }
    for (ct_kernel *kernel = common->kernels; kernel < common->kernels + 2; kernel++) {
        kernel->usual_nodes = nodes / fmax(1, count);
        kernel->usual_ppn = ppn / fmax(1, count);
    }
}

static void fit(ct_common *common, const ct_measurements *measurements, int steps)
{
    common->drift = ct_drift_fit(measurements);
    ct_timings *lists = ct_timings_by_algorithm(common, measurements, CT_MOST_REFITTED);
    ct_ints chosen = choose_members(common->catalog, lists);
    cover(common, lists, &chosen);
    pool p = {.common = common};
    p.count = ct_rates_in_play(&common->rates, p.parameters);
    p.information = ct_allocate((size_t)p.count * (size_t)p.count, sizeof *p.information);
    for (size_t i = 0; i < chosen.count; i++) {
        const ct_timings *own = &lists[chosen.items[i]];
        CT_APPEND(p.members,
                  (member){ct_refit_of(common, &common->catalog->items[chosen.items[i]], own),
                           ct_allocate(own->count * (size_t)p.count, sizeof(double))});
    }
    for (int i = 0; i < steps && chosen.count > 0; i++)
        step(&p);
    for (size_t i = 0; i < p.members.count; i++) {
        ct_gp_free(&p.members.items[i].refit.process);
        free(p.members.items[i].slopes);
    }
    free(p.members.items);
    free(p.information);
    free(chosen.items);
    ct_timings_free(common, lists);
}

void ct_common_fit(ct_common *common, const ct_measurements *measurements)
{
    common->rates = ct_prior_rates();
    for (int has_formula = 0; has_formula < 2; has_formula++)
        common->kernels[has_formula] = ct_prior_kernel(has_formula);
    fit(common, measurements, FIRST_STEPS);
}

void ct_common_update(ct_common *common, const ct_measurements *measurements)
{
    fit(common, measurements, LATER_STEPS);
}
