/* Any other MPI, known only from imported measurements. Most descend from Open MPI or MPICH and
 * keep their names for the schedules. */
#include "models/patterns.h"
#include "tuner/mpi/adapter.h"
#include "tuner/mpi/openmpi_algorithms.h"

static const ct_algorithm MPICH_NAMES[] = {
    {COLLTUNE_ALLGATHER, "brucks", .pattern = ct_bruck_allgather},
    {COLLTUNE_ALLGATHERV, "brucks", .pattern = ct_bruck_allgather},
    {COLLTUNE_ALLGATHERV, "recursive_doubling", .pattern = ct_doubling_allgather},
    {COLLTUNE_ALLREDUCE, "reduce_scatter_allgather", .pattern = ct_rabenseifner_allreduce,
     .hazards = CT_REORDERS},
    {COLLTUNE_ALLTOALL, "brucks", .pattern = ct_bruck_alltoall},
    {COLLTUNE_ALLTOALL, "scattered", .pattern = ct_flat_alltoall},
    {COLLTUNE_ALLTOALLV, "scattered", .pattern = ct_flat_alltoall},
    {COLLTUNE_BARRIER, "dissemination", .pattern = ct_dissemination_barrier},
    {COLLTUNE_BCAST, "scatter_recursive_doubling_allgather", .pattern = ct_scatter_doubling_bcast},
    {COLLTUNE_BCAST, "scatter_ring_allgather", .pattern = ct_scatter_ring_bcast},
    {COLLTUNE_REDUCE, "reduce_scatter_gather", .pattern = ct_rabenseifner_reduce,
     .hazards = CT_REORDERS},
    {COLLTUNE_REDUCE_SCATTER, "pairwise", .pattern = ct_ring_reduce_scatter,
     .hazards = CT_REORDERS},
    {COLLTUNE_REDUCE_SCATTER, "recursive_doubling", .pattern = ct_doubling_reduce_scatter},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "pairwise", .pattern = ct_ring_reduce_scatter,
     .hazards = CT_REORDERS},
};

static void add_algorithms(ct_catalog *catalog)
{
    ct_add_openmpi_algorithms(catalog);
    ct_catalog_extend(catalog, MPICH_NAMES, CT_LENGTH(MPICH_NAMES));
}

const ct_adapter ct_other_adapter = {
    .name = "",
    .add_algorithms = add_algorithms,
};
