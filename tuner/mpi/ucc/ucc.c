#include "tuner/mpi/ucc/ucc.h"

#include "probes/openmpi/names.h"
#include "probes/openmpi/ucc_names.h"
#include "src/algorithms/formulas.h"
#include "src/core/file.h"
#include "tuner/mpi/hazards.h"
#include "tuner/mpi/settings.h"
#include "tuner/mpi/ucc/tune.h"

bool ct_ucc_is_in_charge(const ct_facts *facts)
{
    return *ct_fact_text(facts, CT_FACT_UCC_VERSION) != '\0';
}

/* UCC looks a reduce_scatter_block up by one rank's share, which a table cannot say. Its hier
 * layer, and han where UCC is off, build a collective from smaller ones. */
ct_sizing ct_ucc_sizing(colltune_collective collective, unsigned assumptions)
{
    (void)assumptions;
    return (ct_sizing){.times_ranks = ct_collectives[collective].sized_by_block &&
                                      ct_ranks_agree_on_size(collective),
                       .one_rule = collective == COLLTUNE_REDUCE_SCATTER_BLOCK,
                       .nests = ct_ucc_name_of(collective) && CT_HAN_COLLECTIVES >> collective & 1};
}

static const ct_adapter LOOKUP = {.sizing = ct_ucc_sizing};

#define UCC(name) CT_UCC_PREFIX name, 1

static const ct_algorithm ALGORITHMS[] = {
    {COLLTUNE_ALLGATHER, UCC("knomial"), .cost = ct_folded_allgather_cost},
    {COLLTUNE_ALLGATHER, UCC("ring"), .cost = ct_ring_allgather_cost},
    {COLLTUNE_ALLGATHER, UCC("neighbor"), ct_neighbour_allgather_cost, .needs = ct_needs_even_ranks,
     .fallback = CT_UCC_PREFIX "ring"},
    {COLLTUNE_ALLGATHER, UCC("bruck"), .cost = ct_bruck_allgather_cost},
    {COLLTUNE_ALLGATHER, UCC("sparbit"), .cost = ct_sparbit_allgather_cost},
    {COLLTUNE_ALLGATHER, UCC("linear"), .cost = ct_flat_alltoall_cost},
    {COLLTUNE_ALLGATHER, UCC("batched"), .cost = ct_flat_alltoall_cost},

    {COLLTUNE_ALLGATHERV, UCC("ring"), .cost = ct_ring_allgather_cost},
    {COLLTUNE_ALLGATHERV, UCC("knomial"), .cost = ct_folded_allgather_cost},

    {COLLTUNE_ALLREDUCE, UCC("knomial"), .cost = ct_doubling_allreduce_cost},
    {COLLTUNE_ALLREDUCE, UCC("sra_knomial"), .cost = ct_rabenseifner_allreduce_cost},
    {COLLTUNE_ALLREDUCE, UCC("dbt"), .cost = ct_binomial_up_down_cost},
    {COLLTUNE_ALLREDUCE, UCC("ring"), .cost = ct_ring_allreduce_cost},

    {COLLTUNE_ALLTOALL, UCC("pairwise"), .cost = ct_pairwise_alltoall_cost},
    {COLLTUNE_ALLTOALL, UCC("bruck"), .cost = ct_bruck_alltoall_cost},

    {COLLTUNE_ALLTOALLV, UCC("pairwise"), .cost = ct_pairwise_alltoall_cost},
    {COLLTUNE_ALLTOALLV, UCC("hybrid"), .cost = ct_bruck_alltoall_cost},

    {COLLTUNE_BCAST, UCC("knomial"), .cost = ct_knomial_tree_cost},
    {COLLTUNE_BCAST, UCC("sag_knomial"), .cost = ct_scatter_doubling_bcast_cost},
    {COLLTUNE_BCAST, UCC("dbt"), .cost = ct_binary_tree_cost},

    {COLLTUNE_REDUCE, UCC("knomial"), .cost = ct_knomial_tree_cost},
    {COLLTUNE_REDUCE, UCC("dbt"), .cost = ct_binary_tree_cost},
    {COLLTUNE_REDUCE, UCC("srg"), .cost = ct_rabenseifner_reduce_cost},

    {COLLTUNE_REDUCE_SCATTER_BLOCK, UCC("ring"), .cost = ct_ring_reduce_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, UCC("knomial"), .cost = ct_halving_reduce_scatter_cost},
};

/* Wherever a threshold can, it leaves calls of over 2 GiB, which no site can test, as they were. */
static void add_choice(ct_catalog *catalog, ct_algorithm algorithm)
{
    if (ct_threshold_needs(&LOOKUP, algorithm.collective) != CT_NO_EXCUSE)
        algorithm.hazards |= CT_FAILS_HUGE;
    CT_APPEND(*catalog, algorithm);
}

