/* What the fitted models charge for a trace's collectives. */
#ifndef CT_TRACE_COSTS_H
#define CT_TRACE_COSTS_H

#include "models/replay/play.h"
#include "tuner/decide/candidates.h"

typedef struct ct_cost_model ct_cost_model;

/* `table` may be NULL. */
ct_cost_model *ct_cost_model_make(const ct_site *site, const colltune_table *table,
                                  colltune_target target, colltune_layout layout);
void ct_cost_model_free(ct_cost_model *model);

/* Whether any of the collective's algorithms was ever timed. */
bool ct_cost_model_has_timings(ct_cost_model *model, colltune_collective collective);

/* Its context is the cost model. */
ct_call_predictor ct_cost_model_predict;

#endif
