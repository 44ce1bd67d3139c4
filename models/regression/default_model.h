/* A model of the MPI's default.
 *
 * The default switches between algorithms at thresholds that cannot be seen. So it is a mixture: at
 * each call it is one of the MPI's algorithms, or resembles one. The nearest calls at which it was
 * timed tell which, and far from those, how fast each algorithm is. All times are natural
 * logarithms of seconds. */
#ifndef CT_DEFAULT_MODEL_H
#define CT_DEFAULT_MODEL_H

#include "models/regression/contrast.h"
#include "src/core/measurement.h"

typedef struct ct_default_model ct_default_model;

ct_default_model *ct_default_make(size_t algorithms);
void ct_default_free(ct_default_model *model);

/* In the order of the calls, and each once. `times` has each algorithm's time for the call, or
 * INFINITY where the default cannot be that algorithm. At least one is finite. */
void ct_default_add(ct_default_model *model, const colltune_call *call, ct_estimate measured,
                    const ct_estimate *times);

/* After the last of those. */
void ct_default_fit(ct_default_model *model);

/* The forecast has room for two parts for each algorithm. */
void ct_default_at(const ct_default_model *model, const colltune_call *call,
                   const ct_estimate *times, ct_default_forecast *forecast);

#endif
