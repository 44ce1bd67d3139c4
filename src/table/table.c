/* Queries on a decision table. */
#include "src/table/table.h"

#include <math.h>
#include <stdlib.h>

const char *const ct_basis_names[] = {"measured", "interpolated", "extrapolated"};
const char *const ct_target_names[] = {"library", "selector"};
const colltune_decision ct_default_decision = {.choice = {.algorithm = CT_DEFAULT},
                                               .basis = COLLTUNE_EXTRAPOLATED};

static uint64_t position(int ppn, int ranks)
{
    return (uint64_t)ppn << 32 | (uint32_t)ranks;
}

/* The searches halve by arithmetic, because a branch here would mispredict. */
static const ct_block *last_block_up_to(const ct_ruleset *ruleset, uint64_t limit)
{
    const ct_block *block = ruleset->blocks;
    for (size_t left = ruleset->block_count; left > 1; left -= left / 2) {
        const ct_block *middle = block + left / 2;
        block = position(middle->from_ppn, middle->from_ranks) <= limit ? middle : block;
    }
    return block;
}

const ct_block *ct_ruleset_block(const ct_ruleset *ruleset, colltune_layout layout)
{
    int band = ruleset->blocks[ruleset->block_count - 1].from_ppn;
    if (band > layout.ppn)
        band = last_block_up_to(ruleset, position(layout.ppn, INT32_MAX))->from_ppn;
    return last_block_up_to(ruleset, position(band, ct_layout_ranks(layout)));
}

const ct_rule *ct_block_rule(const ct_block *block, uint64_t key)
{
    const ct_rule *rule = block->rules;
    for (size_t left = block->rule_count; left > 1; left -= left / 2) {
        const ct_rule *middle = rule + left / 2;
        rule = middle->from_bytes <= key ? middle : rule;
    }
    return rule;
}

uint64_t ct_ruleset_key(const ct_ruleset *ruleset, const colltune_call *call)
{
    uint64_t factor = 1 + ruleset->times_ranks * (uint64_t)(ct_layout_ranks(call->layout) - 1);
    uint64_t key = 0;
    return __builtin_mul_overflow(call->bytes, factor, &key) ? UINT64_MAX : key;
}

const colltune_decision *ct_ruleset_lookup(const ct_ruleset *ruleset, const colltune_call *call)
{
    if (ruleset->block_count == 0)
        return &ct_default_decision;
    const ct_block *block = ct_ruleset_block(ruleset, call->layout);
    return &ct_block_rule(block, ct_ruleset_key(ruleset, call))->decision;
}

/* A search's length varies, and so mispredicts. Usual layouts and all sizes are looked up directly.
 */
enum {
    INDEXED_PPN = 257,
    INDEXED_RANKS = 1025,
    KEY_LENGTHS = 64,
    MOST_BANDS = 32,
    MOST_BLOCKS = 1024
};

struct ct_index {
    uint8_t band_of[INDEXED_PPN];
    uint16_t (*block_of)[INDEXED_RANKS]; /* for each band */
    uint16_t rule_of[][KEY_LENGTHS];     /* for each block, the rule at each power of two */
};

static ct_index *index_of(const ct_ruleset *ruleset)
{
    int bands[MOST_BANDS];
    int band_count = 0;
    for (size_t b = 0; b < ruleset->block_count; b++) {
        const ct_block *block = &ruleset->blocks[b];
        if (b == MOST_BLOCKS || band_count == MOST_BANDS || block->rule_count > UINT16_MAX)
            return NULL;
        if (b == 0 || block->from_ppn != block[-1].from_ppn)
            bands[band_count++] = block->from_ppn;
    }
    ct_index *index = calloc(1, sizeof *index + ruleset->block_count * sizeof *index->rule_of +
                                    (size_t)band_count * sizeof *index->block_of);
    if (!index)
        return NULL;
    index->block_of = (void *)(index->rule_of + ruleset->block_count);
    for (int band = 0; band < band_count; band++) {
        for (int ppn = bands[band]; ppn < INDEXED_PPN; ppn++)
            index->band_of[ppn] = (uint8_t)band;
        for (int ranks = 1; ranks < INDEXED_RANKS; ranks++)
            index->block_of[band][ranks] =
                (uint16_t)(last_block_up_to(ruleset, position(bands[band], ranks)) -
                           ruleset->blocks);
    }
    for (size_t b = 0; b < ruleset->block_count; b++)
        for (int bit = 1; bit < KEY_LENGTHS; bit++)
            index->rule_of[b][bit] =
                (uint16_t)(ct_block_rule(&ruleset->blocks[b], UINT64_C(1) << bit) -
                           ruleset->blocks[b].rules);
    return index;
}

