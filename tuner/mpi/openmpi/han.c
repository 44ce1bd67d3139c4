#include "tuner/mpi/openmpi/han.h"

#include "probes/openmpi/names.h"
#include "src/algorithms/compositions/composition.h"
#include "src/algorithms/formulas.h"

#include <inttypes.h>
#include <string.h>

enum { WHOLE_COMMUNICATOR = 2 };

bool ct_han_is_in_charge(const ct_facts *facts)
{
    return strcmp(ct_fact_text(facts, CT_FACT_COMPONENT), "han") == 0;
}

bool ct_han_owns(const char *algorithm)
{
    return strcmp(algorithm, CT_HAN_SIMPLE) == 0 || strcmp(algorithm, CT_HAN_BYPASSED) == 0;
}

/* What its simple algorithms are taken to run between the nodes. */
static const ct_algorithm RABENSEIFNER = {.cost = ct_rabenseifner_allreduce_cost};
static const ct_algorithm BINOMIAL = {.cost = ct_binomial_tree_cost};

/* Those of the algorithms that tuned's own choice turns to for long calls, where han does not. */
static const unsigned BYPASS_HAZARDS[CT_OPENMPI_TUNED_COUNT] = {
    [COLLTUNE_ALLGATHER] = CT_FAILS_NEGATIVE_EXTENT | CT_FAILS_HUGE,
    [COLLTUNE_ALLREDUCE] = CT_FAILS_NEGATIVE_STRIDE | CT_FAILS_OFFSET,
    [COLLTUNE_GATHER] = CT_FAILS_NEGATIVE_EXTENT | CT_FAILS_HUGE,
};

void ct_han_add_algorithms(ct_catalog *catalog)
{
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++) {
        ct_algorithm bypassed = {each,
                                 CT_HAN_BYPASSED,
                                 1,
                                 .needs = ct_needs_two_levels,
                                 .fallback = CT_DEFAULT,
                                 .hazards = BYPASS_HAZARDS[each]};
        ct_algorithm simple = {each,
                               CT_HAN_SIMPLE,
                               1,
                               .fallback = CT_DEFAULT,
                               .needs = ct_needs_two_levels,
                               CT_COMPOSED(each == COLLTUNE_ALLREDUCE ? &RABENSEIFNER : &BINOMIAL)};
        if (CT_HAN_COLLECTIVES >> each & 1)
            CT_APPEND(*catalog, bypassed);
        if (CT_HAN_SIMPLE_COLLECTIVES >> each & 1)
            CT_APPEND(*catalog, simple);
    }
}

/* Rules that were never set against han leave its calls alone. */
static bool steers(const colltune_table *table, colltune_collective collective)
{
    const ct_ruleset *ruleset = &table->rulesets[COLLTUNE_TARGET_LIBRARY][collective];
    bool met_han = false;
    for (size_t i = 0; i < ruleset->curve_count; i++)
        met_han |= ruleset->curves[i].layout.nodes > 1 && ruleset->curves[i].layout.ppn > 1;
    return CT_HAN_COLLECTIVES >> collective & 1 && ruleset->block_count > 0 && met_han;
}

static void write_block(FILE *out, const ct_block *block)
{
    fprintf(out, "  %d  # from this many ranks\n  %zu  # rules\n", block->from_ranks,
            block->rule_count);
    for (const ct_rule *rule = block->rules; rule < block->rules + block->rule_count; rule++) {
        const colltune_choice *choice = &rule->decision.choice;
        fprintf(out, "    %" PRIu64 " %s\n", rule->from_bytes,
                ct_choice_is_default(choice)                    ? "han"
                : strcmp(choice->algorithm, CT_HAN_SIMPLE) == 0 ? "han @simple"
                                                                : "tuned");
    }
}

int ct_han_write_rules(FILE *out, const colltune_table *table)
{
    int count = 0;
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++)
        count += steers(table, each);
    fprintf(out,
            "# Written by colltune for %s.\n"
            "# A rule is: from bytes, the component that serves the call.\n"
            "%d  # collectives\n",
            table->mpi, count);
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++) {
        const ct_ruleset *ruleset = &table->rulesets[COLLTUNE_TARGET_LIBRARY][each];
        if (!steers(table, each))
            continue;
        fprintf(out, "\n%s\n1  # levels\n%d  # the whole communicator\n%zu  # blocks\n",
                ct_collectives[each].name, WHOLE_COMMUNICATOR, ruleset->block_count);
        for (size_t i = 0; i < ruleset->block_count; i++)
            write_block(out, &ruleset->blocks[i]);
    }
    return count;
}
