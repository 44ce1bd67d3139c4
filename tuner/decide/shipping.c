#include "tuner/decide/shipping.h"

#include "tuner/decide/admission.h"
#include "tuner/decide/cover.h"
#include "tuner/decide/more_nodes.h"

#include <math.h>

const colltune_choice ct_default_with_usual_radix = {CT_DEFAULT, .radix = CT_USUAL_RADIX};

const ct_file_check *ct_file_check_of(const ct_records *records, colltune_collective collective,
                                      const colltune_choice *choice)
{
    for (size_t i = records->file_checks.count; i-- > 0;) {
        const ct_file_check *check = &records->file_checks.items[i];
        if (check->call.collective == collective && !ct_choice_compare(&check->choice, choice))
            return check;
    }
    return NULL;
}

int ct_ranks_in_reach(const ct_region *region, colltune_layout allocation)
{
    return region->from_ppn > allocation.ppn
               ? 0
               : allocation.nodes * (int)fmin(region->to_ppn, allocation.ppn);
}

/* A later claim replaces an earlier one only if it gained more at its own calls. */
static bool improves_on(const ct_candidates *candidates, const ct_claim *claim,
                        const ct_patches *earlier, bool times_ranks)
{
    const ct_proofs *proofs = &candidates->site->proofs;
    double lead = 0;
    for (const ct_checkpoint *row = claim->rows; row < claim->rows + claim->count; row++) {
        const ct_patch *incumbent = NULL;
        for (size_t i = earlier->count; !incumbent && i-- > 0;)
            if (ct_region_has_call(&earlier->items[i].region, times_ranks, &row->call))
                incumbent = &earlier->items[i];
        lead += ct_proofs_find(proofs, &row->call, &row->choice)->gain;
        if (incumbent)
            lead -= ct_proofs_find(proofs, &row->call, &incumbent->decision.choice)->gain;
    }
    return lead >= 0;
}

/* Where one radix serves every rule, the first patch that has one sets it. */
static bool fits_radix(const ct_candidates *candidates, const ct_candidate *candidate, int *radix)
{
    if (!candidates->sizings[candidate->algorithm->target].one_radix ||
        !(candidate->algorithm->parameters & CT_USES_RADIX))
        return true;
    *radix = *radix ? *radix : ct_candidate_radix(candidate);
    return *radix == ct_candidate_radix(candidate);
}

/* Another radix also changes the calls that are left to the MPI. */
static bool fails_in_files(const ct_candidates *candidates, const ct_candidate *candidate)
{
    const ct_records *records = &candidates->site->records;
    bool moves_default = candidates->sizings[candidate->algorithm->target].one_radix &&
                         ct_candidate_radix(candidate) != CT_USUAL_RADIX;
    const ct_file_check *own =
        ct_file_check_of(records, candidates->collective, &candidate->choice);
    const ct_file_check *untuned =
        ct_file_check_of(records, candidates->collective, &ct_default_with_usual_radix);
    return (own && !own->passed) || (moves_default && untuned && !untuned->passed);
}

/* A checkpoint does not speak for the sizes that lie as near to one at which the choice did harm.
 */
static ct_region region_clear_of_harm(const ct_candidates *candidates, const ct_claim *claim,
                                      bool times_ranks)
{
    const ct_ruleset keyed = {.times_ranks = times_ranks};
    ct_region region = claim->rows->region;
    for (const ct_checkpoint *row = claim->rows; row < claim->rows + claim->count; row++) {
        for (size_t i = 0; i < candidates->refuted.count; i++) {
            const ct_comparison *c = &candidates->refuted.items[i];
            if (!c->harmful || ct_layout_compare(c->call.layout, row->call.layout) != 0 ||
                ct_choice_compare(&c->choice, &row->choice) != 0)
                continue;
            uint64_t harmed = ct_ruleset_key(&keyed, &c->call);
            uint64_t own = ct_ruleset_key(&keyed, &row->call);
            uint64_t middle = (uint64_t)sqrt((double)harmed * (double)own);
            if (harmed < own && middle >= region.from_key)
                region.from_key = middle + 1;
            if (harmed > own && middle > own && middle <= region.to_key)
                region.to_key = middle - 1;
        }
    }
    return region;
}

