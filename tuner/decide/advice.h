/* Reasons in words, each with a cure that can be had where the timings came from. */
#ifndef CT_ADVICE_H
#define CT_ADVICE_H

#include "tuner/decide/reasons.h"

extern const char *const ct_reason_names[CT_REASON_COUNT];

/* One line with the reason and its cure. The caller frees it. */
char *ct_say_reason(const ct_site *site, const ct_reason *reason);

/* What keeps a candidate that is not admitted out of all rules, as in "needs same-types". The
 * caller frees it. */
char *ct_say_obstacle(const ct_candidates *candidates, const ct_candidate *candidate);

#endif
