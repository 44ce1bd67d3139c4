/* The measurements and predictions in result.json. */
#ifndef CT_EVIDENCE_H
#define CT_EVIDENCE_H

#include "tuner/tuning.h"

#include <cjson/cJSON.h>

/* Adds "links" and "collectives". Their size is bounded however large the store is, and the
 * result's list "thinned" gets a sentence for whatever that leaves out. */
void ct_add_evidence(cJSON *result, const ct_tuning *tuning);

#endif
