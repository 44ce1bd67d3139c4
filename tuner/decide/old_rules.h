/* The rules that earlier releases of the MPI had proved, which are the first to be tried again. */
#ifndef CT_OLD_RULES_H
#define CT_OLD_RULES_H

#include "tuner/decide/candidates.h"

/* Those that the present release admits. The caller clears the ruleset. */
ct_ruleset ct_old_rules(const ct_candidates *candidates, colltune_target target);

#endif
