/* Any other MPI, known only from imported measurements. Most descend from Open MPI or MPICH and
 * keep their names for the schedules. */
#include "tuner/mpi/mpich_tree.h"
#include "tuner/mpi/openmpi_algorithms.h"

static void add_algorithms(ct_catalog *catalog)
{
    ct_add_openmpi_algorithms(catalog);
    size_t first = catalog->count;
    ct_add_mpich_algorithms(catalog);
    /* No one knows whether this MPI tests the operation first. */
    for (size_t i = first; i < catalog->count; i++)
        catalog->items[i].hazards =
            ct_collectives[catalog->items[i].collective].reduces ? CT_REORDERS : 0;
}

const ct_adapter ct_other_adapter = {
    .name = "",
    .add_algorithms = add_algorithms,
};
