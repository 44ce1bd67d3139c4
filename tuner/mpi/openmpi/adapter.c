/* Open MPI: a rules file for its tuned component, and the parameters that switch it on. */
#include "tuner/mpi/openmpi/adapter.h"

#include "probes/openmpi/names.h"
#include "tuner/mpi/hazards.h"
#include "tuner/mpi/openmpi/algorithms.h"
#include "tuner/mpi/openmpi/han.h"
#include "tuner/mpi/surveys.h"
#include "tuner/mpi/ucc/ucc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PROBE "colltune-probe"

static const struct {
    int id;
    ct_sizing sizing;
    /* Without these, the ranks of a legal call can look up different sizes, and a threshold would
     * send them into different algorithms. */
    unsigned threshold_needs;
} COLLECTIVES[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_ALLGATHER] = {0, {.times_ranks = true}, CT_IF_FULL},
    [COLLTUNE_ALLGATHERV] = {1, .threshold_needs = CT_IF_FULL | CT_IF_MATCHING},
    [COLLTUNE_ALLREDUCE] = {.id = 2},
    [COLLTUNE_ALLTOALL] = {3, .sizing.times_ranks = true},
    [COLLTUNE_ALLTOALLV] = {4, .sizing.one_rule = true},
    [COLLTUNE_BARRIER] = {6, .sizing.one_rule = true},
    [COLLTUNE_BCAST] = {.id = 7},
    [COLLTUNE_EXSCAN] = {8, .sizing.one_rule = true},
    [COLLTUNE_GATHER] = {9, {.times_ranks = true}, CT_IF_FULL},
    [COLLTUNE_REDUCE] = {.id = 11},
    [COLLTUNE_REDUCE_SCATTER] = {.id = 12},
    [COLLTUNE_REDUCE_SCATTER_BLOCK] = {.id = 13},
    [COLLTUNE_SCAN] = {14, .sizing.one_rule = true},
    [COLLTUNE_SCATTER] = {15, {.times_ranks = true}, CT_IF_FULL},
};

static ct_sizing sizing(colltune_collective collective, unsigned assumptions)
{
    ct_sizing result = COLLECTIVES[collective].sizing;
    result.one_radix = true;
    result.one_rule |= (COLLECTIVES[collective].threshold_needs & ~assumptions) != 0;
    return result;
}

/* han looks a block's size up without the factor of the rank count, so the two files could not
 * agree on a threshold. */
static ct_sizing sizing_under_han(colltune_collective collective, unsigned assumptions)
{
    ct_sizing result = sizing(collective, assumptions);
    result.nests = CT_HAN_COLLECTIVES >> collective & 1;
    result.one_rule |= result.nests && result.times_ranks;
    return result;
}

typedef struct {
    FILE *out;
    const colltune_table *table;
    const ct_catalog *catalog;
    int radix;
} writer;

/* Open MPI checks nothing, so the writer refuses whatever could break a job. */
static colltune_status write_rule(writer *w, colltune_collective collective, const ct_rule *rule,
                                  colltune_error *error)
{
    const colltune_choice *choice = &rule->decision.choice;
    CT_TRY(ct_check_file_choice(&ct_openmpi_adapter, w->catalog, collective, choice,
                                w->table->assumptions, error));
    const ct_algorithm *algorithm = ct_catalog_find(w->catalog, collective, choice->algorithm);
    int fanout = choice->fanout ? choice->fanout : CT_USUAL_FANOUT;
    /* Open MPI 6 takes this one's fan-out for a radix, and hangs on one below 2. */
    bool is_bruck = collective == COLLTUNE_ALLGATHER && strcmp(algorithm->name, "bruck") == 0;
    fprintf(w->out, "    %" PRIu64 " %d %d %d  # %s\n", rule->from_bytes,
            ct_han_owns(algorithm->name) ? 0 : algorithm->id,
            algorithm->parameters & CT_USES_FANOUT ? fanout
            : is_bruck                             ? 2
                                                   : 0,
            algorithm->parameters & CT_USES_SEGMENT ? choice->segment_bytes : 0, algorithm->name);
    if (algorithm->parameters & CT_USES_RADIX && choice->radix)
        w->radix = choice->radix;
    return COLLTUNE_OK;
}

