/* MPICH: a decision tree, one for its device layer, and the variables that name them. */
#include "tuner/mpi/mpich/adapter.h"

#include "probes/mpich/names.h"
#include "tuner/mpi/mpich/tree.h"
#include "tuner/mpi/surveys.h"

#include <string.h>

static const struct {
    const char *file, *variable, *fact;
} TREES[] = {
    [CT_MAIN_TREE] = {"mpich.json", CT_MPICH_MAIN_VARIABLE, CT_FACT_MAIN_TREE},
    [CT_DEVICE_TREE] = {"mpich-ch4.json", CT_MPICH_DEVICE_VARIABLE, CT_FACT_DEVICE_TREE},
};

static colltune_status add_files(const colltune_table *table, const ct_catalog *catalog,
                                 const ct_facts *facts, const char *directory, ct_text_files *files,
                                 colltune_error *error)
{
    if (strpbrk(directory, "\n\r"))
        return CT_FAIL(
            error, COLLTUNE_ERR_USAGE,
            "MPICH's settings cannot name a path with a line break: %s. Use another --dir",
            directory);
    ct_text_file conf = {CT_MPICH_CONF, NULL};
    FILE *out = ct_text_stream(&conf.text);
    fprintf(out, "# Written by colltune for %s, and unsafe for any other version.\n", table->mpi);
    colltune_status status = COLLTUNE_OK;
    for (ct_mpich_tree each = 0; each < CT_LENGTH(TREES) && status == COLLTUNE_OK; each++) {
        const char *base = ct_fact_text(facts, TREES[each].fact);
        /* Only the ch4 device has a tree of its own, and a tree that is not known has no rules. */
        if (!*base)
            continue;
        ct_text_file tree = {TREES[each].file, NULL};
        status = ct_mpich_tree_text(each, base, table, catalog, &tree.text, error);
        CT_APPEND(*files, tree);
        fprintf(out, "%s=%s/%s\n", TREES[each].variable, directory, tree.name);
    }
    fclose(out);
    CT_APPEND(*files, conf);
    return status;
}

/* MPICH's launcher and srun both pass the environment on. */
static char *switch_on(const char *mpi, const char *directory)
{
    (void)mpi;
    char *word = ct_shell_word(directory);
    char *command = ct_format("env %s=%s/%s %s=%s/%s mpirun", TREES[0].variable, word,
                              TREES[0].file, TREES[1].variable, word, TREES[1].file);
    free(word);
    return command;
}

static void add_algorithms(ct_catalog *catalog)
{
    ct_add_mpich_algorithms(catalog);
    ct_add_own_algorithms(catalog);
}

/* Measurements that were only imported say nothing of the install, so they give no file. */
static const ct_adapter *refine(const ct_facts *facts)
{
    static const ct_adapter table_only = {.name = "mpich", .add_algorithms = add_algorithms};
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
    .add_algorithms = add_algorithms,
    .launching = &HYDRA,
    .base_facts = {CT_FACT_MAIN_TREE, CT_FACT_DEVICE_TREE},
    .surveys = SURVEYS,
    .flavour = &ct_mpich_flavour,
    .refine = refine,
    .sizing = ct_mpich_sizing,
    .add_files = add_files,
    .switch_on = switch_on,
};
