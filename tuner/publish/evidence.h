/* The measurements and predictions in result.json. */
#ifndef CT_EVIDENCE_H
#define CT_EVIDENCE_H

#include "src/core/json.h"
#include "tuner/decide/tuning.h"

/* Adds "collectives". */
void ct_add_evidence(cJSON *result, const ct_tuning *tuning);

#endif
