#include "src/table/ruleset.h"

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

static int by_ppn(const void *a, const void *b)
{
    return CT_COMPARE(((const ct_block *)a)->from_ppn, ((const ct_block *)b)->from_ppn);
}

ct_region ct_rule_region(const ct_ruleset *ruleset, size_t block, size_t rule)
{
    const ct_block *own = &ruleset->blocks[block];
    size_t band_end = ct_lower_bound(&(ct_block){.from_ppn = own->from_ppn + 1}, ruleset->blocks,
                                     ruleset->block_count, sizeof *own, by_ppn);
    return (ct_region){
        own->from_ppn,
        band_end == ruleset->block_count ? CT_MAX_RANKS : ruleset->blocks[band_end].from_ppn - 1,
        own->from_ranks,
        block + 1 == band_end ? CT_MAX_RANKS : own[1].from_ranks - 1,
        own->rules[rule].from_bytes,
        rule + 1 == own->rule_count ? UINT64_MAX : own->rules[rule + 1].from_bytes - 1};
}

bool ct_region_has_call(const ct_region *region, bool times_ranks, const colltune_call *call)
{
    uint64_t key = ct_ruleset_key(&(ct_ruleset){.times_ranks = times_ranks}, call);
    return ct_region_has_layout(region, call->layout) && key >= region->from_key &&
           key <= region->to_key;
}

ct_patches ct_patches_of(const ct_ruleset *ruleset)
{
    ct_patches patches = {0};
    for (size_t b = 0; b < ruleset->block_count; b++) {
        for (size_t r = 0; r < ruleset->blocks[b].rule_count; r++) {
            const colltune_decision *decision = &ruleset->blocks[b].rules[r].decision;
            if (!ct_choice_is_default(&decision->choice))
                CT_APPEND(patches, (ct_patch){ct_rule_region(ruleset, b, r), *decision});
        }
    }
    return patches;
}

static void copy_rules(ct_block *to, const ct_block *from, uint64_t from_key, uint64_t to_key)
{
    const ct_rule *first = ct_block_rule(from, from_key);
    ct_block_add_rule(to, from_key, &first->decision);
    for (size_t i = (size_t)(first - from->rules) + 1; i < from->rule_count; i++)
        if (from->rules[i].from_bytes <= to_key)
            ct_block_add_rule(to, from->rules[i].from_bytes, &from->rules[i].decision);
}

static void paint(ct_block *block, const ct_patch *patch)
{
    ct_block painted = {block->from_ppn, block->from_ranks, 0, NULL};
    if (patch->region.from_key > 0)
        copy_rules(&painted, block, 0, patch->region.from_key - 1);
    ct_block_add_rule(&painted, patch->region.from_key, &patch->decision);
    if (patch->region.to_key < UINT64_MAX)
        copy_rules(&painted, block, patch->region.to_key + 1, UINT64_MAX);
    free(block->rules);
    *block = painted;
}

typedef CT_LIST(int) cuts;

static void cut_around(cuts *starts, int from, int to)
{
    CT_APPEND(*starts, from);
    if (to < CT_MAX_RANKS)
        CT_APPEND(*starts, to + 1);
}

static void add_band(ct_ruleset *ruleset, const ct_patches *patches, int ppn)
{
    cuts starts = {0};
    CT_APPEND(starts, 1);
    for (const ct_patch *p = patches->items; p < patches->items + patches->count; p++)
        if (p->region.from_ppn <= ppn && ppn <= p->region.to_ppn)
            cut_around(&starts, p->region.from_ranks, p->region.to_ranks);
    CT_SORT_UNIQUE(starts, ct_order_ints);
    size_t first = ruleset->block_count;
    for (size_t i = 0; i < starts.count; i++)
        ct_ruleset_add_block(ruleset, ppn, starts.items[i]);
    for (const ct_patch *p = patches->items; p < patches->items + patches->count; p++)
        if (p->region.from_ppn <= ppn && ppn <= p->region.to_ppn)
            for (size_t i = CT_LOWER_BOUND(starts, &p->region.from_ranks, ct_order_ints);
                 i < starts.count && starts.items[i] <= p->region.to_ranks; i++)
                paint(&ruleset->blocks[first + i], p);
    free(starts.items);
}

ct_ruleset ct_ruleset_of(const ct_patches *patches, bool times_ranks)
{
    ct_ruleset ruleset = {.times_ranks = times_ranks};
    cuts starts = {0};
    CT_APPEND(starts, 1);
    for (const ct_patch *p = patches->items; p < patches->items + patches->count; p++)
        cut_around(&starts, p->region.from_ppn, p->region.to_ppn);
    CT_SORT_UNIQUE(starts, ct_order_ints);
    for (size_t i = 0; i < starts.count; i++)
        add_band(&ruleset, patches, starts.items[i]);
    free(starts.items);
    ct_ruleset_tidy(&ruleset);
    return ruleset;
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
    if (ct_ruleset_count_rules(ruleset, false) > 0)
        return;
    ct_ruleset_clear(&(ct_ruleset){.block_count = kept, .blocks = ruleset->blocks});
    ruleset->block_count = 0;
    ruleset->blocks = NULL;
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