static colltune_status write_block(writer *w, colltune_collective collective, int from_ranks,
                                   const ct_block *block, colltune_error *error)
{
    fprintf(w->out, "  %d  # from this many ranks\n  %zu  # rules\n", from_ranks,
            block->rule_count);
    for (size_t i = 0; i < block->rule_count; i++)
        CT_TRY(write_rule(w, collective, &block->rules[i], error));
    return COLLTUNE_OK;
}

static colltune_status write_collective(writer *w, colltune_collective collective,
                                        colltune_error *error)
{
    const ct_ruleset *ruleset = &w->table->rulesets[COLLTUNE_TARGET_LIBRARY][collective];
    fprintf(w->out, "\n%d  # %s%s\n%zu  # blocks\n", COLLECTIVES[collective].id,
            ct_collectives[collective].name, ruleset->times_ranks ? ", by block size x ranks" : "",
            2 * ruleset->block_count - 1);
    for (size_t i = 0; i < ruleset->block_count; i++) {
        const ct_block *block = &ruleset->blocks[i];
        if (i > 0)
            CT_TRY(write_block(w, collective, block->from_ranks, block - 1, error));
        CT_TRY(write_block(w, collective, block->from_ranks, block, error));
    }
    return COLLTUNE_OK;
}

static colltune_status write_rules(writer *w, colltune_error *error)
{
    const ct_ruleset *rulesets = w->table->rulesets[COLLTUNE_TARGET_LIBRARY];
    int tuned = 0;
    for (int each = 0; each < CT_OPENMPI_TUNED_COUNT; each++)
        tuned += rulesets[each].block_count > 0;
    fprintf(w->out,
            CT_OPENMPI_SIGNATURE
            " for %s.\n" CT_OPENMPI_SAFETY_MARK "\n"
            "# A rule is: from bytes, algorithm (0 is Open MPI's own choice), fan-out, segment.\n"
            "# Each rank count stands twice, and the later block counts. Open MPI 6 reads a count\n"
            "# as the end of its block, not the start; this way it finds the same rules.\n",
            w->table->mpi);
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if (w->table->assumptions >> bit & 1)
            fprintf(w->out, "# Only for programs that meet: %s\n", ct_assumption_names[bit]);
    fprintf(w->out, "%d  # collectives\n", tuned);
    for (colltune_collective each = 0; each < CT_OPENMPI_TUNED_COUNT; each++)
        if (rulesets[each].block_count > 0)
            CT_TRY(write_collective(w, each, error));
    return COLLTUNE_OK;
}

/* Switching dynamic rules on would also wake any algorithm that the site has forced. */
static void write_conf(FILE *out, const char *directory, int radix)
{
    static const char *const request_limits[] = CT_OPENMPI_REQUEST_LIMITS;
    fprintf(out,
            "# Written by colltune, for mpirun --tune.\n"
            "coll_tuned_use_dynamic_rules=1\n"
            "coll_tuned_dynamic_rules_filename=%s/" CT_OPENMPI_RULES "\n"
            "# These keep other settings from changing what the rules do.\n" CT_OPENMPI_RADIX
            "=%d\n",
            directory, radix);
    for (size_t i = 0; i < CT_LENGTH(request_limits); i++)
        fprintf(out, "%s=0\n", request_limits[i]);
    for (int each = 0; each < CT_OPENMPI_TUNED_COUNT; each++)
        fprintf(out, "coll_tuned_%s_algorithm=0\n", ct_collectives[each].name);
}

static void add_han_file(const colltune_table *table, const char *directory, ct_text_files *files,
                         FILE *conf)
{
    ct_text_file rules = {CT_OPENMPI_HAN_RULES, NULL};
    FILE *out = ct_text_stream(&rules.text);
    bool steers = ct_han_write_rules(out, table) > 0;
    fclose(out);
    CT_APPEND(*files, rules);
    fprintf(conf,
            "# These say which calls han keeps, and which it passes to tuned.\n"
            "coll_han_use_dynamic_file_rules=%d\n"
            "coll_han_dynamic_rules_filename=%s/" CT_OPENMPI_HAN_RULES "\n",
            steers, directory);
}

static colltune_status check_directory(const char *directory, colltune_error *error)
{
    if (strpbrk(directory, ",:\n\r"))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "Open MPI cannot load a file whose path has a comma, a colon or a line "
                       "break: %s. Use another --dir",
                       directory);
    return COLLTUNE_OK;
}

