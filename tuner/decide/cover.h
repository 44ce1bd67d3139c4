/* Rules for an MPI whose tuning cannot leave a call to the default. A cover names an algorithm for
 * every call of a collective, by size or by rank count. It must harm none of the calibrated calls,
 * and gain at some. */
#ifndef CT_COVER_H
#define CT_COVER_H

#include "tuner/decide/candidates.h"

/* The pairs of launches after which a call may count as decided, and after which it is given up. */
enum { CT_LEAST_RACES = 5, CT_MOST_RACES = 15 };

typedef enum {
    CT_COVER_WORTH_A_RACE,
    CT_COVER_NEAREST_TO_PROOF, /* of those; it keeps each choice whose races are going well */
    CT_COVER_PREDICTED,        /* by the models, for timings that no calibration has followed */
    CT_COVER_PROVED,
} ct_cover_standard;

typedef struct {
    const ct_candidates *candidates;
    ct_calls calls;
    double *default_times; /* the models' log time of each call */
    double *gains;         /* and their gain for each call and candidate; NAN until it is needed */
} ct_cover;

ct_cover ct_cover_of(const ct_candidates *candidates);
void ct_cover_free(ct_cover *cover);

/* The best cover that meets the standard, or a ruleset with no blocks. */
ct_ruleset ct_cover_rules(const ct_cover *cover, ct_cover_standard standard);

/* Whether further pairs could make a difference to a proved cover. */
bool ct_cover_awaits(const ct_proofs *proofs, const colltune_call *call,
                     const colltune_choice *choice);

#endif
