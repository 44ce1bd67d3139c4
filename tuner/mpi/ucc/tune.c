/* UCC drops the whole value if two of its rules overlap, so the site's are cut around the table's.
 * Two ranges of sizes may share an end. That size goes to the higher score. */
#include "tuner/mpi/ucc/tune.h"

#include "probes/openmpi/ucc_names.h"
#include "src/table/ruleset.h"
#include "tuner/mpi/ucc/site_rule.h"

#include <inttypes.h>

enum { HOST_MEMORY = 1 };

static void write_range(FILE *out, ct_ucc_range range)
{
    fprintf(out, "%" PRIu64 "-", range.from);
    if (range.to == UINT64_MAX)
        fputs("inf", out);
    else
        fprintf(out, "%" PRIu64, range.to);
}

/* All of a rule but its action. */
static void write_calls(FILE *out, const char *collective, ct_ucc_range sizes, unsigned memories,
                        ct_ucc_range ranks)
{
    fprintf(out, "%s%s:", ftell(out) > 0 ? "#" : "", collective);
    write_range(out, sizes);
    for (int i = 0; ct_ucc_memories[i]; i++)
        if (memories >> i & 1)
            fprintf(out, "%c%s", i == __builtin_ctz(memories) ? ':' : ',', ct_ucc_memories[i]);
    fputs(":[", out);
    write_range(out, ranks);
    fputc(']', out);
}

static ct_ucc_range ranks_of(const ct_ruleset *ruleset, size_t block)
{
    ct_region region = ct_rule_region(ruleset, block, 0);
    return (ct_ucc_range){(uint64_t)region.from_ranks,
                          region.to_ranks == CT_MAX_RANKS ? UINT64_MAX : (uint64_t)region.to_ranks};
}

typedef struct {
    ct_ucc_range sizes;
    const colltune_choice *choice;
} span;

typedef CT_LIST(span) spans;

/* As they are written, in ascending order. An algorithm has the highest score, and so gets both
 * ends of its range. "Off" has the lowest and gets neither. The caller frees them. */
static spans spans_of(const ct_block *block)
{
    spans all = {0};
    const ct_rule *end = block->rules + block->rule_count;
    for (const ct_rule *rule = block->rules, *next = rule; rule < end; rule = next) {
        const colltune_choice *choice = &rule->decision.choice;
        while (next < end && ct_choice_compare(&next->decision.choice, choice) == 0)
            next++;
        bool is_off = strcmp(choice->algorithm, CT_UCC_OFF) == 0;
        ct_ucc_range sizes = {rule->from_bytes - (is_off && rule->from_bytes > 0),
                              next < end ? next->from_bytes - !is_off : UINT64_MAX};
        if (!ct_choice_is_default(choice) && sizes.from < sizes.to)
            CT_APPEND(all, (span){sizes, choice});
    }
    return all;
}

static void write_ruleset(FILE *out, const char *collective, const ct_ruleset *ruleset)
{
    for (size_t b = 0; b < ruleset->block_count; b++) {
        spans all = spans_of(&ruleset->blocks[b]);
        for (size_t i = 0; i < all.count; i++) {
            write_calls(out, collective, all.items[i].sizes, HOST_MEMORY, ranks_of(ruleset, b));
            fputc(':', out);
            ct_ucc_write_action(out, all.items[i].choice);
        }
        free(all.items);
    }
}

/* A site's rule for one collective, one range of sizes and one of ranks. */
typedef struct {
    const char *collective;
    ct_ucc_range sizes, ranks;
    const char *action;
} piece;

static void write_piece(FILE *out, piece p, unsigned memories)
{
    if (!memories || p.sizes.from >= p.sizes.to || p.ranks.from > p.ranks.to)
        return;
    write_calls(out, p.collective, p.sizes, memories, p.ranks);
    fputs(p.action, out);
}

static ct_ucc_range overlap(ct_ucc_range a, ct_ucc_range b)
{
    return (ct_ucc_range){a.from > b.from ? a.from : b.from, a.to < b.to ? a.to : b.to};
}

static void write_piece_around(FILE *out, piece whole, const ct_ruleset *ruleset)
{
    for (size_t b = 0; b < ruleset->block_count; b++) {
        spans all = spans_of(&ruleset->blocks[b]);
        piece part = whole;
        part.ranks = overlap(whole.ranks, ranks_of(ruleset, b));
        for (size_t i = 0; i <= all.count; i++) {
            ct_ucc_range gap = {i > 0 ? all.items[i - 1].sizes.to : 0,
                                i < all.count ? all.items[i].sizes.from : UINT64_MAX};
            part.sizes = overlap(whole.sizes, gap);
            write_piece(out, part, HOST_MEMORY);
        }
        free(all.items);
    }
}

/* NULL if the table leaves the collective of this UCC name alone. */
static const ct_ruleset *ruleset_named(const colltune_table *table, const char *name)
{
    const ct_ruleset *rulesets = table->rulesets[COLLTUNE_TARGET_LIBRARY];
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (rulesets[each].block_count > 0 && ct_ucc_name_of(each) &&
            strcmp(ct_ucc_name_of(each), name) == 0)
            return &rulesets[each];
    return NULL;
}

static bool meets_table(const ct_ucc_site_rule *rule, const colltune_table *table)
{
    for (int c = 0; rule->memories & HOST_MEMORY && ct_ucc_collectives[c]; c++)
        if (rule->collectives >> c & 1 && ruleset_named(table, ct_ucc_collectives[c]))
            return true;
    return false;
}

static void write_cut_rule(FILE *out, const ct_ucc_site_rule *rule, const colltune_table *table)
{
    for (int c = 0; ct_ucc_collectives[c]; c++) {
        const ct_ruleset *ruleset = ruleset_named(table, ct_ucc_collectives[c]);
        size_t pieces = rule->collectives >> c & 1 ? rule->sizes.count * rule->ranks.count : 0;
        for (size_t i = 0; i < pieces; i++) {
            piece whole = {ct_ucc_collectives[c], rule->sizes.items[i % rule->sizes.count],
                           rule->ranks.items[i / rule->sizes.count], rule->action};
            write_piece(out, whole, ruleset ? rule->memories & ~HOST_MEMORY : rule->memories);
            if (ruleset)
                write_piece_around(out, whole, ruleset);
        }
    }
}

static colltune_status write_site_rule(FILE *out, const char *text, const colltune_table *table,
                                       colltune_error *error)
{
    ct_ucc_site_rule rule;
    colltune_status status = ct_ucc_site_rule_read(text, &rule, error);
    if (status == COLLTUNE_OK && meets_table(&rule, table))
        write_cut_rule(out, &rule, table);
    else if (status == COLLTUNE_OK)
        fprintf(out, "%s%s", ftell(out) > 0 ? "#" : "", text);
    ct_ucc_site_rule_free(&rule);
    return status;
}

colltune_status ct_ucc_tune_text(const colltune_table *table, const char *site_rules, char **text,
                                 colltune_error *error)
{
    char *written = NULL;
    FILE *out = ct_text_stream(&written);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (ct_ucc_name_of(each))
            write_ruleset(out, ct_ucc_name_of(each),
                          &table->rulesets[COLLTUNE_TARGET_LIBRARY][each]);
    char *rules = ct_format("%s", site_rules);
    colltune_status status = COLLTUNE_OK;
    for (char *rest = rules, *rule; status == COLLTUNE_OK && (rule = strsep(&rest, "#"));)
        if (*rule)
            status = write_site_rule(out, rule, table, error);
    free(rules);
    fclose(out);
    if (status == COLLTUNE_OK)
        *text = written;
    else
        free(written);
    return status;
}