static colltune_status add_files(const colltune_table *table, const ct_catalog *catalog,
                                 const ct_facts *facts, const char *directory, ct_text_files *files,
                                 colltune_error *error)
{
    CT_TRY(check_directory(directory, error));
    ct_text_file rules = {CT_OPENMPI_RULES, NULL};
    writer w = {ct_text_stream(&rules.text), table, catalog, CT_USUAL_RADIX};
    colltune_status status = write_rules(&w, error);
    fclose(w.out);
    CT_APPEND(*files, rules);

    ct_text_file conf = {CT_OPENMPI_CONF, NULL};
    FILE *out = ct_text_stream(&conf.text);
    write_conf(out, directory, w.radix);
    if (ct_han_is_in_charge(facts))
        add_han_file(table, directory, files, out);
    fclose(out);
    CT_APPEND(*files, conf);
    return status;
}

static colltune_status add_ucc_files(const colltune_table *table, const ct_catalog *catalog,
                                     const ct_facts *facts, const char *directory,
                                     ct_text_files *files, colltune_error *error)
{
    CT_TRY(check_directory(directory, error));
    return ct_ucc_add_file(table, catalog, facts, files, error);
}

static char *launch_line(const char *directory, bool by_variable)
{
    char *path = ct_format("%s/" CT_OPENMPI_CONF, directory);
    char *word = ct_shell_word(path);
    char *command = by_variable
                        ? ct_format("env OMPI_MCA_" CT_OPENMPI_TUNE_FILES "=%s mpirun", word)
                        : ct_format("mpirun --tune %s", word);
    free(word);
    free(path);
    return command;
}

/* From version 5, mpirun rejects a tune file with a space in a value, but the ranks can read it. */
static char *switch_on(const char *mpi, const char *directory)
{
    return launch_line(directory, strchr(directory, ' ') && strverscmp(mpi, "openmpi-5") >= 0);
}

/* Its file holds no path, so a space is no matter. */
static char *switch_ucc_on(const char *mpi, const char *directory)
{
    (void)mpi;
    return launch_line(directory, ct_ucc_file_is_long(directory));
}

static void add_algorithms(ct_catalog *catalog)
{
    ct_add_openmpi_algorithms(catalog);
    ct_add_own_algorithms(catalog);
    ct_add_libnbc_algorithms(catalog);
}

static void add_algorithms_with_han(ct_catalog *catalog)
{
    add_algorithms(catalog);
    ct_han_add_algorithms(catalog);
}

static const ct_adapter UNDER_HAN = {
    .name = "openmpi",
    .probe = PROBE,
    .add_algorithms = add_algorithms_with_han,
    .sizing = sizing_under_han,
    .add_files = add_files,
    .switch_on = switch_on,
};

static void add_algorithms_with_ucc(ct_catalog *catalog)
{
    ct_ucc_add_algorithms(catalog);
    ct_add_own_algorithms(catalog);
    ct_add_libnbc_algorithms(catalog);
}

static const ct_adapter UNDER_UCC = {
    .name = "openmpi",
    .probe = PROBE,
    .add_algorithms = add_algorithms_with_ucc,
    .sizing = ct_ucc_sizing,
    .add_files = add_ucc_files,
    .switch_on = switch_ucc_on,
};

static const ct_adapter *refine(const ct_facts *facts)
{
    if (ct_ucc_is_in_charge(facts))
        return &UNDER_UCC;
    return ct_han_is_in_charge(facts) ? &UNDER_HAN : &ct_openmpi_adapter;
}

static const ct_known_hazard HAZARDS_OF_4[] = {
#include "tuner/mpi/openmpi/openmpi-4.1.4.inc"
    {0}};
static const ct_known_hazard HAZARDS_OF_5[] = {
#include "tuner/mpi/openmpi/openmpi-5.0.11.inc"
    {0}};
static const ct_survey SURVEYS[] = {
    {"openmpi-4.1.4", HAZARDS_OF_4}, {"openmpi-5.0.11", HAZARDS_OF_5}, {0}};

const ct_adapter ct_openmpi_adapter = {
    .name = "openmpi",
    .probe = PROBE,
    .add_algorithms = add_algorithms,
    .launching = &ct_openmpi_launching,
    .surveys = SURVEYS,
    .flavour = &ct_openmpi_flavour,
    .refine = refine,
    .sizing = sizing,
    .add_files = add_files,
    .switch_on = switch_on,
};
