/* The parts of a summary that go beyond one gain for each collective. */
#ifndef CT_GAINS_H
#define CT_GAINS_H

#include "tuner/publish/verdict.h"

/* Adds each sampled call that is tuned to a collective's row, and the gain over those of them that
 * took the whole allocation. */
void ct_json_add_samples(cJSON *row, const ct_verdict *verdict);

/* Adds what the tuning is worth to the site's application, if it has one. */
void ct_json_add_application(cJSON *object, const ct_tuning *tuning, colltune_target target);
void ct_print_application(const cJSON *object);

#endif
