/* The predicted times that a table carries beside its rules. */
#ifndef CT_CURVES_H
#define CT_CURVES_H

#include "tuner/decide/candidates.h"

/* Adds a curve, without times yet, for each layout that was decided. Where only plain messages
 * were measured, those are the layouts up to `max_nodes`. */
void ct_lay_out_curves(const ct_candidates *candidates, colltune_target target, int max_nodes,
                       ct_ruleset *ruleset);

/* Sets each point to the predicted time of what the ruleset now chooses there. */
void ct_predict_curves(const ct_candidates *candidates, ct_ruleset *ruleset);

#endif
