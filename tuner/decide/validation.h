/* How well each model predicts timings that it was not fitted to. */
#ifndef CT_VALIDATION_H
#define CT_VALIDATION_H

#include "tuner/decide/candidates.h"

/* Median relative errors, or NAN where the model has nothing to go on. */
typedef struct {
    double hockney;
    double loggp;
    double refitted;
    double with_residual;
} ct_model_errors;

/* Five-fold cross-validation. What all algorithms on the machine share is not fitted anew. */
ct_model_errors ct_cross_validate(const ct_candidates *candidates);

#endif
