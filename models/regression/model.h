/* Predicts the time of every algorithm of one collective: formula, refit and residual. */
#ifndef CT_MODEL_H
#define CT_MODEL_H

#include "models/regression/common.h"
#include "models/regression/gaussian_process.h"

typedef struct ct_model ct_model;

/* All measurements are of `collective`. The model keeps a pointer to `common`. */
ct_model *ct_model_fit(const ct_common *common, colltune_collective collective,
                       const ct_measurements *measurements);

/* The natural logarithm of the time in seconds. `algorithm` is the catalog's entry for `choice`. */
ct_estimate ct_model_predict(const ct_model *model, const ct_algorithm *algorithm,
                             const colltune_choice *choice, const colltune_call *call);

/* For the covariance of two such predictions. It lasts as long as the model. */
void ct_model_query(const ct_model *model, const ct_algorithm *algorithm,
                    const colltune_choice *choice, const colltune_call *call, ct_query *query);

/* The refitted formula alone, in seconds. */
double ct_model_formula_s(const ct_model *model, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call);

void ct_model_free(ct_model *model);

#endif
