#include "tuner/decide/validation.h"

#include <math.h>

enum { FOLDS = 5 };
enum { HOCKNEY, LOGGP, REFITTED, WITH_RESIDUAL, MODEL_COUNT };

typedef CT_LIST(double) errors;

/* Repeats of one timing share a fold, or each would give the other away. */
static int *deal(const ct_measurements *all)
{
    int *folds = ct_allocate(all->count, sizeof *folds);
    uint32_t state = 1;
    for (size_t i = 0; i < all->count; i++) {
        if (i == 0 || ct_order_measurements(&all->items[i - 1], &all->items[i]) != 0)
            state = state * 1664525U + 1013904223U;
        folds[i] = (int)((state >> 16) % FOLDS);
    }
    return folds;
}

static void test(const ct_candidates *blind, const ct_measurement *m, errors found[MODEL_COUNT])
{
    const ct_common *common = &blind->site->common;
    const ct_candidate *candidate = ct_candidates_find(blind, &m->choice);
    const ct_algorithm *algorithm = candidate->algorithm;
    ct_cost cost = ct_algorithm_cost(common->catalog, algorithm, &m->choice, &m->call);
    const double predicted_s[MODEL_COUNT] = {
        ct_algorithm_has_formula(algorithm) ? ct_machine_time_s(&common->machine, CT_HOCKNEY, &cost)
                                            : NAN,
        ct_algorithm_has_formula(algorithm) ? ct_machine_time_s(&common->machine, CT_LOGGP, &cost)
                                            : NAN,
        ct_model_formula_s(blind->model, algorithm, &m->choice, &m->call),
        exp(ct_candidates_predict(blind, candidate, &m->call).mean),
    };
    for (int k = 0; k < MODEL_COUNT; k++)
        if (!isnan(predicted_s[k]))
            CT_APPEND(found[k], fabs(predicted_s[k] / m->time_s - 1));
}

static double take_median(errors *list)
{
    CT_SORT(*list, ct_order_doubles);
    double median = list->count ? list->items[list->count / 2] : NAN;
    free(list->items);
    return median;
}

ct_model_errors ct_cross_validate(const ct_candidates *candidates)
{
    const ct_measurements *all = &candidates->measurements;
    ct_choices choices = {0};
    for (size_t i = 0; i < candidates->list.count; i++)
        CT_APPEND(choices, candidates->list.items[i].choice);
    errors found[MODEL_COUNT] = {0};
    int *folds = deal(all);
    for (int fold = 0; fold < FOLDS; fold++) {
        ct_site site = *candidates->site;
        ct_measurements *training = &site.records.measurements;
        *training = (ct_measurements){0};
        for (size_t i = 0; i < all->count; i++)
            if (folds[i] != fold)
                CT_APPEND(*training, all->items[i]);
        ct_candidates blind = ct_candidates_make(&site, candidates->collective, 0, &choices);
        for (size_t i = 0; i < all->count; i++)
            if (folds[i] == fold)
                test(&blind, &all->items[i], found);
        ct_candidates_free(&blind);
        free(training->items);
    }
    free(choices.items);
    free(folds);
    return (ct_model_errors){take_median(&found[HOCKNEY]), take_median(&found[LOGGP]),
                             take_median(&found[REFITTED]), take_median(&found[WITH_RESIDUAL])};
}
