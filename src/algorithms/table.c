/* colltune's own algorithms. The selector, the probe, the models and the tuner all read this. */
#include "src/algorithms/composition.h"

#define SCHEDULES(X)                   \
    X(ct_bruck_allgather)              \
    X(ct_ring_allgather)               \
    X(ct_doubling_allgather)           \
    X(ct_doubling_allreduce)           \
    X(ct_ring_allreduce)               \
    X(ct_rabenseifner_allreduce)       \
    X(ct_bruck_alltoall)               \
    X(ct_pairwise_alltoall)            \
    X(ct_linear_alltoall)              \
    X(ct_windowed_alltoall)            \
    X(ct_dissemination_barrier)        \
    X(ct_binomial_bcast)               \
    X(ct_knomial_bcast)                \
    X(ct_pipeline_bcast)               \
    X(ct_binary_tree_bcast)            \
    X(ct_scatter_doubling_bcast)       \
    X(ct_scatter_ring_bcast)           \
    X(ct_linear_gather)                \
    X(ct_binomial_gather)              \
    X(ct_linear_gatherv)               \
    X(ct_binomial_gatherv)             \
    X(ct_binomial_reduce)              \
    X(ct_pipeline_reduce)              \
    X(ct_rabenseifner_reduce)          \
    X(ct_halving_reduce_scatter)       \
    X(ct_ring_reduce_scatter)          \
    X(ct_halving_reduce_scatter_block) \
    X(ct_ring_reduce_scatter_block)    \
    X(ct_doubling_scan)                \
    X(ct_linear_scatter)               \
    X(ct_binomial_scatter)             \
    X(ct_linear_scatterv)              \
    X(ct_binomial_scatterv)

#define DECLARE(algorithm) extern const ct_algorithm algorithm;
SCHEDULES(DECLARE)

#define ROW(algorithm) &(algorithm),
#define COMPOSITION(collective, name, stages, top, uses)                               \
    &(const ct_algorithm)                                                              \
    {                                                                                  \
        COLLTUNE_##collective, name, .parameters = (uses), CT_COMPOSED(stages, &(top)) \
    }

/* clang-format off */
const ct_algorithm *const ct_own_algorithms[] = {
    SCHEDULES(ROW)
    COMPOSITION(ALLREDUCE, "colltune.node_recursive_doubling", ct_binomial_up_down, ct_doubling_allreduce, 0),
    COMPOSITION(ALLREDUCE, "colltune.node_ring", ct_binomial_up_down, ct_ring_allreduce, 0),
    COMPOSITION(ALLREDUCE, "colltune.node_rabenseifner", ct_binomial_up_down, ct_rabenseifner_allreduce, 0),
    COMPOSITION(BCAST, "colltune.node_binomial", ct_binomial_down, ct_binomial_bcast, 0),
    COMPOSITION(BCAST, "colltune.node_scatter_allgather", ct_binomial_down, ct_scatter_doubling_bcast, 0),
    COMPOSITION(REDUCE, "colltune.node_pipeline", ct_binomial_up, ct_pipeline_reduce, CT_USES_SEGMENT),
    COMPOSITION(REDUCE, "colltune.node_rabenseifner", ct_binomial_up, ct_rabenseifner_reduce, 0),
    NULL,
};
/* clang-format on */

int ct_own_algorithm_find(colltune_collective collective, const char *name)
{
    for (int i = 0; ct_own_algorithms[i]; i++)
        if (ct_own_algorithms[i]->collective == collective &&
            !strcmp(ct_own_algorithms[i]->name, name))
            return i;
    return -1;
}
