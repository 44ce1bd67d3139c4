#include "src/table/ruleset.h"

#include "src/core/memory.h"

void ct_block_add_rule(ct_block *block, uint64_t from_bytes, const colltune_decision *decision)
{
    ct_rule rule = {from_bytes, *decision};
    if (block->rule_count > 0 && block->rules[block->rule_count - 1].from_bytes == from_bytes)
        block->rules[block->rule_count - 1] = rule;
    else
        CT_APPEND_TO(block->rules, block->rule_count, rule);
}

ct_block *ct_ruleset_add_block(ct_ruleset *ruleset, int from_ppn, int from_ranks)
{
    ct_block block = {.from_ppn = from_ppn, .from_ranks = from_ranks};
    ct_block_add_rule(&block, 0, &ct_default_decision);
    CT_APPEND_TO(ruleset->blocks, ruleset->block_count, block);
    return &ruleset->blocks[ruleset->block_count - 1];
}

ct_region ct_rule_region(const ct_ruleset *ruleset, size_t block, size_t rule)
{
    const ct_block *own = &ruleset->blocks[block];
    bool last_block = block + 1 == ruleset->block_count || own[1].from_ppn != own->from_ppn;
    bool last_rule = rule + 1 == own->rule_count;
    return (ct_region){
        own->from_ppn, own->from_ranks, last_block ? CT_MAX_RANKS : own[1].from_ranks - 1,
        own->rules[rule].from_bytes, last_rule ? UINT64_MAX : own->rules[rule + 1].from_bytes - 1};
}

static void copy_rules(ct_block *to, const ct_block *from, uint64_t from_key, uint64_t to_key)
{
    const ct_rule *first = ct_block_rule(from, from_key);
    ct_block_add_rule(to, from_key, &first->decision);
    for (size_t i = (size_t)(first - from->rules) + 1; i < from->rule_count; i++)
        if (from->rules[i].from_bytes <= to_key)
            ct_block_add_rule(to, from->rules[i].from_bytes, &from->rules[i].decision);
}

static void replace_blocks(ct_ruleset *ruleset, const ct_ruleset *with)
{
    ct_ruleset old = {.block_count = ruleset->block_count, .blocks = ruleset->blocks};
    ruleset->block_count = with->block_count;
    ruleset->blocks = with->blocks;
    ct_ruleset_clear(&old);
}

void ct_ruleset_paint(ct_ruleset *ruleset, const ct_region *region,
                      const colltune_decision *decision)
{
    ct_ruleset painted = {0};
    for (size_t i = 0; i < ruleset->block_count; i++) {
        const ct_block *block = &ruleset->blocks[i];
        int last = ct_rule_region(ruleset, i, 0).to_ranks;
        bool in_band = block->from_ppn == region->from_ppn;
        for (int ranks = block->from_ranks; ranks <= last;) {
            bool before = in_band && ranks < region->from_ranks;
            bool inside = in_band && !before && ranks <= region->to_ranks;
            ct_block *part = ct_ruleset_add_block(&painted, block->from_ppn, ranks);
            if (!inside || region->from_key > 0)
                copy_rules(part, block, 0, inside ? region->from_key - 1 : UINT64_MAX);
            if (inside)
                ct_block_add_rule(part, region->from_key, decision);
            if (inside && region->to_key < UINT64_MAX)
                copy_rules(part, block, region->to_key + 1, UINT64_MAX);
            ranks = before ? region->from_ranks : inside ? region->to_ranks + 1 : last + 1;
        }
    }
    replace_blocks(ruleset, &painted);
}

void ct_ruleset_split(ct_ruleset *ruleset, size_t block, int ranks)
{
    ct_region region = ct_rule_region(ruleset, block, 0);
    if (ranks <= region.from_ranks || ranks > region.to_ranks)
        return;
    ct_ruleset split = {0};
    for (size_t i = 0; i < ruleset->block_count; i++) {
        const ct_block *old = &ruleset->blocks[i];
        copy_rules(ct_ruleset_add_block(&split, old->from_ppn, old->from_ranks), old, 0,
                   UINT64_MAX);
        if (i == block)
            copy_rules(ct_ruleset_add_block(&split, old->from_ppn, ranks), old, 0, UINT64_MAX);
    }
    replace_blocks(ruleset, &split);
}

/* The first ppn of the band after the block's. */
static int next_band(const ct_ruleset *ruleset, size_t block)
{
    for (size_t b = block; b < ruleset->block_count; b++)
        if (ruleset->blocks[b].from_ppn != ruleset->blocks[block].from_ppn)
            return ruleset->blocks[b].from_ppn;
    return CT_MAX_RANKS;
}

