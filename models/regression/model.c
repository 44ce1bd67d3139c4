#include "models/regression/model.h"

#include "models/regression/refit.h"
#include "models/regression/residual.h"

typedef struct {
    double log_factors[CT_TERM_COUNT];
    ct_residual *residual;
    /* Segments larger than the message all lead to one place, so the last answer is kept. */
    ct_place last_place;
    ct_estimate last_residual;
} algorithm_fit;

struct ct_model {
    const ct_common *common;
    algorithm_fit *fits; /* one for each entry of the catalog */
};

static algorithm_fit fit_algorithm(const ct_common *common, const ct_algorithm *algorithm,
                                   ct_timings *timings)
{
    ct_refit refit = ct_refit_of(common, algorithm, timings);
    ct_gp_free(&refit.process);
    algorithm_fit fit = {0};
    for (int term = 0; term < CT_TERM_COUNT; term++)
        fit.log_factors[term] = refit.log_factors[term];
    ct_observation *observations = ct_allocate(timings->count, sizeof *observations);
    for (size_t i = 0; i < timings->count; i++) {
        ct_timing *t = &timings->items[i];
        double baseline = ct_refit_baseline(common, fit.log_factors, &t->terms);
        observations[i] =
            (ct_observation){t->terms.place, t->log_time.mean - baseline, t->log_time.variance, 1};
    }
    fit.residual = ct_residual_fit(observations, timings->count, ct_kernel_of(common, algorithm));
    free(observations);
    return fit;
}

ct_model *ct_model_fit(const ct_common *common, colltune_collective collective,
                       const ct_measurements *measurements)
{
    const ct_catalog *catalog = common->catalog;
    ct_model *model = ct_allocate(1, sizeof *model);
    model->common = common;
    model->fits = ct_allocate(catalog->count, sizeof *model->fits);
    ct_timings *lists = ct_timings_by_algorithm(common, measurements, SIZE_MAX);
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->items[i].collective == collective)
            model->fits[i] = fit_algorithm(common, &catalog->items[i], &lists[i]);
    ct_timings_free(common, lists);
    return model;
}

static algorithm_fit *fit_of(const ct_model *model, const ct_algorithm *algorithm)
{
    return &model->fits[algorithm - model->common->catalog->items];
}

static bool is_same_place(const ct_place *a, const ct_place *b)
{
    bool same = ct_place_compare(a, b) == 0;
    for (int term = 0; term < CT_TERM_COUNT; term++)
        same = same && a->shares[term] == b->shares[term];
    return same;
}

ct_estimate ct_model_predict(const ct_model *model, const ct_algorithm *algorithm,
                             const colltune_choice *choice, const colltune_call *call)
{
    algorithm_fit *fit = fit_of(model, algorithm);
    ct_terms terms = ct_terms_of(model->common, algorithm, choice, call);
    double baseline = ct_refit_baseline(model->common, fit->log_factors, &terms);
    if (!is_same_place(&terms.place, &fit->last_place)) {
        ct_query query;
        fit->last_place = terms.place;
        fit->last_residual =
            ct_gp_at(ct_residual_tile(fit->residual, &terms.place), &terms.place, &query);
    }
    return (ct_estimate){baseline + fit->last_residual.mean, fit->last_residual.variance};
}

void ct_model_query(const ct_model *model, const ct_algorithm *algorithm,
                    const colltune_choice *choice, const colltune_call *call, ct_query *query)
{
    const algorithm_fit *fit = fit_of(model, algorithm);
    ct_terms terms = ct_terms_of(model->common, algorithm, choice, call);
    ct_rates_apply(&model->common->rates, fit->log_factors, &terms);
    ct_gp_at(ct_residual_tile(fit->residual, &terms.place), &terms.place, query);
}

double ct_model_formula_s(const ct_model *model, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call)
{
    ct_terms terms = ct_terms_of(model->common, algorithm, choice, call);
    return exp(
        ct_rates_apply(&model->common->rates, fit_of(model, algorithm)->log_factors, &terms));
}

void ct_model_free(ct_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->common->catalog->count; i++)
        ct_residual_free(model->fits[i].residual);
    free(model->fits);
    free(model);
}