void ct_table_index(colltune_table *table)
{
    for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
            if (table->rulesets[target][each].block_count > 0)
                table->indexes[target][each] = index_of(&table->rulesets[target][each]);
}

static bool makes_sense(colltune_target target, const colltune_call *call)
{
    return (unsigned)target < COLLTUNE_TARGET_COUNT &&
           (unsigned)call->collective < COLLTUNE_COLLECTIVE_COUNT && call->layout.nodes > 0 &&
           call->layout.ppn > 0 && (int64_t)call->layout.nodes * call->layout.ppn <= CT_MAX_RANKS;
}

const colltune_decision *colltune_table_lookup(const colltune_table *table, colltune_target target,
                                               const colltune_call *call)
{
    if (!makes_sense(target, call))
        return &ct_default_decision;
    const ct_ruleset *ruleset = &table->rulesets[target][call->collective];
    const ct_index *index = table->indexes[target][call->collective];
    int ranks = ct_layout_ranks(call->layout);
    if (!index || call->layout.ppn >= INDEXED_PPN || ranks >= INDEXED_RANKS)
        return ct_ruleset_lookup(ruleset, call);
    size_t b = index->block_of[index->band_of[call->layout.ppn]][ranks];
    const ct_block *block = &ruleset->blocks[b];
    uint64_t key = ct_ruleset_key(ruleset, call);
    size_t r = index->rule_of[b][63 - __builtin_clzll(key | 1)];
    for (;;) {
        size_t next = r + (r + 1 < block->rule_count);
        if ((next == r) | (block->rules[next].from_bytes > key))
            return &block->rules[r].decision;
        r = next;
    }
}

/* A curve says little about a layout that is more than half as large again. */
static const ct_curve *nearest_curve(const ct_ruleset *ruleset, colltune_layout layout)
{
    const ct_curve *nearest = NULL;
    double least = log(1.5);
    for (size_t i = 0; i < ruleset->curve_count; i++) {
        colltune_layout other = ruleset->curves[i].layout;
        double distance = fabs(log((double)other.nodes / layout.nodes)) +
                          fabs(log((double)other.ppn / layout.ppn));
        if (distance < least) {
            least = distance;
            nearest = &ruleset->curves[i];
        }
    }
    return nearest;
}

double colltune_table_predict_us(const colltune_table *table, colltune_target target,
                                 const colltune_call *call)
{
    if (!makes_sense(target, call))
        return 0;
    const ct_curve *curve = nearest_curve(&table->rulesets[target][call->collective], call->layout);
    if (!curve)
        return 0;
    if (call->bytes <= curve->points[0].bytes || ct_is_barrier(call->collective))
        return curve->points[0].time_us;
    for (size_t i = 1; i < curve->point_count; i++) {
        ct_curve_point low = curve->points[i - 1];
        ct_curve_point high = curve->points[i];
        if (call->bytes <= high.bytes) {
            double share = (double)(call->bytes - low.bytes) / (double)(high.bytes - low.bytes);
            return low.time_us + share * (high.time_us - low.time_us);
        }
    }
    return 0;
}

const char *colltune_table_mpi(const colltune_table *table)
{
    return table->mpi;
}

void ct_ruleset_clear(ct_ruleset *ruleset)
{
    for (size_t i = 0; i < ruleset->block_count; i++)
        free(ruleset->blocks[i].rules);
    for (size_t i = 0; i < ruleset->curve_count; i++)
        free(ruleset->curves[i].points);
    free(ruleset->blocks);
    free(ruleset->curves);
    *ruleset = (ct_ruleset){0};
}

void colltune_table_free(colltune_table *table)
{
    if (!table)
        return;
    for (int target = 0; target < COLLTUNE_TARGET_COUNT; target++) {
        for (int collective = 0; collective < COLLTUNE_COLLECTIVE_COUNT; collective++) {
            ct_ruleset_clear(&table->rulesets[target][collective]);
            free(table->indexes[target][collective]);
        }
    }
    free(table);
}