static bool is_proved(const ct_ruleset *earlier, const ct_region *region, int end_ppn,
                      const colltune_choice *choice)
{
    for (size_t b = 0; b < earlier->block_count; b++) {
        const ct_block *block = &earlier->blocks[b];
        const ct_rule *rule = ct_block_rule(block, region->from_key);
        ct_region proved = ct_rule_region(earlier, b, (size_t)(rule - block->rules));
        if (proved.from_ppn <= region->from_ppn && next_band(earlier, b) >= end_ppn &&
            proved.from_ranks <= region->from_ranks && proved.to_ranks >= region->to_ranks &&
            proved.to_key >= region->to_key)
            return rule->decision.verified && !ct_choice_compare(&rule->decision.choice, choice);
    }
    return false;
}

void ct_ruleset_inherit_proof(ct_ruleset *ruleset, const ct_ruleset *earlier)
{
    for (size_t b = 0; b < ruleset->block_count; b++) {
        for (size_t r = 0; r < ruleset->blocks[b].rule_count; r++) {
            colltune_decision *decision = &ruleset->blocks[b].rules[r].decision;
            ct_region region = ct_rule_region(ruleset, b, r);
            decision->verified =
                !ct_choice_is_default(&decision->choice) &&
                is_proved(earlier, &region, next_band(ruleset, b), &decision->choice);
        }
    }
}

/* A measured rule and an interpolated one join as measured; an extrapolated one stays apart. */
static bool can_join(const colltune_decision *a, const colltune_decision *b)
{
    if (ct_choice_compare(&a->choice, &b->choice) != 0)
        return false;
    return ct_choice_is_default(&a->choice) ||
           (a->verified == b->verified &&
            (a->basis == COLLTUNE_EXTRAPOLATED) == (b->basis == COLLTUNE_EXTRAPOLATED));
}

static void join(colltune_decision *into, const colltune_decision *other)
{
    into->basis = other->basis < into->basis ? other->basis : into->basis;
}

static bool can_join_blocks(const ct_block *a, const ct_block *b)
{
    bool same = a->from_ppn == b->from_ppn && a->rule_count == b->rule_count;
    for (size_t i = 0; same && i < a->rule_count; i++)
        same = a->rules[i].from_bytes == b->rules[i].from_bytes &&
               can_join(&a->rules[i].decision, &b->rules[i].decision);
    return same;
}

static void tidy_block(ct_block *block)
{
    size_t kept = 1;
    for (size_t i = 1; i < block->rule_count; i++) {
        if (can_join(&block->rules[kept - 1].decision, &block->rules[i].decision))
            join(&block->rules[kept - 1].decision, &block->rules[i].decision);
        else
            block->rules[kept++] = block->rules[i];
    }
    block->rule_count = kept;
}

void ct_ruleset_tidy(ct_ruleset *ruleset)
{
    size_t kept = 0;
    for (size_t i = 0; i < ruleset->block_count; i++) {
        ct_block block = ruleset->blocks[i];
        tidy_block(&block);
        if (kept == 0 || !can_join_blocks(&ruleset->blocks[kept - 1], &block)) {
            ruleset->blocks[kept++] = block;
            continue;
        }
        for (size_t k = 0; k < block.rule_count; k++)
            join(&ruleset->blocks[kept - 1].rules[k].decision, &block.rules[k].decision);
        free(block.rules);
    }
    ruleset->block_count = kept;
    if (ct_ruleset_count_rules(ruleset, false) == 0)
        replace_blocks(ruleset, &(ct_ruleset){0});
}

size_t ct_ruleset_count_rules(const ct_ruleset *ruleset, bool unverified_only)
{
    size_t count = 0;
    for (size_t i = 0; i < ruleset->block_count; i++) {
        for (size_t k = 0; k < ruleset->blocks[i].rule_count; k++) {
            const colltune_decision *decision = &ruleset->blocks[i].rules[k].decision;
            count += !ct_choice_is_default(&decision->choice) &&
                     !(unverified_only && decision->verified);
        }
    }
    return count;
}

bool ct_ruleset_sets_radix(const ct_ruleset *ruleset, int usual)
{
    for (size_t i = 0; i < ruleset->block_count; i++) {
        for (size_t k = 0; k < ruleset->blocks[i].rule_count; k++) {
            int radix = ruleset->blocks[i].rules[k].decision.choice.radix;
            if (radix != 0 && radix != usual)
                return true;
        }
    }
    return false;
}