static ct_patches proved_patches(const ct_candidates *candidates, colltune_target target,
                                 bool heeds_file_checks, int *radix)
{
    const ct_records *records = &candidates->site->records;
    ct_claims claims = ct_claims_of(candidates, target, &records->checkpoints);
    ct_patches patches = {0};
    for (const ct_claim *claim = claims.items; claim < claims.items + claims.count; claim++) {
        const colltune_choice *choice = &claim->rows->choice;
        if (ct_claim_judge(candidates, claim) != CT_CLAIM_PROVED ||
            (heeds_file_checks && fails_in_files(candidates, claim->candidate)) ||
            !improves_on(candidates, claim, &patches, candidates->sizings[target].times_ranks) ||
            !fits_radix(candidates, claim->candidate, radix))
            continue;
        bool verified = target == COLLTUNE_TARGET_SELECTOR ||
                        ct_file_check_of(records, candidates->collective, choice);
        ct_region region =
            region_clear_of_harm(candidates, claim, candidates->sizings[target].times_ranks);
        if (region.from_key <= region.to_key)
            CT_APPEND(patches, (ct_patch){region, {*choice, COLLTUNE_MEASURED, verified}});
    }
    free(claims.items);
    return patches;
}

/* Frees the patches. */
static ct_ruleset assemble(const ct_candidates *candidates, colltune_target target,
                           ct_patches patches)
{
    ct_ruleset rules = ct_ruleset_of(&patches, candidates->sizings[target].times_ranks);
    ct_keep_from_huge_calls(&candidates->site->catalog, candidates->collective, &rules);
    free(patches.items);
    return rules;
}

ct_ruleset ct_proved_rules(const ct_candidates *candidates, colltune_target target)
{
    return assemble(candidates, target, proved_patches(candidates, target, false, &(int){0}));
}

static bool has_witness(const ct_candidates *candidates, const ct_ruleset *trial,
                        const colltune_choice *choice)
{
    const ct_proofs *proofs = &candidates->site->proofs;
    for (size_t i = ct_proofs_from(proofs, &(colltune_call){.collective = candidates->collective});
         i < proofs->comparisons.count &&
         proofs->comparisons.items[i].call.collective == candidates->collective;
         i++) {
        const ct_comparison *c = &proofs->comparisons.items[i];
        if (c->faster && ct_choice_compare(&c->choice, choice) == 0 &&
            ct_choice_compare(&ct_ruleset_lookup(trial, &c->call)->choice, choice) == 0)
            return true;
    }
    return false;
}

/* The check of the files needs a call at which a choice gains, and later claims may have taken all
 * of those. What is left of such a choice could never be verified. */
static void drop_uncheckable(const ct_candidates *candidates, ct_patches *patches)
{
    ct_ruleset trial = ct_proved_rules(candidates, COLLTUNE_TARGET_LIBRARY);
    size_t kept = 0;
    for (const ct_patch *p = patches->items; p < patches->items + patches->count; p++)
        if (p->decision.verified || has_witness(candidates, &trial, &p->decision.choice))
            patches->items[kept++] = *p;
    patches->count = kept;
    ct_ruleset_clear(&trial);
}

/* Whether the campaign could have tried whatever the models propose now. */
static bool had_these_options(const ct_candidates *candidates, colltune_target target,
                              const ct_campaign_record *campaign)
{
    const ct_application *application = &candidates->site->application;
    bool has_workload = ct_application_has(application, candidates->collective);
    return campaign->collective == candidates->collective &&
           (target == COLLTUNE_TARGET_SELECTOR ||
            !(candidates->assumptions & ~(unsigned)campaign->assumptions)) &&
           (!has_workload || campaign->workload == application->digest);
}

bool ct_is_calibrated(const ct_candidates *candidates, colltune_target target)
{
    const ct_records *records = &candidates->site->records;
    for (size_t i = 0; i < records->campaigns.count; i++)
        if (records->campaigns.items[i].searched &&
            had_these_options(candidates, target, &records->campaigns.items[i]))
            return true;
    return false;
}

/* Cuts off what a campaign could reach, since only proof may ship there. Returns whether anything
 * is left. */
