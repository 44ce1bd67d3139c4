/* Intel MPI 2021 does not read ranges as its manual says:
 * - It heeds only their upper ends, and the last range has none. So they must leave no gap.
 * - Of the ranges for one span of rank counts it keeps only the last. So a value has ranges of
 *   sizes or of rank counts, and never both.
 * - Preset 0 is not the default, but a plain choice that no machine's tuning has gone into.
 * - It drops a value with 32 ranges. */
#include "tuner/mpi/intelmpi/adjust.h"

#include "probes/intelmpi/names.h"
#include "src/table/ruleset.h"

#include <inttypes.h>

static colltune_status write_preset(FILE *out, colltune_collective collective, const ct_rule *rule,
                                    const ct_catalog *catalog, colltune_error *error)
{
    const colltune_choice *choice = &rule->decision.choice;
    const ct_algorithm *algorithm = ct_catalog_find(catalog, collective, choice->algorithm);
    bool is_listed =
        algorithm && algorithm->id != 0 && algorithm->target == COLLTUNE_TARGET_LIBRARY;
    if (!is_listed && !ct_choice_is_default(choice))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "this MPI has no %s algorithm %s, which the table names",
                       ct_collectives[collective].name, choice->algorithm);
    fprintf(out, "%d", is_listed ? algorithm->id : 0);
    return COLLTUNE_OK;
}

static bool can_be_written(const ct_ruleset *ruleset)
{
    size_t rules = 0;
    for (size_t b = 0; b < ruleset->block_count; b++)
        rules += ruleset->blocks[b].rule_count;
    return rules <= CT_MOST_COVERING_RULES &&
           (ruleset->block_count == 1 || rules == ruleset->block_count) &&
           ruleset->blocks[ruleset->block_count - 1].from_ppn <= 1;
}

colltune_status ct_write_adjust(FILE *out, colltune_collective collective,
                                const ct_ruleset *ruleset, const ct_catalog *catalog,
                                colltune_error *error)
{
    if (!can_be_written(ruleset))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "Intel MPI cannot follow the table's rules for %s: it takes up to %d, by "
                       "size or by rank count. Run colltune tune",
                       ct_collectives[collective].name, CT_MOST_COVERING_RULES);
    fprintf(out, "%s=", ct_intelmpi_name_of(CT_INTELMPI_VARIABLE, collective).text);
    for (size_t b = 0; b < ruleset->block_count; b++) {
        for (size_t r = 0; r < ruleset->blocks[b].rule_count; r++) {
            ct_region region = ct_rule_region(ruleset, b, r);
            fputs(b + r > 0 ? ";" : "", out);
            CT_TRY(write_preset(out, collective, &ruleset->blocks[b].rules[r], catalog, error));
            if (region.from_key > INT32_MAX)
                break;
            fprintf(out, ":%" PRIu64 "-%" PRIu64, region.from_key,
                    region.to_key < INT32_MAX ? region.to_key : INT32_MAX);
            if (ruleset->block_count > 1)
                fprintf(out, "@%d-%d", region.from_ranks, region.to_ranks);
        }
    }
    fputc('\n', out);
    return COLLTUNE_OK;
}
