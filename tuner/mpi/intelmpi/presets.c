#include "tuner/mpi/intelmpi/presets.h"

#include "probes/intelmpi/names.h"
#include "src/algorithms/formulas.h"

enum { MOST_DESCRIBED = 9 };

/* A preset has a formula if Intel's manual names its schedule, and that is one of a single level.
 */
static const struct {
    int last;
    ct_formula costs[MOST_DESCRIBED + 1];
} PRESETS[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_ALLGATHER] = {6,
                            {[1] = ct_doubling_allgather_cost,
                             [2] = ct_bruck_allgather_cost,
                             [3] = ct_ring_allgather_cost}},
    [COLLTUNE_ALLGATHERV] = {5,
                             {[1] = ct_doubling_allgather_cost,
                              [2] = ct_bruck_allgather_cost,
                              [3] = ct_ring_allgather_cost}},
    [COLLTUNE_ALLREDUCE] = {32,
                            {[1] = ct_doubling_allreduce_cost,
                             [2] = ct_rabenseifner_allreduce_cost,
                             [3] = ct_binomial_up_down_cost,
                             [8] = ct_ring_allreduce_cost}},
    [COLLTUNE_ALLTOALL] = {13,
                           {[1] = ct_bruck_alltoall_cost,
                            [2] = ct_flat_alltoall_cost,
                            [3] = ct_pairwise_alltoall_cost}},
    [COLLTUNE_ALLTOALLV] = {9, {[1] = ct_flat_alltoall_cost}},
    [COLLTUNE_BARRIER] = {11,
                          {[1] = ct_dissemination_barrier_cost, [2] = ct_doubling_allreduce_cost}},
    [COLLTUNE_BCAST] = {22,
                        {[1] = ct_binomial_tree_cost,
                         [2] = ct_scatter_doubling_bcast_cost,
                         [3] = ct_scatter_ring_bcast_cost,
                         [8] = ct_knomial_tree_cost}},
    [COLLTUNE_EXSCAN] = {3, {[1] = ct_doubling_scan_cost}},
    [COLLTUNE_GATHER] = {5, {[1] = ct_binomial_blocks_cost}},
    [COLLTUNE_GATHERV] = {4, {[1] = ct_flat_tree_cost}},
    [COLLTUNE_REDUCE] = {19, {[2] = ct_binomial_tree_cost, [5] = ct_rabenseifner_reduce_cost}},
    [COLLTUNE_REDUCE_SCATTER] = {6,
                                 {[1] = ct_halving_reduce_scatter_cost,
                                  [2] = ct_ring_reduce_scatter_cost,
                                  [3] = ct_doubling_reduce_scatter_cost,
                                  [4] = ct_reduce_then_scatter_cost}},
    [COLLTUNE_REDUCE_SCATTER_BLOCK] = {.last = 4},
    [COLLTUNE_SCAN] = {3, {[1] = ct_doubling_scan_cost}},
    [COLLTUNE_SCATTER] = {5, {[1] = ct_binomial_blocks_cost}},
    [COLLTUNE_SCATTERV] = {4, {[1] = ct_flat_tree_cost}},
};

void ct_add_intelmpi_presets(ct_catalog *catalog)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        for (int id = 1; id <= PRESETS[each].last; id++) {
            ct_algorithm preset = {each, .id = id,
                                   .cost = id <= MOST_DESCRIBED ? PRESETS[each].costs[id] : NULL};
            snprintf(preset.name, sizeof preset.name, CT_INTELMPI_PRESET "%d", id);
            CT_APPEND(*catalog, preset);
        }
    }
}
