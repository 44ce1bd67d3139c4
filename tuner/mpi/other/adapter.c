/* Any other MPI. It gets a table and no tuning files. */
#include "tuner/mpi/other/adapter.h"

#include "tuner/mpi/mpich/tree.h"
#include "tuner/mpi/openmpi/algorithms.h"
#include "tuner/mpi/surveys.h"

/* For imported measurements. Most MPIs descend from Open MPI or MPICH and keep their names for the
 * schedules. */
static void add_inherited_algorithms(ct_catalog *catalog)
{
    ct_add_openmpi_algorithms(catalog);
    ct_add_known_hazards(catalog, "openmpi-5"); /* which lies between the surveyed releases */
    /* A vendor's build has limits of its own. */
    for (size_t i = 0; i < catalog->count; i++)
        catalog->items[i].hazards &= ~(unsigned)CT_FAILS_HUGE;
    size_t first = catalog->count;
    ct_add_mpich_algorithms(catalog);
    /* No one knows whether this MPI tests the operation first. */
    for (size_t i = first; i < catalog->count; i++)
        catalog->items[i].hazards =
            ct_collectives[catalog->items[i].collective].reduces ? CT_FAILS_ORDERED : 0;
}

static void add_algorithms(ct_catalog *catalog)
{
    add_inherited_algorithms(catalog);
    ct_add_own_algorithms(catalog);
}

/* Only a probe leaves facts. */
static const ct_adapter *refine(const ct_facts *facts)
{
    static const ct_adapter imported = {.name = "", .add_algorithms = add_inherited_algorithms};
    return facts->count > 0 ? &ct_other_adapter : &imported;
}

/* No flag is the same for all launchers, but most pass their environment on. */
static bool add_no_flags(const ct_variables *all, ct_strings *words)
{
    (void)all;
    (void)words;
    return false;
}

static bool never_sets_preload(char *const *word)
{
    (void)word;
    return false;
}

static const ct_launching ANY_LAUNCHER = {
    .slurm_option = "--export=ALL", .add_flags = add_no_flags, .sets_preload = never_sets_preload};

const ct_adapter ct_other_adapter = {
    .name = "",
    .probe = "colltune-probe",
    .add_algorithms = add_algorithms,
    .launching = &ANY_LAUNCHER,
    .refine = refine,
};