static bool cut_to_untried(const ct_candidates *candidates, colltune_target target,
                           ct_region *region)
{
    const ct_records *records = &candidates->site->records;
    for (size_t i = 0; i < records->campaigns.count; i++) {
        const ct_campaign_record *campaign = &records->campaigns.items[i];
        if (had_these_options(candidates, target, campaign))
            region->from_ranks =
                (int)fmax(region->from_ranks, ct_ranks_in_reach(region, campaign->allocation) + 1);
    }
    return region->from_ranks <= region->to_ranks;
}

/* Whether the models now expect clearly more of another choice at a call that proved the patch. */
static bool is_outdone(const ct_candidates *candidates, const ct_patch *proved,
                       const ct_ruleset *untried)
{
    const ct_proofs *proofs = &candidates->site->proofs;
    for (size_t i = ct_proofs_from(proofs, &(colltune_call){.collective = candidates->collective});
         untried->block_count > 0 && i < proofs->comparisons.count; i++) {
        const ct_comparison *c = &proofs->comparisons.items[i];
        if (c->call.collective != candidates->collective)
            break;
        if (!ct_region_has_call(&proved->region, untried->times_ranks, &c->call) ||
            ct_choice_compare(&c->choice, &proved->decision.choice) != 0)
            continue;
        const ct_candidate *rival =
            ct_candidates_find(candidates, &ct_ruleset_lookup(untried, &c->call)->choice);
        const ct_candidate *own = ct_candidates_find(candidates, &c->choice);
        if (rival != candidates->list.items &&
            ct_candidates_predict(candidates, rival, &c->call).mean + CT_CLEAR_GAIN <
                ct_candidates_predict(candidates, own, &c->call).mean)
            return true;
    }
    return false;
}

/* If a default that is made of smaller collectives got slower, the rules for those go. */
static void protect_nested_defaults(const ct_site *site, ct_patches *patches)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_file_check *check =
            ct_file_check_of(&site->records, each, &ct_default_decision.choice);
        if (!check || check->passed)
            continue;
        const int parts[] = {check->call.layout.nodes, check->call.layout.ppn};
        for (size_t i = 0; i < CT_LENGTH(parts); i++)
            CT_APPEND(*patches, (ct_patch){{1, CT_MAX_RANKS, parts[i], parts[i], 0, UINT64_MAX},
                                           ct_default_decision});
    }
}

static ct_ruleset shipped_cover(const ct_candidates *candidates)
{
    ct_cover cover = ct_cover_of(candidates);
    ct_ruleset rules = ct_cover_rules(&cover, CT_COVER_PROVED);
    if (rules.block_count == 0 && !ct_is_calibrated(candidates, COLLTUNE_TARGET_LIBRARY))
        rules = ct_cover_rules(&cover, CT_COVER_PREDICTED);
    ct_cover_free(&cover);
    return rules;
}

ct_ruleset ct_shipped_rules(const ct_candidates *candidates, colltune_target target,
                            const ct_ruleset *proposed, bool extrapolating)
{
    if (candidates->sizings[target].covers_all_calls)
        return shipped_cover(candidates);
    int radix = 0;
    ct_patches proved = proved_patches(candidates, target, true, &radix);
    if (target == COLLTUNE_TARGET_LIBRARY) {
        drop_uncheckable(candidates, &proved);
        ct_spare_more_nodes(candidates, &proved);
    }
    ct_patches patches = extrapolating || !ct_is_calibrated(candidates, target)
                             ? ct_patches_of(proposed)
                             : (ct_patches){0};
    size_t kept = 0;
    for (ct_patch *p = patches.items; p < patches.items + patches.count; p++) {
        const ct_candidate *candidate = ct_candidates_find(candidates, &p->decision.choice);
        if (cut_to_untried(candidates, target, &p->region) &&
            !fails_in_files(candidates, candidate) && fits_radix(candidates, candidate, &radix))
            patches.items[kept++] = *p;
    }
    patches.count = kept;
    ct_ruleset untried =
        proved.count ? ct_ruleset_of(&patches, proposed->times_ranks) : (ct_ruleset){0};
    for (size_t i = 0; i < proved.count; i++)
        if (!is_outdone(candidates, &proved.items[i], &untried))
            CT_APPEND(patches, proved.items[i]);
    if (candidates->sizings[target].nests)
        protect_nested_defaults(candidates->site, &patches);
    ct_ruleset_clear(&untried);
    free(proved.items);
    return assemble(candidates, target, patches);
}
