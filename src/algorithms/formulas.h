/* The cost formulas that MPIs' algorithms share. Each lies beside its schedule, if colltune has
 * one. */
#ifndef CT_FORMULAS_H
#define CT_FORMULAS_H

#include "src/algorithms/cost.h"

/* Trees that carry the whole vector, down for a broadcast and up for a reduction. */
ct_cost ct_flat_tree_cost(const ct_shape *shape);
ct_cost ct_chain_cost(const ct_shape *shape);
ct_cost ct_pipeline_cost(const ct_shape *shape);
ct_cost ct_binary_tree_cost(const ct_shape *shape);
ct_cost ct_in_order_tree_cost(const ct_shape *shape);
ct_cost ct_split_binary_tree_cost(const ct_shape *shape);
ct_cost ct_near_binomial_tree_cost(const ct_shape *shape); /* the short distances come first */
ct_cost ct_binomial_tree_cost(const ct_shape *shape);
ct_cost ct_knomial_tree_cost(const ct_shape *shape);
ct_cost ct_flat_up_down_cost(const ct_shape *shape);
ct_cost ct_binomial_up_down_cost(const ct_shape *shape);

/* Schedules that move one block for each rank. */
ct_cost ct_binomial_blocks_cost(const ct_shape *shape);
ct_cost ct_synchronous_gather_cost(const ct_shape *shape);
ct_cost ct_flat_allgather_cost(const ct_shape *shape);
ct_cost ct_ring_allgather_cost(const ct_shape *shape);
ct_cost ct_neighbour_allgather_cost(const ct_shape *shape);
ct_cost ct_doubling_allgather_cost(const ct_shape *shape);
ct_cost ct_folded_allgather_cost(const ct_shape *shape);
ct_cost ct_bruck_allgather_cost(const ct_shape *shape);
ct_cost ct_sparbit_allgather_cost(const ct_shape *shape);
ct_cost ct_flat_alltoall_cost(const ct_shape *shape);
ct_cost ct_pairwise_alltoall_cost(const ct_shape *shape);
ct_cost ct_bruck_alltoall_cost(const ct_shape *shape);
ct_cost ct_scatter_doubling_bcast_cost(const ct_shape *shape);
ct_cost ct_scatter_ring_bcast_cost(const ct_shape *shape);

/* Reductions by exchange, and barriers. */
ct_cost ct_doubling_allreduce_cost(const ct_shape *shape);
ct_cost ct_ring_allreduce_cost(const ct_shape *shape);
ct_cost ct_rabenseifner_allreduce_cost(const ct_shape *shape);
ct_cost ct_rabenseifner_reduce_cost(const ct_shape *shape);
ct_cost ct_reduce_then_scatter_cost(const ct_shape *shape);
ct_cost ct_ring_reduce_scatter_cost(const ct_shape *shape);
ct_cost ct_halving_reduce_scatter_cost(const ct_shape *shape);
ct_cost ct_doubling_reduce_scatter_cost(const ct_shape *shape);
ct_cost ct_butterfly_reduce_scatter_cost(const ct_shape *shape);
ct_cost ct_butterfly_reduce_scatter_block_cost(const ct_shape *shape);
ct_cost ct_doubling_scan_cost(const ct_shape *shape);
ct_cost ct_double_ring_barrier_cost(const ct_shape *shape);
ct_cost ct_dissemination_barrier_cost(const ct_shape *shape);

/* For an algorithm whose schedule is unknown: the least that any schedule must do. */
ct_cost ct_unknown_cost(const ct_shape *shape);

/* Parts of those. */
ct_cost ct_tree_level(const ct_shape *shape, ct_round level, int radix); /* of a k-nomial tree */
ct_cost ct_doubling_blocks_cost(const ct_shape *shape, bool shifts);
ct_cost ct_folded_halving_cost(const ct_shape *shape, bool far_first);
ct_cost ct_rabenseifner_core_cost(const ct_shape *shape, bool everywhere);
ct_cost ct_scatter_then_cost(const ct_shape *shape, ct_formula allgather);

#endif
