/* Building and changing a ruleset. */
#ifndef CT_RULESET_H
#define CT_RULESET_H

#include "src/table/table.h"

/* Both ends of each range are included. */
typedef struct {
    int from_ppn; /* of the blocks that it lies in */
    int from_ranks, to_ranks;
    uint64_t from_key, to_key;
} ct_region;

/* Adds a block after the others, with the default as its only rule. */
ct_block *ct_ruleset_add_block(ct_ruleset *ruleset, int from_ppn, int from_ranks);

/* Adds a rule after the others, or in place of the last if that starts at the same size. */
void ct_block_add_rule(ct_block *block, uint64_t from_bytes, const colltune_decision *decision);

/* What one rule covers. */
ct_region ct_rule_region(const ct_ruleset *ruleset, size_t block, size_t rule);

/* Gives the region, which lies within the ruleset's blocks, another decision. */
void ct_ruleset_paint(ct_ruleset *ruleset, const ct_region *region,
                      const colltune_decision *decision);

/* Makes a second block with the same rules from `ranks` up, if that count lies inside the block. */
void ct_ruleset_split(ct_ruleset *ruleset, size_t block, int ranks);

/* Marks as verified each rule that lies within a verified one of the same choice in `earlier`. */
void ct_ruleset_inherit_proof(ct_ruleset *ruleset, const ct_ruleset *earlier);

/* Joins equal neighbours, and drops the blocks if they say nothing but "default". */
void ct_ruleset_tidy(ct_ruleset *ruleset);

/* The rules that leave the default; with `unverified_only`, those among them that lack proof. */
size_t ct_ruleset_count_rules(const ct_ruleset *ruleset, bool unverified_only);

/* Whether any rule names a radix other than `usual`. */
bool ct_ruleset_sets_radix(const ct_ruleset *ruleset, int usual);

#endif
