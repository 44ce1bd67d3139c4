#include "models/validation.h"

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

static void test(const ct_common *common, const ct_model *model, const ct_measurement *m,
                 errors found[MODEL_COUNT])
{
    const ct_algorithm *algorithm =
        ct_catalog_find(common->catalog, m->call.collective, m->choice.algorithm);
    ct_cost cost = ct_algorithm_cost(common->catalog, algorithm, &m->choice, &m->call);
    const double predicted_s[MODEL_COUNT] = {
        algorithm->pattern ? ct_machine_time_s(&common->machine, CT_HOCKNEY, &cost) : NAN,
        algorithm->pattern ? ct_machine_time_s(&common->machine, CT_LOGGP, &cost) : NAN,
        ct_model_formula_s(model, algorithm, &m->choice, &m->call),
        exp(ct_model_predict(model, algorithm, &m->choice, &m->call).mean),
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

ct_model_errors ct_cross_validate(const ct_common *common, colltune_collective collective,
                                  const ct_measurements *measurements)
{
    errors found[MODEL_COUNT] = {0};
    int *folds = deal(measurements);
    for (int fold = 0; fold < FOLDS; fold++) {
        ct_measurements training = {0};
        for (size_t i = 0; i < measurements->count; i++)
            if (folds[i] != fold)
                CT_APPEND(training, measurements->items[i]);
        ct_common blind = *common;
        ct_common_fit(&blind, &training);
        ct_model *model = ct_model_fit(&blind, collective, &training);
        for (size_t i = 0; i < measurements->count; i++)
            if (folds[i] == fold)
                test(&blind, model, &measurements->items[i], found);
        ct_model_free(model);
        free(training.items);
    }
    free(folds);
    return (ct_model_errors){take_median(&found[HOCKNEY]), take_median(&found[LOGGP]),
                             take_median(&found[REFITTED]), take_median(&found[WITH_RESIDUAL])};
}
