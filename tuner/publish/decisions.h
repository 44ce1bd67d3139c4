/* The rules and the tuning files in result.json. */
#ifndef CT_DECISIONS_H
#define CT_DECISIONS_H

#include "src/core/json.h"
#include "tuner/decide/tuning.h"

/* Adds "decisions" and "files". */
colltune_status ct_add_tuning(cJSON *result, const ct_tuning *tuning, colltune_error *error);

/* Of very many rules, keeps those for the layouts that the result's "collectives" show. */
void ct_thin_decisions(cJSON *result, const ct_tuning *tuning);

#endif
