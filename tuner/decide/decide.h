/* Turns a contest's predictions into rules. */
#ifndef CT_DECIDE_H
#define CT_DECIDE_H

#include "tuner/contest.h"

/* With `max_nodes` 0, layouts beyond those of the records keep the default. */
ct_ruleset ct_decide(const ct_contest *contest, colltune_target target, int max_nodes);

#endif
