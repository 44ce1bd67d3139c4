#include "tuner/mpi/own.h"

#include "models/patterns.h"
#include "src/status.h"

#define SEGMENTS .parameters = CT_USES_SEGMENT
#define BY_NODE .needs = ct_needs_two_levels, .by_node = true

static const ct_algorithm ALGORITHMS[] = {
    {COLLTUNE_ALLGATHER, "colltune.bruck", .pattern = ct_bruck_allgather},
    {COLLTUNE_ALLGATHER, "colltune.ring", .pattern = ct_ring_allgather},
    {COLLTUNE_ALLGATHER, "colltune.recursive_doubling", .pattern = ct_folded_allgather},

    {COLLTUNE_ALLREDUCE, "colltune.recursive_doubling", .pattern = ct_doubling_allreduce},
    {COLLTUNE_ALLREDUCE, "colltune.ring", .pattern = ct_ring_allreduce, SEGMENTS},
    {COLLTUNE_ALLREDUCE, "colltune.rabenseifner", .pattern = ct_rabenseifner_allreduce},
    {COLLTUNE_ALLREDUCE, "colltune.node_recursive_doubling", .pattern = ct_doubling_allreduce,
     BY_NODE},
    {COLLTUNE_ALLREDUCE, "colltune.node_ring", .pattern = ct_ring_allreduce, BY_NODE},
    {COLLTUNE_ALLREDUCE, "colltune.node_rabenseifner", .pattern = ct_rabenseifner_allreduce,
     BY_NODE},

    {COLLTUNE_ALLTOALL, "colltune.bruck", .pattern = ct_bruck_alltoall},
    {COLLTUNE_ALLTOALL, "colltune.pairwise", .pattern = ct_pairwise_alltoall},
    {COLLTUNE_ALLTOALL, "colltune.linear", .pattern = ct_flat_alltoall},
    {COLLTUNE_ALLTOALL, "colltune.windowed", .pattern = ct_windowed_alltoall,
     .parameters = CT_USES_FANOUT},

    {COLLTUNE_BARRIER, "colltune.dissemination", .pattern = ct_dissemination_barrier},

    {COLLTUNE_BCAST, "colltune.binomial", .pattern = ct_binomial_tree, SEGMENTS},
    {COLLTUNE_BCAST, "colltune.knomial", .pattern = ct_knomial_tree, .parameters = CT_USES_RADIX},
    {COLLTUNE_BCAST, "colltune.pipeline", .pattern = ct_pipeline, SEGMENTS},
    {COLLTUNE_BCAST, "colltune.binary_tree", .pattern = ct_binary_tree, SEGMENTS},
    {COLLTUNE_BCAST, "colltune.scatter_allgather", .pattern = ct_scatter_folded_bcast},
    {COLLTUNE_BCAST, "colltune.scatter_allgather_ring", .pattern = ct_scatter_ring_bcast},
    {COLLTUNE_BCAST, "colltune.node_binomial", .pattern = ct_binomial_tree, BY_NODE},
    {COLLTUNE_BCAST, "colltune.node_scatter_allgather", .pattern = ct_scatter_folded_bcast,
     BY_NODE},

    {COLLTUNE_GATHER, "colltune.linear", .pattern = ct_flat_tree},
    {COLLTUNE_GATHER, "colltune.binomial", .pattern = ct_binomial_blocks},

    {COLLTUNE_GATHERV, "colltune.linear", .pattern = ct_flat_blocks},
    {COLLTUNE_GATHERV, "colltune.binomial", .pattern = ct_short_blocks_by_tree},

    {COLLTUNE_REDUCE, "colltune.binomial", .pattern = ct_binomial_tree, SEGMENTS},
    {COLLTUNE_REDUCE, "colltune.pipeline", .pattern = ct_pipeline, SEGMENTS},
    {COLLTUNE_REDUCE, "colltune.rabenseifner", .pattern = ct_rabenseifner_reduce},
    {COLLTUNE_REDUCE, "colltune.node_pipeline", .pattern = ct_pipeline, SEGMENTS, BY_NODE},
    {COLLTUNE_REDUCE, "colltune.node_rabenseifner", .pattern = ct_rabenseifner_reduce, BY_NODE},

    {COLLTUNE_REDUCE_SCATTER, "colltune.recursive_halving", .pattern = ct_halving_reduce_scatter},
    {COLLTUNE_REDUCE_SCATTER, "colltune.ring", .pattern = ct_ring_reduce_scatter},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "colltune.recursive_halving",
     .pattern = ct_halving_reduce_scatter},
    {COLLTUNE_REDUCE_SCATTER_BLOCK, "colltune.ring", .pattern = ct_ring_reduce_scatter},

    {COLLTUNE_SCATTER, "colltune.linear", .pattern = ct_flat_tree},
    {COLLTUNE_SCATTER, "colltune.binomial", .pattern = ct_binomial_blocks},

    {COLLTUNE_SCATTERV, "colltune.linear", .pattern = ct_flat_blocks},
    {COLLTUNE_SCATTERV, "colltune.binomial", .pattern = ct_short_blocks_by_tree},
};

void ct_add_own_algorithms(ct_catalog *catalog)
{
    for (size_t i = 0; i < CT_LENGTH(ALGORITHMS); i++) {
        ct_algorithm own = ALGORITHMS[i];
        own.id = 1;
        own.target = COLLTUNE_TARGET_SELECTOR;
        CT_APPEND(*catalog, own);
    }
}
