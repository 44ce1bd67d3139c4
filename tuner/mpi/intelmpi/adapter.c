/* Intel MPI 2021: an I_MPI_ADJUST_ variable for each collective. */
#include "tuner/mpi/other/adapter.h"
#include "probes/intelmpi/names.h"
#include "tuner/mpi/installed.h"
#include "tuner/mpi/intelmpi/adjust.h"
#include "tuner/mpi/intelmpi/presets.h"
#include "tuner/mpi/surveys.h"

extern const ct_adapter ct_intelmpi_adapter;

static void add_algorithms(ct_catalog *catalog)
{
    ct_add_intelmpi_presets(catalog);
    ct_add_own_algorithms(catalog);
}

/* It counts a call's bytes as colltune does. */
static ct_sizing sizing(colltune_collective collective, unsigned assumptions)
{
    (void)collective;
    (void)assumptions;
    return (ct_sizing){.covers_all_calls = true};
}

static char *setting_for(const ct_algorithm *algorithm)
{
    return ct_format("%s=%d\n",
                     ct_intelmpi_name_of(CT_INTELMPI_VARIABLE, algorithm->collective).text,
                     algorithm->id);
}

static colltune_status add_files(const colltune_table *table, const ct_catalog *catalog,
                                 const ct_facts *facts, const char *directory, ct_text_files *files,
                                 colltune_error *error)
{
    (void)facts;
    (void)directory;
    ct_text_file conf = {CT_INTELMPI_CONF, NULL};
    FILE *out = ct_text_stream(&conf.text);
    fprintf(out, "# Written by colltune for %s, and for jobs no larger than the calibration.\n",
            table->mpi);
    colltune_status status = COLLTUNE_OK;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT && !status; each++) {
        const ct_ruleset *ruleset = &table->rulesets[COLLTUNE_TARGET_LIBRARY][each];
        if (ruleset->block_count > 0)
            status = ct_write_adjust(out, each, ruleset, catalog, error);
    }
    fclose(out);
    CT_APPEND(*files, conf);
    return status;
}

static char *switch_on(const char *mpi, const char *directory)
{
    (void)mpi;
    char *word = ct_shell_word(directory);
    char *command = ct_format("env $(grep ^I_MPI %s/" CT_INTELMPI_CONF ") mpirun", word);
    free(word);
    return command;
}

/* Only the probe that steers Intel MPI gives this fact. */
static const ct_adapter *refine(const ct_facts *facts)
{
    return *ct_fact_text(facts, CT_FACT_PRESETS) ? &ct_intelmpi_adapter
                                                 : ct_other_adapter.refine(facts);
}

static colltune_status find_site_file(const char *prefix, char **path, colltune_error *error)
{
    (void)path;
    char mpi[COLLTUNE_NAME_SIZE];
    CT_TRY(ct_installed_mpi(ct_intelmpi_adapter.flavour, prefix, mpi, error));
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "%s would apply the tuning to jobs of every size, and it can slow those "
                   "that are larger than the calibration; use --module",
                   mpi);
}

static const ct_flavour FLAVOUR = {
    .name = "intelmpi",
    .program = "mpiexec.hydra",
    .version_label = "Intel(R) MPI Library for Linux* OS, Version",
    .variable_prefix = "",
    .find_site_file = find_site_file,
};

static const ct_known_hazard HAZARDS[] = {
#include "tuner/mpi/intelmpi/intelmpi-2021.17.inc"
    {0}};
static const ct_survey SURVEYS[] = {{"intelmpi-2021.17", HAZARDS}, {0}};

const ct_adapter ct_intelmpi_adapter = {
    .name = "intelmpi",
    .probe = "colltune-probe",
    .add_algorithms = add_algorithms,
    .surveys = SURVEYS,
    .flavour = &FLAVOUR,
    .refine = refine,
    .sizing = sizing,
    .setting_for = setting_for,
    .add_files = add_files,
    .switch_on = switch_on,
};
