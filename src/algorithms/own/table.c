/* colltune's own algorithms. The selector, the probe, the models and the tuner all read this. */
#include "src/algorithms/compositions/composition.h"
#include "src/core/status.h"

#define SCHEDULES(X)                       \
    X(ct_bruck_allgather)                  \
    X(ct_ring_allgather)                   \
    X(ct_doubling_allgather)               \
    X(ct_radix_bruck_allgather)            \
    X(ct_shared_flat_allgather)            \
    X(ct_single_copy_allgather)            \
    X(ct_ring_allgatherv)                  \
    X(ct_circulant_allgatherv)             \
    X(ct_shared_flat_allgatherv)           \
    X(ct_single_copy_allgatherv)           \
    X(ct_doubling_allreduce)               \
    X(ct_ring_allreduce)                   \
    X(ct_rabenseifner_allreduce)           \
    X(ct_circulant_allreduce)              \
    X(ct_multiplying_allreduce)            \
    X(ct_double_tree_allreduce)            \
    X(ct_shared_flat_allreduce)            \
    X(ct_shared_tree_allreduce)            \
    X(ct_shared_ring_allreduce)            \
    X(ct_bruck_alltoall)                   \
    X(ct_pairwise_alltoall)                \
    X(ct_linear_alltoall)                  \
    X(ct_windowed_alltoall)                \
    X(ct_shared_flat_alltoall)             \
    X(ct_single_copy_alltoall)             \
    X(ct_dissemination_barrier)            \
    X(ct_radix_dissemination_barrier)      \
    X(ct_shared_flat_barrier)              \
    X(ct_shared_tree_barrier)              \
    X(ct_binomial_bcast)                   \
    X(ct_knomial_bcast)                    \
    X(ct_pipeline_bcast)                   \
    X(ct_binary_tree_bcast)                \
    X(ct_scatter_doubling_bcast)           \
    X(ct_scatter_ring_bcast)               \
    X(ct_double_tree_bcast)                \
    X(ct_shared_flat_bcast)                \
    X(ct_shared_tree_bcast)                \
    X(ct_single_copy_bcast)                \
    X(ct_doubling_exscan)                  \
    X(ct_pipeline_exscan)                  \
    X(ct_linear_gather)                    \
    X(ct_binomial_gather)                  \
    X(ct_shared_flat_gather)               \
    X(ct_single_copy_gather)               \
    X(ct_linear_gatherv)                   \
    X(ct_binomial_gatherv)                 \
    X(ct_binomial_reduce)                  \
    X(ct_pipeline_reduce)                  \
    X(ct_rabenseifner_reduce)              \
    X(ct_knomial_reduce)                   \
    X(ct_double_tree_reduce)               \
    X(ct_shared_flat_reduce)               \
    X(ct_shared_tree_reduce)               \
    X(ct_shared_ring_reduce)               \
    X(ct_halving_reduce_scatter)           \
    X(ct_ring_reduce_scatter)              \
    X(ct_circulant_reduce_scatter)         \
    X(ct_shared_flat_reduce_scatter)       \
    X(ct_shared_ring_reduce_scatter)       \
    X(ct_halving_reduce_scatter_block)     \
    X(ct_ring_reduce_scatter_block)        \
    X(ct_circulant_reduce_scatter_block)   \
    X(ct_shared_flat_reduce_scatter_block) \
    X(ct_shared_ring_reduce_scatter_block) \
    X(ct_doubling_scan)                    \
    X(ct_pipeline_scan)                    \
    X(ct_linear_scatter)                   \
    X(ct_binomial_scatter)                 \
    X(ct_shared_flat_scatter)              \
    X(ct_single_copy_scatter)              \
    X(ct_linear_scatterv)                  \
    X(ct_binomial_scatterv)

#define DECLARE(algorithm) extern const ct_algorithm algorithm;
SCHEDULES(DECLARE)

#define ROW(algorithm) &(algorithm),
#define COMPOSED(collective, name, top, uses, condition)          \
    &(const ct_algorithm)                                         \
    {                                                             \
        COLLTUNE_##collective, "colltune." name,                  \
            .parameters = (uses), .needs = (condition),           \
            .reorders = COLLTUNE_##collective != COLLTUNE_SCAN && \
                        COLLTUNE_##collective != COLLTUNE_EXSCAN, \
            CT_COMPOSED(&(top))                                   \
    }
