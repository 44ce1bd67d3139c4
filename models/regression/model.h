/* Predicts the time of every algorithm of one collective: formula, refit and residual. */
#ifndef CT_MODEL_H
#define CT_MODEL_H

#include "models/network/machine.h"
#include "models/regression/catalog.h"
#include "models/regression/refit.h"
#include "models/regression/residual.h"

/* What all algorithms on a machine have in common. */
typedef struct {
    const ct_catalog *catalog;
    ct_machine machine;
    ct_scales pooled; /* fitted to all of their timings together */
} ct_common;

typedef struct ct_model ct_model;

/* Sets common->pooled. Measurements of algorithms that the catalog lacks are passed over. */
void ct_common_fit(ct_common *common, const ct_measurements *measurements);

/* All measurements are of `collective`. The model keeps a pointer to `common`. */
ct_model *ct_model_fit(const ct_common *common, colltune_collective collective,
                       const ct_measurements *measurements);

/* The natural logarithm of the time in seconds. `algorithm` is the catalog's entry for `choice`. */
ct_gaussian ct_model_predict(const ct_model *model, const ct_algorithm *algorithm,
                             const colltune_choice *choice, const colltune_call *call);

/* The refitted formula alone, in seconds. */
double ct_model_formula_s(const ct_model *model, const ct_algorithm *algorithm,
                          const colltune_choice *choice, const colltune_call *call);

void ct_model_free(ct_model *model);

#endif
