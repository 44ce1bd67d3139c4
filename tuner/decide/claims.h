/* Claims that a choice beats the default in a region, and how the proofs leave them. */
#ifndef CT_CLAIMS_H
#define CT_CLAIMS_H

#include "tuner/decide/candidates.h"

/* A view of one claim's rows. */
typedef struct {
    const ct_checkpoint *rows;
    size_t count;
    const ct_candidate *candidate;
} ct_claim;

typedef CT_LIST(ct_claim) ct_claims;

typedef enum {
    CT_CLAIM_OPEN,
    CT_CLAIM_FAILED,
    CT_CLAIM_PASSED, /* at its own calls, but its algorithm's gain is not proved yet */
    CT_CLAIM_PROVED
} ct_claim_state;

/* Those among the rows that the target's tuning may use under the candidates' assumptions. The
 * caller frees the list, which lasts as long as the rows stay in place. */
ct_claims ct_claims_of(const ct_candidates *candidates, colltune_target target,
                       const ct_checkpoints *rows);

ct_claim_state ct_claim_judge(const ct_candidates *candidates, const ct_claim *claim);

#endif
