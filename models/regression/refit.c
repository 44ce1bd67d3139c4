#include "models/regression/refit.h"

#include <string.h>

enum { STEPS = 4 };

double ct_step_toward(double from, double target)
{
    return from + fmax(-1, fmin(1, target - from));
}

double ct_refit_baseline(const ct_common *common, const double log_factors[CT_TERM_COUNT],
                         ct_terms *terms)
{
    double log_time = ct_rates_apply(&common->rates, log_factors, terms);
    for (int term = 0; term < CT_TERM_COUNT; term++)
        log_time -= terms->place.shares[term] * log_factors[term];
    return log_time;
}

const ct_timing *ct_refit_timing(const ct_refit *refit, int index)
{
    return &refit->timings
                ->items[ct_evenly((size_t)index, CT_MOST_REFITTED, refit->timings->count, 0)];
}

void ct_refit_linearise(const ct_common *common, ct_refit *refit)
{
    for (int i = 0; i < refit->process.count; i++) {
        ct_timing timing = *ct_refit_timing(refit, i);
        ct_observation *seen = &refit->process.seen[i];
        seen->value =
            timing.log_time.mean - ct_refit_baseline(common, refit->log_factors, &timing.terms);
        seen->place = timing.terms.place;
        seen->noise_variance = timing.log_time.variance;
    }
    ct_gp_solve(&refit->process);
}

void ct_refit_step(ct_refit *refit, const double *precision, const double *weights)
{
    ct_gp *process = &refit->process;
    for (int term = 0; term < CT_TERM_COUNT; term++) {
        double pull = 0;
        for (int i = 0; i < process->count; i++)
            pull += process->seen[i].place.shares[term] * weights[i];
        refit->log_factors[term] =
            ct_step_toward(refit->log_factors[term],
                           process->amplitude * process->kernel->scales[CT_BY_RATE + term] * pull);
    }
    ct_gp_reweigh(process, precision, weights);
}

ct_refit ct_refit_of(const ct_common *common, const ct_algorithm *algorithm,
                     const ct_timings *timings)
{
    int count = timings->count < CT_MOST_REFITTED ? (int)timings->count : CT_MOST_REFITTED;
    ct_refit refit = {{0}, timings, ct_gp_make(ct_kernel_of(common, algorithm), count)};
    for (int i = 0; i < count; i++)
        refit.process.seen[i].stray = 1;
    for (int step = 0; step < STEPS && count > 0; step++) {
        double precision[CT_MOST_REFITTED * CT_MOST_REFITTED];
        double weights[CT_MOST_REFITTED];
        ct_refit_linearise(common, &refit);
        memcpy(weights, refit.process.whitened, (size_t)count * sizeof *weights);
        ct_gp_whiten(&refit.process, weights, 1, true);
        ct_gp_invert(&refit.process, precision);
        ct_refit_step(&refit, precision, weights);
    }
    return refit;
}