#define BY_NODE(collective, name, top, uses) \
    COMPOSED(collective, "node_" name, top, uses, ct_needs_two_levels)
#define BY_LEADERS(collective, name, top) \
    COMPOSED(collective, "leaders_" name, top, CT_USES_FANOUT | CT_USES_SEGMENT, ct_needs_leaders)

/* clang-format off */
const ct_algorithm *const ct_own_algorithms[] = {
    SCHEDULES(ROW)
    BY_NODE(ALLGATHER, "ring", ct_ring_allgatherv, 0),
    BY_NODE(ALLGATHER, "circulant", ct_circulant_allgatherv, 0),
    BY_NODE(ALLGATHERV, "ring", ct_ring_allgatherv, 0),
    BY_NODE(ALLGATHERV, "circulant", ct_circulant_allgatherv, 0),
    BY_NODE(ALLREDUCE, "recursive_doubling", ct_doubling_allreduce, 0),
    BY_NODE(ALLREDUCE, "recursive_multiplying", ct_multiplying_allreduce, CT_USES_RADIX),
    BY_NODE(ALLREDUCE, "ring", ct_ring_allreduce, 0),
    BY_NODE(ALLREDUCE, "rabenseifner", ct_rabenseifner_allreduce, 0),
    BY_NODE(ALLREDUCE, "circulant", ct_circulant_allreduce, 0),
    BY_LEADERS(ALLREDUCE, "circulant", ct_circulant_allreduce),
    BY_NODE(ALLTOALL, "linear", ct_linear_alltoall, 0),
    BY_NODE(ALLTOALL, "bruck", ct_bruck_alltoall, 0),
    BY_NODE(ALLTOALLV, "linear", ct_linear_alltoall, 0),
    BY_NODE(BARRIER, "dissemination", ct_radix_dissemination_barrier, CT_USES_RADIX),
    BY_NODE(BCAST, "binomial", ct_binomial_bcast, 0),
    BY_NODE(BCAST, "knomial", ct_knomial_bcast, CT_USES_RADIX),
    BY_NODE(BCAST, "scatter_allgather", ct_scatter_doubling_bcast, 0),
    BY_NODE(BCAST, "double_tree", ct_double_tree_bcast, CT_USES_SEGMENT),
    BY_LEADERS(BCAST, "pipeline", ct_pipeline_bcast),
    BY_NODE(EXSCAN, "recursive_doubling", ct_doubling_exscan, 0),
    BY_NODE(EXSCAN, "pipeline", ct_pipeline_exscan, CT_USES_SEGMENT),
    BY_NODE(GATHER, "linear", ct_linear_gather, 0),
    BY_NODE(REDUCE, "knomial", ct_knomial_reduce, CT_USES_RADIX),
    BY_NODE(REDUCE, "pipeline", ct_pipeline_reduce, CT_USES_SEGMENT),
    BY_NODE(REDUCE, "rabenseifner", ct_rabenseifner_reduce, 0),
    BY_NODE(REDUCE, "double_tree", ct_double_tree_reduce, CT_USES_SEGMENT),
    BY_LEADERS(REDUCE, "pipeline", ct_pipeline_reduce),
    BY_NODE(REDUCE_SCATTER, "ring", ct_ring_reduce_scatter, 0),
    BY_NODE(REDUCE_SCATTER, "circulant", ct_circulant_reduce_scatter, 0),
    BY_NODE(REDUCE_SCATTER_BLOCK, "ring", ct_ring_reduce_scatter, 0),
    BY_NODE(REDUCE_SCATTER_BLOCK, "circulant", ct_circulant_reduce_scatter, 0),
    BY_NODE(SCAN, "recursive_doubling", ct_doubling_exscan, 0),
    BY_NODE(SCAN, "pipeline", ct_pipeline_exscan, CT_USES_SEGMENT),
    BY_NODE(SCATTER, "linear", ct_linear_scatter, 0),
    NULL,
};
/* clang-format on */

const int ct_own_algorithm_count = CT_LENGTH(ct_own_algorithms) - 1;

int ct_own_algorithm_find(colltune_collective collective, const char *name)
{
    for (int i = 0; ct_own_algorithms[i]; i++)
        if (ct_own_algorithms[i]->collective == collective &&
            !strcmp(ct_own_algorithms[i]->name, name))
            return i;
    return -1;
}
