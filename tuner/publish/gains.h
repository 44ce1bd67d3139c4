/* The parts of a summary that go beyond one gain for each collective. */
#ifndef CT_GAINS_H
#define CT_GAINS_H

#include "tuner/publish/summary.h"

/* Adds each raced call that stays tuned to a collective's row, and the gain over those of them that
 * took the whole allocation. */
void ct_json_add_races(cJSON *row, const ct_summary *summary, colltune_target target,
                       colltune_collective collective);

/* Adds what the tuning is worth to the site's application, if it has one. */
void ct_json_add_application(cJSON *object, const ct_summary *summary, colltune_target target);
void ct_print_application(const cJSON *object);

#endif
