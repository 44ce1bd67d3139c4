/* Which choices a tuning may name. */
#ifndef CT_ADMISSION_H
#define CT_ADMISSION_H

#include "tuner/decide/candidates.h"
#include "tuner/mpi/hazards.h"

/* Whether the algorithm has crashed, hung or returned wrong data. */
bool ct_is_barred(const ct_faults *faults, const ct_algorithm *algorithm);

/* Sets the candidate's `faulty` and `admitted`. */
void ct_admit(const ct_candidates *candidates, unsigned assumptions, ct_candidate *candidate);

/* Returns to the default where an algorithm could overflow. */
void ct_keep_from_huge_calls(const ct_catalog *catalog, colltune_collective collective,
                             ct_ruleset *ruleset);

#endif
