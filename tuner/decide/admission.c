#include "tuner/decide/admission.h"

#include "src/table/ruleset.h"

#include <string.h>

/* One failure bars an algorithm everywhere, since no one knows where else it would strike. */
bool ct_is_barred(const ct_faults *faults, const ct_algorithm *algorithm)
{
    for (const ct_fault *fault = faults->items; fault < faults->items + faults->count; fault++)
        if (fault->kind != CT_ABSENT && fault->call.collective == algorithm->collective &&
            strcmp(fault->choice.algorithm, algorithm->name) == 0)
            return strcmp(algorithm->name, CT_DEFAULT) != 0;
    return false;
}

void ct_admit(const ct_candidates *candidates, unsigned assumptions, ct_candidate *candidate)
{
    const ct_adapter *adapter = candidates->site->adapter;
    const ct_algorithm *algorithm = candidate->algorithm;
    bool writable =
        !adapter->add_files || algorithm->id != 0 || ct_choice_is_default(&candidate->choice);
    candidate->faulty = ct_is_barred(&candidates->faults, algorithm);
    candidate->admitted = !candidate->faulty && writable &&
                          !ct_choice_lacks(adapter, algorithm, &candidate->choice, assumptions);
}

void ct_keep_from_huge_calls(const ct_catalog *catalog, colltune_collective collective,
                             ct_ruleset *ruleset)
{
    for (size_t b = 0; b < ruleset->block_count; b++) {
        ct_block *block = &ruleset->blocks[b];
        uint64_t huge_key = ct_least_huge_key(collective, ruleset->times_ranks,
                                              ct_rule_region(ruleset, b, 0).to_ranks);
        ct_block kept = {block->from_ppn, block->from_ranks, 0, NULL};
        for (size_t r = 0; r < block->rule_count; r++) {
            const ct_rule *rule = &block->rules[r];
            const colltune_choice *choice = &rule->decision.choice;
            const ct_algorithm *algorithm = ct_catalog_find(catalog, collective, choice->algorithm);
            ct_block_add_rule(&kept, rule->from_bytes, &rule->decision);
            if (ct_algorithm_hazards(algorithm, choice) & CT_FAILS_HUGE &&
                ct_rule_region(ruleset, b, r).to_key >= huge_key)
                ct_block_add_rule(&kept, rule->from_bytes > huge_key ? rule->from_bytes : huge_key,
                                  &ct_default_decision);
        }
        free(block->rules);
        *block = kept;
    }
    ct_ruleset_tidy(ruleset);
}
