/* What the fitted models charge for a trace's collectives. */
#ifndef CT_TRACE_COSTS_H
#define CT_TRACE_COSTS_H

#include "models/replay/play.h"
#include "tuner/decide/candidates.h"

typedef struct ct_tariff ct_tariff;

/* `table` may be NULL. */
ct_tariff *ct_tariff_make(const ct_site *site, const colltune_table *table, colltune_target target,
                          colltune_layout layout);
void ct_tariff_free(ct_tariff *tariff);

/* Whether any of the collective's algorithms was ever timed. */
bool ct_tariff_has_timings(ct_tariff *tariff, colltune_collective collective);

/* Its context is the cost model. */
ct_call_predictor ct_tariff_quote;

#endif
