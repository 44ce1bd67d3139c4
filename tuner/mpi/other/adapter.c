/* Any other MPI, known only from imported measurements. Most descend from Open MPI or MPICH and
 * keep their names for the schedules. */
#include "tuner/mpi/mpich/tree.h"
#include "tuner/mpi/openmpi/algorithms.h"
#include "tuner/mpi/surveys.h"

static void add_algorithms(ct_catalog *catalog)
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

const ct_adapter ct_other_adapter = {
    .name = "",
    .add_algorithms = add_algorithms,
};
