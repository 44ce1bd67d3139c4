#include "tuner/mpi/openmpi/algorithms.h"

#include "src/algorithms/formulas.h"
#include "tuner/mpi/adapter.h"

#define SEGMENTS .parameters = CT_USES_SEGMENT
#define CHAINS .parameters = (CT_USES_SEGMENT | CT_USES_FANOUT)
#define ONLY_TWO .needs = ct_needs_two_ranks
#define ELSE(condition, name) .needs = (condition), .fallback = (name)

static const ct_algorithm ALGORITHMS[] = {
    {COLLTUNE_ALLGATHER, "linear", 1, .cost = ct_flat_allgather_cost},
    {COLLTUNE_ALLGATHER, "bruck", 2, .cost = ct_bruck_allgather_cost},
    {COLLTUNE_ALLGATHER, "recursive_doubling", 3, ct_doubling_allgather_cost,
     ELSE(ct_needs_power_of_two, "bruck")},
    {COLLTUNE_ALLGATHER, "ring", 4, .cost = ct_ring_allgather_cost},
    {COLLTUNE_ALLGATHER, "neighbor", 5, ct_neighbour_allgather_cost,
     ELSE(ct_needs_even_ranks, "ring")},
    {COLLTUNE_ALLGATHER, "two_proc", 6, ct_ring_allgather_cost, ONLY_TWO},
    {COLLTUNE_ALLGATHER, "sparbit", 7, .cost = ct_sparbit_allgather_cost, .since_major = 5},

    /* Open MPI calls the first one "default". */
    {COLLTUNE_ALLGATHERV, "basic_default", 1, .cost = ct_flat_allgather_cost},
    {COLLTUNE_ALLGATHERV, "bruck", 2, .cost = ct_bruck_allgather_cost},
    {COLLTUNE_ALLGATHERV, "ring", 3, .cost = ct_ring_allgather_cost},
    {COLLTUNE_ALLGATHERV, "neighbor", 4, ct_neighbour_allgather_cost,
     ELSE(ct_needs_even_ranks, "ring")},
    {COLLTUNE_ALLGATHERV, "two_proc", 5, ct_ring_allgather_cost, ONLY_TWO},
    {COLLTUNE_ALLGATHERV, "sparbit", 6, .cost = ct_sparbit_allgather_cost, .since_major = 5},

    {COLLTUNE_ALLREDUCE, "basic_linear", 1, .cost = ct_flat_up_down_cost},
    {COLLTUNE_ALLREDUCE, "nonoverlapping", 2, .cost = ct_binomial_up_down_cost},
    {COLLTUNE_ALLREDUCE, "recursive_doubling", 3, .cost = ct_doubling_allreduce_cost},
    {COLLTUNE_ALLREDUCE, "ring", 4, ct_ring_allreduce_cost,
     ELSE(ct_needs_element_per_rank, "recursive_doubling")},
    {COLLTUNE_ALLREDUCE, "segmented_ring", 5, ct_ring_allreduce_cost, SEGMENTS,
     ELSE(ct_needs_segment_per_rank, "ring")},
    {COLLTUNE_ALLREDUCE, "rabenseifner", 6, ct_rabenseifner_allreduce_cost,
     ELSE(ct_needs_element_per_core_rank, "basic_linear")},

    {COLLTUNE_ALLTOALL, "linear", 1, .cost = ct_flat_alltoall_cost},
    {COLLTUNE_ALLTOALL, "pairwise", 2, .cost = ct_pairwise_alltoall_cost},
    {COLLTUNE_ALLTOALL, "modified_bruck", 3, .cost = ct_bruck_alltoall_cost},
    {COLLTUNE_ALLTOALL, "linear_sync", 4, .cost = ct_flat_alltoall_cost},
    {COLLTUNE_ALLTOALL, "two_proc", 5, ct_pairwise_alltoall_cost, ONLY_TWO},

    {COLLTUNE_ALLTOALLV, "basic_linear", 1, .cost = ct_flat_alltoall_cost},
    {COLLTUNE_ALLTOALLV, "pairwise", 2, .cost = ct_pairwise_alltoall_cost},

    {COLLTUNE_BARRIER, "linear", 1, .cost = ct_flat_up_down_cost},
    {COLLTUNE_BARRIER, "double_ring", 2, .cost = ct_double_ring_barrier_cost},
    {COLLTUNE_BARRIER, "recursive_doubling", 3, .cost = ct_doubling_allreduce_cost},
    {COLLTUNE_BARRIER, "bruck", 4, .cost = ct_dissemination_barrier_cost},
    {COLLTUNE_BARRIER, "two_proc", 5, ct_dissemination_barrier_cost, ONLY_TWO},
    {COLLTUNE_BARRIER, "tree", 6, .cost = ct_binomial_up_down_cost},

    {COLLTUNE_BCAST, "basic_linear", 1, .cost = ct_flat_tree_cost},
    {COLLTUNE_BCAST, "chain", 2, ct_chain_cost, CHAINS},
    {COLLTUNE_BCAST, "pipeline", 3, ct_pipeline_cost, SEGMENTS},
    {COLLTUNE_BCAST, "split_binary_tree", 4, ct_split_binary_tree_cost, SEGMENTS,
     ELSE(ct_needs_two_segments, "pipeline")},
    {COLLTUNE_BCAST, "binary_tree", 5, ct_binary_tree_cost, SEGMENTS},
    {COLLTUNE_BCAST, "binomial", 6, ct_near_binomial_tree_cost, SEGMENTS},
    {COLLTUNE_BCAST, "knomial", 7, ct_knomial_tree_cost,
     .parameters = CT_USES_SEGMENT | CT_USES_RADIX},
    {COLLTUNE_BCAST, "scatter_allgather", 8, ct_scatter_doubling_bcast_cost,
     ELSE(ct_needs_element_per_rank, "basic_linear")},
    {COLLTUNE_BCAST, "scatter_allgather_ring", 9, ct_scatter_ring_bcast_cost,
     ELSE(ct_needs_element_per_rank, "basic_linear")},

    {COLLTUNE_EXSCAN, "linear", 1, .cost = ct_pipeline_cost},
    {COLLTUNE_EXSCAN, "recursive_doubling", 2, .cost = ct_doubling_scan_cost},

    {COLLTUNE_GATHER, "basic_linear", 1, .cost = ct_flat_tree_cost},
    {COLLTUNE_GATHER, "binomial", 2, .cost = ct_binomial_blocks_cost},
    {COLLTUNE_GATHER, "linear_sync", 3, ct_synchronous_gather_cost, SEGMENTS},

    {COLLTUNE_REDUCE, "linear", 1, .cost = ct_flat_tree_cost},
    {COLLTUNE_REDUCE, "chain", 2, ct_chain_cost, CHAINS},
    {COLLTUNE_REDUCE, "pipeline", 3, ct_pipeline_cost, SEGMENTS},
    {COLLTUNE_REDUCE, "binary", 4, ct_binary_tree_cost, SEGMENTS},
    {COLLTUNE_REDUCE, "binomial", 5, ct_binomial_tree_cost, SEGMENTS},
    {COLLTUNE_REDUCE, "in-order_binary", 6, ct_in_order_tree_cost, SEGMENTS},
    {COLLTUNE_REDUCE, "rabenseifner", 7, ct_rabenseifner_reduce_cost,
     ELSE(ct_needs_element_per_core_rank, "linear")},

    {COLLTUNE_REDUCE_SCATTER, "non-overlapping", 1, .cost = ct_reduce_then_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER, "recursive_halving", 2, .cost = ct_halving_reduce_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER, "ring", 3, .cost = ct_ring_reduce_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER, "butterfly", 4, .cost = ct_butterfly_reduce_scatter_cost},

    {COLLTUNE_REDUCE_SCATTER_BLOCK, "basic_linear", 1, .cost = ct_reduce_then_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "recursive_doubling", 2,
     .cost = ct_doubling_reduce_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "recursive_halving", 3, .cost = ct_halving_reduce_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "butterfly", 4, .cost = ct_butterfly_reduce_scatter_block_cost},

    {COLLTUNE_SCAN, "linear", 1, .cost = ct_pipeline_cost},
    {COLLTUNE_SCAN, "recursive_doubling", 2, .cost = ct_doubling_scan_cost},

    {COLLTUNE_SCATTER, "basic_linear", 1, .cost = ct_flat_tree_cost},
    {COLLTUNE_SCATTER, "binomial", 2, .cost = ct_binomial_blocks_cost},
    {COLLTUNE_SCATTER, "linear_nb", 3, .cost = ct_flat_tree_cost},
};

void ct_add_openmpi_algorithms(ct_catalog *catalog)
{
    ct_catalog_extend(catalog, ALGORITHMS, CT_LENGTH(ALGORITHMS));
}
