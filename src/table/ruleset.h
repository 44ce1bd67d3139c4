/* Building and changing a ruleset. */
#ifndef CT_RULESET_H
#define CT_RULESET_H

#include "src/core/memory.h"
#include "src/table/table.h"

typedef struct {
    ct_region region;
    colltune_decision decision;
} ct_patch;

typedef CT_LIST(ct_patch) ct_patches;

/* Adds a block after the others, with the default as its only rule. */
ct_block *ct_ruleset_add_block(ct_ruleset *ruleset, int from_ppn, int from_ranks);

/* Adds a rule after the others, or in place of the last if that starts at the same size. */
void ct_block_add_rule(ct_block *block, uint64_t from_bytes, const colltune_decision *decision);

/* What one rule covers. */
ct_region ct_rule_region(const ct_ruleset *ruleset, size_t block, size_t rule);

bool ct_region_has_call(const ct_region *region, bool times_ranks, const colltune_call *call);

/* The rules that leave the default, in their order. The caller frees them. */
ct_patches ct_patches_of(const ct_ruleset *ruleset);

/* A tidy ruleset in which each call gets the last patch that covers it, or else the default. */
ct_ruleset ct_ruleset_of(const ct_patches *patches, bool times_ranks);

/* Joins equal neighbours, and drops the blocks if they say nothing but "default". */
void ct_ruleset_tidy(ct_ruleset *ruleset);

/* The rules that leave the default; with `unverified_only`, those among them that lack proof. */
size_t ct_ruleset_count_rules(const ct_ruleset *ruleset, bool unverified_only);

/* Whether any rule names a radix other than `usual`. */
bool ct_ruleset_sets_radix(const ct_ruleset *ruleset, int usual);

#endif
