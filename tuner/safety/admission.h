/* Which choices a tuning may name. */
#ifndef CT_ADMISSION_H
#define CT_ADMISSION_H

#include "tuner/contest.h"

/* Sets the candidate's `faulty` and `admitted`. */
void ct_admit(const ct_contest *contest, unsigned assumptions, ct_candidate *candidate);

#endif
