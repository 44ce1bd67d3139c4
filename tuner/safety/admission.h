/* Which choices a tuning may name. */
#ifndef CT_ADMISSION_H
#define CT_ADMISSION_H

#include "tuner/contest.h"
#include "tuner/safety/hazards.h"

/* Whether the algorithm has crashed, hung or returned wrong data. */
bool ct_is_barred(const ct_faults *faults, const ct_algorithm *algorithm);

/* The assumptions that the choice needs beyond those made, or CT_NO_EXCUSE. */
unsigned ct_choice_lacks(const ct_adapter *adapter, const ct_algorithm *algorithm,
                         const colltune_choice *choice, unsigned assumptions);

/* Sets the candidate's `faulty` and `admitted`. */
void ct_admit(const ct_contest *contest, unsigned assumptions, ct_candidate *candidate);

/* Returns to the default where an algorithm could overflow. */
void ct_keep_from_huge_calls(const ct_catalog *catalog, colltune_collective collective,
                             ct_ruleset *ruleset);

#endif
