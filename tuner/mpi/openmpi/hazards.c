#include "tuner/mpi/hazards.h"
#include "tuner/mpi/openmpi/adapter.h"
#include "tuner/mpi/openmpi/steps.h"

#include <limits.h>
#include <string.h>

static const ct_interval UNREACHED = {INT64_MAX, -1};

typedef struct {
    ct_reading *reading;
    colltune_collective collective;
    unsigned assumptions;
} judge;

static void widen(ct_interval *reach, int64_t value)
{
    reach->from = value < reach->from ? value : reach->from;
    reach->to = value > reach->to ? value : reach->to;
}

typedef CT_LIST(int64_t) points;

/* What a lookup finds changes only at the ends of the ranges, so trying those tries everything. */
static void add_ends(points *list, ct_interval range, ct_interval possible)
{
    int64_t ends[] = {range.from, range.to, range.from - (range.from > INT64_MIN),
                      range.to + (range.to < INT64_MAX)};
    for (size_t i = 0; i < CT_LENGTH(ends); i++)
        if (possible.from <= ends[i] && ends[i] <= possible.to)
            CT_APPEND(*list, ends[i]);
}

static int by_value(const void *a, const void *b)
{
    return CT_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void note_hazard(const judge *j, int line, unsigned needs, char *message)
{
    ct_reading_note(j->reading, CT_HAZARD, line, message)->needs = needs;
}

/* Each lacking assumption makes one finding, which names all the calls that it rules out. Open
 * MPI's own choices crash on negative extents too, so those alone make no file unfit. */
static void judge_trials(const judge *j, int line, const ct_algorithm *algorithm, unsigned failed)
{
    unsigned lacking = ct_assumptions_lacking(j->collective, failed, j->assumptions);
    for (unsigned needs = 1; needs <= lacking; needs <<= 1) {
        if (!(lacking & needs))
            continue;
        char *calls = NULL;
        FILE *out = ct_text_stream(&calls);
        unsigned named = 0;
        for (ct_trial trial = CT_TRIAL_HUGE; trial-- > 0;) {
            if (ct_assumptions_lacking(j->collective, failed & 1U << trial,
                                       j->assumptions | (lacking & ~needs)) &
                needs) {
                fprintf(out, "%s%s", named ? ", or " : "", ct_trials[trial].calls);
                named |= 1U << trial;
            }
        }
        fclose(out);
        char *message = ct_format(
            "%s %s%s gives wrong results or crashes for %s%s", ct_collectives[j->collective].name,
            algorithm->name, algorithm->hazards & named ? "" : " with segments", calls,
            j->collective == COLLTUNE_REDUCE ? ", also in reduce_scatter, which may call it" : "");
        ct_reading_note(j->reading, named == CT_FAILS_NEGATIVE_EXTENT ? CT_WARNING : CT_HAZARD,
                        line, message)
            ->needs = needs & CT_ALL_ASSUMPTIONS;
        free(calls);
    }
}

static bool meets_huge_calls(const judge *j, ct_interval keys, ct_interval ranks)
{
    ct_sizing sizing = ct_openmpi_adapter.sizing(j->collective, CT_ALL_ASSUMPTIONS);
    return sizing.one_rule ||
           (uint64_t)keys.to >= ct_least_huge_key(j->collective, sizing.times_ranks, ranks.to);
}

/* `keys` and `ranks` span the calls that reach the rule. */
static void judge_rule(const judge *j, const ct_read_rule *rule, ct_interval keys,
                       ct_interval ranks)
{
    const char *collective = ct_collectives[j->collective].name;
    const ct_algorithm *algorithm =
        ct_release_algorithm(j->reading->release, j->collective, rule->id);
    if (!algorithm) {
        note_hazard(j, rule->line, 0,
                    ct_format("%s has no %s algorithm %d, so the call aborts",
                              j->reading->release->name, collective, rule->id));
        return;
    }
    if (algorithm->needs == ct_needs_two_ranks && ranks.to > 2)
        note_hazard(j, rule->line, 0,
                    ct_format("%s %s aborts on more than 2 ranks, and its block also serves %ld",
                              collective, algorithm->name, ranks.from > 2 ? (long)ranks.from : 3));
    if (algorithm->since_major == 6 && (algorithm->parameters & CT_USES_FANOUT) && rule->fanout < 2)
        note_hazard(j, rule->line, 0,
                    ct_format("%s %s hangs or crashes with a fan-out below 2", collective,
                              algorithm->name));
    /* A segment that holds the whole message cuts nothing. */
    bool cuts = rule->segment_bytes != 0 && rule->segment_bytes < keys.to;
    unsigned failed = algorithm->hazards | (cuts ? algorithm->segment_hazards : 0);
    judge_trials(j, rule->line, algorithm, failed);
    if (failed & CT_FAILS_HUGE && meets_huge_calls(j, keys, ranks))
        note_hazard(j, rule->line, 0,
                    ct_format("%s %s overflows on calls with %s, and its rule serves those too",
                              collective, algorithm->name, ct_trials[CT_TRIAL_HUGE].calls));
}

/* Whether ranks that took one rule each would still understand each other. NULL is no rule. */
static bool can_mix(const judge *j, const ct_read_rule *a, const ct_read_rule *b)
{
    enum { LINEAR_SCATTER = 1, NONBLOCKING_SCATTER = 3 };
    const ct_read_rule none = {0};
    a = a ? a : &none;
    b = b ? b : &none;
    if (a->id != b->id)
        return j->collective == COLLTUNE_SCATTER &&
               ((a->id == LINEAR_SCATTER && b->id == NONBLOCKING_SCATTER) ||
                (b->id == LINEAR_SCATTER && a->id == NONBLOCKING_SCATTER));
    const ct_algorithm *algorithm = ct_release_algorithm(j->reading->release, j->collective, a->id);
    unsigned parameters = algorithm ? algorithm->parameters : 0;
    return (!(parameters & CT_USES_SEGMENT) || a->segment_bytes == b->segment_bytes) &&
           (!(parameters & CT_USES_FANOUT) || a->fanout == b->fanout);
}

static void judge_thresholds(const judge *j, const ct_read_block *block, const points *keys)
{
    unsigned needs = ct_threshold_needs(&ct_openmpi_adapter, j->collective) & CT_ALL_ASSUMPTIONS &
                     ~j->assumptions;
    const ct_read_rule *before = ct_read_block_rule(block, 0);
    for (size_t i = 0; needs && i < keys->count; i++) {
        const ct_read_rule *rule = ct_read_block_rule(block, keys->items[i]);
        if (!can_mix(j, before, rule))
            note_hazard(
                j, rule ? rule->line : before->line, needs,
                ct_format("%s changes its algorithm at %ld bytes, and the ranks of one call "
                          "can land on both sides, which mixes up data or hangs",
                          ct_collectives[j->collective].name, (long)keys->items[i]));
        before = rule;
    }
}

static void judge_block(const judge *j, const ct_read_block *block, ct_interval ranks)
{
    bool sizeless = j->collective == COLLTUNE_BARRIER || j->collective == COLLTUNE_ALLTOALLV;
    ct_interval possible = {0, sizeless ? 0 : INT64_MAX};
    points keys = {0};
    CT_APPEND(keys, 0);
    ct_interval *reach = ct_allocate(block->rules.count, sizeof *reach);
    for (size_t i = 0; i < block->rules.count; i++) {
        add_ends(&keys, block->rules.items[i].keys, possible);
        reach[i] = UNREACHED;
    }
    CT_SORT_UNIQUE(keys, by_value);
    for (size_t i = 0; i < keys.count; i++) {
        const ct_read_rule *rule = ct_read_block_rule(block, keys.items[i]);
        if (rule)
            widen(&reach[rule - block->rules.items], keys.items[i]);
    }
    for (size_t i = 0; i < block->rules.count; i++) {
        const ct_read_rule *rule = &block->rules.items[i];
        if (reach[i].to < 0)
            ct_reading_note(j->reading, CT_WARNING, rule->line,
                            ct_format("no call reaches this rule: %s",
                                      sizeless ? "the size of this collective always counts as 0"
                                               : "others hide it, or its range is empty"));
        else if (rule->id != 0)
            judge_rule(j, rule, reach[i], ranks);
    }
    if ((j->collective == COLLTUNE_SCAN || j->collective == COLLTUNE_EXSCAN) &&
        block->rules.count > 1)
        ct_reading_note(
            j->reading, CT_WARNING, block->rules.items[1].line,
            ct_format("%s is looked up by one element's size x ranks; the count plays no part",
                      ct_collectives[j->collective].name));
    judge_thresholds(j, block, &keys);
    free(reach);
    free(keys.items);
}

static bool same_rules(const ct_read_block *a, const ct_read_block *b)
{
    bool same = a->rules.count == b->rules.count;
    for (size_t i = 0; same && i < a->rules.count; i++) {
        const ct_read_rule *left = &a->rules.items[i];
        const ct_read_rule *right = &b->rules.items[i];
        same = left->keys.from == right->keys.from && left->id == right->id &&
               left->fanout == right->fanout && left->segment_bytes == right->segment_bytes;
    }
    return same;
}

/* A boundary that is written twice, to mean the same to every release, leaves a block unused. */
static bool is_doubled(const ct_read_section *section, size_t index)
{
    const ct_read_block *block = &section->blocks.items[index];
    return (index > 0 && same_rules(block, block - 1)) ||
           (index + 1 < section->blocks.count && same_rules(block, block + 1));
}

/* In a classic file, Open MPI 6 starts each block at the rank count of the one before. */
static void note_shifted_blocks(const judge *j, const ct_read_section *section)
{
    if (!j->reading->release->reads_json || strcmp(j->reading->format, "json") == 0)
        return;
    const ct_read_block *blocks = section->blocks.items;
    for (size_t i = 1; i < section->blocks.count; i++) {
        if (blocks[i].ranks.from <= blocks[i].ranks.to && blocks[i].ranks.to >= 2 &&
            !is_doubled(section, i) &&
            section->blocks.items[i - 1].ranks.from <= blocks[i - 1].ranks.to) {
            ct_reading_note(j->reading, CT_WARNING, blocks[i].line,
                            ct_format("Open MPI 6 starts this block at %ld ranks, the count of the "
                                      "block before it",
                                      (long)blocks[i].ranks.from));
            return;
        }
    }
}

static void judge_section(const judge *j, const ct_read_section *section)
{
    const ct_interval possible = {2, INT_MAX};
    points ranks = {0};
    add_ends(&ranks, possible, possible);
    ct_interval *reach = ct_allocate(section->blocks.count, sizeof *reach);
    for (size_t i = 0; i < section->blocks.count; i++) {
        add_ends(&ranks, section->blocks.items[i].ranks, possible);
        reach[i] = UNREACHED;
    }
    for (size_t i = 0; i < ranks.count * CT_SPREAD_COUNT; i++) {
        int64_t count = ranks.items[i / CT_SPREAD_COUNT];
        const ct_read_block *block = ct_section_block(section, count, i % CT_SPREAD_COUNT);
        if (block)
            widen(&reach[block - section->blocks.items], count);
    }
    for (size_t i = 0; i < section->blocks.count; i++) {
        const ct_read_block *block = &section->blocks.items[i];
        bool for_one_rank = block->ranks.from <= 1 && block->ranks.to <= 1 && i == 0;
        if (reach[i].to >= 0)
            judge_block(j, block, reach[i]);
        else if (!for_one_rank && !is_doubled(section, i))
            ct_reading_note(
                j->reading, CT_WARNING, block->line,
                ct_format("no call reaches this block: others hide it, or its range is empty"));
    }
    note_shifted_blocks(j, section);
    free(reach);
    free(ranks.items);
}

void ct_find_hazards(ct_reading *reading, unsigned assumptions)
{
    for (int id = 0; id < CT_OPENMPI_ID_COUNT; id++) {
        const ct_read_section *section = &reading->sections[id];
        judge j = {reading, .assumptions = assumptions};
        if (ct_openmpi_collective_of(id, &j.collective))
            judge_section(&j, section);
        else if (section->line)
            ct_reading_note(reading, CT_WARNING, section->line,
                            ct_format("rules for %s have no effect", ct_openmpi_id_names[id]));
    }
}