void ct_ucc_add_algorithms(ct_catalog *catalog)
{
    for (size_t i = 0; i < CT_LENGTH(ALGORITHMS); i++)
        add_choice(catalog, ALGORITHMS[i]);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (ct_ucc_name_of(each))
            add_choice(catalog, (ct_algorithm){each, CT_UCC_OFF, .id = 1});
}

/* UCC drops all rules if it cannot follow one. */
static colltune_status check_rules(const colltune_table *table, const ct_catalog *catalog,
                                   colltune_collective collective, colltune_error *error)
{
    const ct_ruleset *ruleset = &table->rulesets[COLLTUNE_TARGET_LIBRARY][collective];
    for (const ct_block *b = ruleset->blocks; b < ruleset->blocks + ruleset->block_count; b++) {
        for (const ct_rule *rule = b->rules; rule < b->rules + b->rule_count; rule++) {
            CT_TRY(ct_check_file_choice(&LOOKUP, catalog, collective, &rule->decision.choice,
                                        table->assumptions, error));
        }
    }
    return COLLTUNE_OK;
}

/* Of a line with its end: what version 5's --tune reads whole, and what any reader survives. */
enum { LONGEST_TUNE_LINE = 2047, LONGEST_LINE = 16000 };

/* --tune would cut a long line short in silence, in the middle of a rule. It refuses one that is
 * written in this way, which the other readers accept. */
#define LONG_LINE_START CT_OPENMPI_VARIABLES " = "

static colltune_status write_variables(FILE *out, const char *mpi, const char *rules,
                                       const char *site_rules, colltune_error *error)
{
    char *list = ct_format(CT_UCC_TUNE "=%s;" CT_UCC_REPLACED "=%s\n", rules, site_rules);
    size_t length = strlen(CT_OPENMPI_VARIABLES "=") + strlen(list);
    /* Version 4 refuses the usual list in a job that has -x, and keeps its files' -x lines here. */
    const char *start = strverscmp(mpi, "openmpi-5") < 0 ? CT_OPENMPI_VARIABLES "_internal="
                        : length > LONGEST_TUNE_LINE     ? LONG_LINE_START
                                                         : CT_OPENMPI_VARIABLES "=";
    fprintf(out,
            "# A rule is: collective, bytes, memory, [ranks], score (0 is off), algorithm.\n%s%s",
            start, list);
    free(list);
    if (length > LONGEST_LINE)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "UCC's rules, with the site's, take %zu bytes, and Open MPI reads at most "
                       "%d. Calibrate fewer --collectives, in another --dir",
                       length, LONGEST_LINE);
    return COLLTUNE_OK;
}

colltune_status ct_ucc_add_file(const colltune_table *table, const ct_catalog *catalog,
                                const ct_facts *facts, ct_text_files *files, colltune_error *error)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        CT_TRY(check_rules(table, catalog, each, error));
    ct_text_file conf = {CT_OPENMPI_CONF, NULL};
    FILE *out = ct_text_stream(&conf.text);
    fprintf(out,
            "# Written by colltune for %s with UCC %s.\n"
            "# What UCC passes on gets Open MPI's own choices, as it did when it was timed.\n"
            "coll_tuned_use_dynamic_rules=0\n"
            "coll_han_use_dynamic_file_rules=0\n",
            table->mpi, ct_fact_text(facts, CT_FACT_UCC_VERSION));
    char *site_rules = ct_format("%s", ct_fact_text(facts, CT_FACT_UCC_RULES));
    for (char *end; (end = strchr(site_rules, '\n'));)
        *end = '#';
    char *rules = NULL;
    colltune_status status = ct_ucc_tune_text(
        table, strcmp(site_rules, CT_UCC_NO_RULES) == 0 ? "" : site_rules, &rules, error);
    if (status == COLLTUNE_OK && *rules)
        status = write_variables(out, table->mpi, rules, site_rules, error);
    fclose(out);
    CT_APPEND(*files, conf);
    free(rules);
    free(site_rules);
    return status;
}

bool ct_ucc_file_is_long(const char *directory)
{
    char *path = ct_format("%s/" CT_OPENMPI_CONF, directory);
    char *text = NULL;
    bool is_long = ct_file_read(path, CT_MAX_SETTINGS_BYTES, &text, NULL) == COLLTUNE_OK &&
                   strstr(text, "\n" LONG_LINE_START);
    free(text);
    free(path);
    return is_long;
}
