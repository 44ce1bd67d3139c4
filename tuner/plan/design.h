/* Picks timings of one algorithm, one after the other, by the regret that each removes for its
 * price. A timing also tells about the other calls, so a cheap call can stand in for a slow one. */
#ifndef CT_DESIGN_H
#define CT_DESIGN_H

#include "tuner/decide/candidates.h"

typedef struct {
    colltune_call call;
    const ct_candidate *candidate;
    ct_estimate time;
    double regret;         /* times the call's weight */
    double noise_variance; /* of a timing */
    double price_s;        /* of a timing; INFINITY if there can be none */
    double merit;          /* once it is picked: the regret removed in each second */
} ct_proposal;

typedef CT_LIST(ct_proposal) ct_proposals;

/* The upper end of a log time's 90% interval, in seconds. */
static inline double ct_longest_s(ct_estimate time)
{
    return exp(time.mean + ct_half_interval(time));
}

/* Adds to `picked` those of `all` that are worth their timing, given the ones picked before. */
void ct_design(const ct_candidates *candidates, const ct_proposals *all, ct_proposals *picked);

#endif
