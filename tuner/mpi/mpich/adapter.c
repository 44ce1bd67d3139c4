#include "tuner/mpi/mpich/adapter.h"

#include "probes/mpich/names.h"
#include "tuner/mpi/mpich/files.h"
#include "tuner/mpi/mpich/tree.h"
#include "tuner/mpi/surveys.h"

static colltune_status add_files(const colltune_table *table, const ct_catalog *catalog,
                                 const ct_facts *facts, const char *directory, ct_text_files *files,
                                 colltune_error *error)
{
    return ct_mpich_add_files(&ct_mpich, table, catalog, facts, directory, files, error);
}

static char *switch_on(const char *mpi, const char *directory)
{
    (void)mpi;
    return ct_mpich_switch_on(&ct_mpich, directory);
}

void ct_add_mpich_and_own_algorithms(ct_catalog *catalog)
{
    ct_add_mpich_algorithms(catalog);
    ct_add_own_algorithms(catalog);
}

/* Measurements that were only imported say nothing of the install, so they give no file. */
static const ct_adapter *refine(const ct_facts *facts)
{
    static const ct_adapter table_only = {.name = "mpich",
                                          .add_algorithms = ct_add_mpich_and_own_algorithms};
    return facts->count > 0 ? &ct_mpich_adapter : &table_only;
}

static bool add_flags(const ct_variables *all, ct_strings *words)
{
    for (size_t i = 0; i < all->count; i++) {
        CT_APPEND(*words, ct_format("-genv"));
        CT_APPEND(*words, ct_format("%s", all->items[i].name));
        CT_APPEND(*words, ct_format("%s", all->items[i].value));
    }
    return true;
}

static bool sets_preload(char *const *word)
{
    return ct_flag_sets_preload(word, "genv") || ct_flag_sets_preload(word, "env");
}

static const ct_launching HYDRA = {
    .programs = {"mpiexec.hydra", "mpirun.mpich", "mpiexec.mpich"},
    .slurm_option = "--mpi=pmi2",
    .add_flags = add_flags,
    .sets_preload = sets_preload,
};

static const ct_known_hazard HAZARDS_OF_4[] = {
#include "tuner/mpi/mpich/mpich-4.0.2.inc"
    {0}};
static const ct_known_hazard HAZARDS_OF_5[] = {
#include "tuner/mpi/mpich/mpich-5.0.2.inc"
    {0}};
static const ct_survey SURVEYS[] = {
    {"mpich-4.0.2", HAZARDS_OF_4}, {"mpich-5.0.2", HAZARDS_OF_5}, {0}};

const ct_adapter ct_mpich_adapter = {
    .name = "mpich",
    .probe = "colltune-probe",
    .add_algorithms = ct_add_mpich_and_own_algorithms,
    .launching = &HYDRA,
    .base_facts = {CT_FACT_MAIN_TREE, CT_FACT_DEVICE_TREE},
    .surveys = SURVEYS,
    .flavour = &ct_mpich_flavour,
    .refine = refine,
    .sizing = ct_mpich_sizing,
    .add_files = add_files,
    .switch_on = switch_on,
};
