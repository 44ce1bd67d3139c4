/* Turns the candidates' predicted times into rules. */
#ifndef CT_DECIDE_H
#define CT_DECIDE_H

#include "tuner/decide/losses.h"

/* With `max_nodes` 0, layouts beyond those of the records keep the default. */
ct_ruleset ct_decide(const ct_candidates *candidates, colltune_target target, int max_nodes);

/* Only the rules for the whole allocation of a live calibration, which is far quicker. */
ct_ruleset ct_decide_for_allocation(const ct_candidates *candidates, colltune_target target);

/* The rules as they would be if every untimed risk turned out harmless, and the risks that they
 * take. The caller frees those. */
ct_ruleset ct_decide_with_risks(const ct_candidates *candidates, colltune_target target,
                                ct_risks *risks);

#endif
