#include "tuner/decide/claims.h"

#include "src/table/ruleset.h"

ct_claims ct_claims_of(const ct_candidates *candidates, colltune_target target,
                       const ct_checkpoints *rows)
{
    ct_claims claims = {0};
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        const ct_checkpoint *row = &rows->items[first];
        while (end < rows->count && rows->items[end].claim == row->claim)
            end++;
        if (row->call.collective != candidates->collective)
            continue;
        const ct_candidate *candidate = ct_candidates_find(candidates, &row->choice);
        bool has_thresholds = row->region.from_key > 0 || row->region.to_key < UINT64_MAX;
        if (candidate && candidate->admitted && candidate->algorithm->target == target &&
            !(has_thresholds && candidates->sizings[target].one_rule))
            CT_APPEND(claims, (ct_claim){row, end - first, candidate});
    }
    return claims;
}

/* Any call of the region counts, whichever claim it was timed for. */
static bool does_harm(const ct_candidates *candidates, const ct_claim *claim)
{
    bool times_ranks = candidates->sizings[claim->candidate->algorithm->target].times_ranks;
    for (size_t i = 0; i < candidates->refuted.count; i++) {
        const ct_comparison *c = &candidates->refuted.items[i];
        if (c->harmful && ct_region_has_call(&claim->rows->region, times_ranks, &c->call) &&
            ct_choice_compare(&c->choice, &claim->rows->choice) == 0)
            return true;
    }
    return false;
}

ct_claim_state ct_claim_judge(const ct_candidates *candidates, const ct_claim *claim)
{
    const ct_proofs *proofs = &candidates->site->proofs;
    bool harmless = true;
    bool faster = false;
    bool hopeless = true;
    bool decided = true;
    double gain = 0;
    for (const ct_checkpoint *row = claim->rows; row < claim->rows + claim->count; row++) {
        const ct_comparison *c = ct_proofs_find(proofs, &row->call, &row->choice);
        harmless &= c->harmless;
        faster |= c->faster;
        hopeless &= c->no_faster;
        decided &= ct_comparison_is_decided(c);
        gain += c->gain / (double)claim->count;
    }
    if (hopeless || does_harm(candidates, claim))
        return CT_CLAIM_FAILED;
    if (!harmless || !faster || gain <= CT_LEAST_GAIN)
        return decided ? CT_CLAIM_FAILED : CT_CLAIM_OPEN;
    return ct_proofs_have_algorithm(proofs, candidates->collective, &claim->rows->choice)
               ? CT_CLAIM_PROVED
               : CT_CLAIM_PASSED;
}
