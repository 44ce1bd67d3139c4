/* MVAPICH 4, which is built on MPICH and has a decision tree of its own in MPICH's grammar. */
#include "tuner/mpi/mpich/adapter.h"
#include "probes/mpich/names.h"
#include "tuner/mpi/mpich/files.h"
#include "tuner/mpi/mpich/tree.h"
#include "tuner/mpi/other/adapter.h"
#include "tuner/mpi/surveys.h"

extern const ct_adapter ct_mvapich_adapter;

static colltune_status add_files(const colltune_table *table, const ct_catalog *catalog,
                                 const ct_facts *facts, const char *directory, ct_text_files *files,
                                 colltune_error *error)
{
    return ct_mpich_add_files(&ct_mvapich, table, catalog, facts, directory, files, error);
}

static char *switch_on(const char *mpi, const char *directory)
{
    (void)mpi;
    return ct_mpich_switch_on(&ct_mvapich, directory);
}

static const ct_adapter *refine(const ct_facts *facts)
{
    return *ct_fact_text(facts, CT_FACT_MAIN_TREE) ? &ct_mvapich_adapter
                                                   : ct_other_adapter.refine(facts);
}

/* It is built on MPICH 4.3, and so is taken to have the faults of the releases around that. Its own
 * algorithms have not been tried on huge calls. */
static const ct_known_hazard HAZARDS[] = {
#include "tuner/mpi/mpich/mpich-4.0.2.inc"
#include "tuner/mpi/mpich/mpich-5.0.2.inc"
    {COLLTUNE_ALLGATHER, "osu_direct", CT_FAILS_HUGE, 0},
    {COLLTUNE_ALLGATHER, "osu_direct_spread", CT_FAILS_HUGE, 0},
    {0}};
static const ct_survey SURVEYS[] = {{"mvapich-4.1", HAZARDS}, {0}};

const ct_adapter ct_mvapich_adapter = {
    .name = "mvapich",
    .probe = "colltune-probe",
    .add_algorithms = ct_add_mpich_and_own_algorithms,
    .base_facts = {CT_FACT_MAIN_TREE, CT_FACT_DEVICE_TREE},
    .surveys = SURVEYS,
    .flavour = &ct_mvapich_flavour,
    .refine = refine,
    .sizing = ct_mpich_sizing,
    .add_files = add_files,
    .switch_on = switch_on,
};
