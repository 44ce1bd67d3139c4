/* The cost of each schedule. One pattern serves every MPI that implements it. */
#ifndef CT_PATTERNS_H
#define CT_PATTERNS_H

#include "models/cost.h"

/* Trees that carry the whole vector, down for a broadcast and up for a reduction (trees.c). */
ct_cost ct_flat_tree(const ct_shape *shape);
ct_cost ct_chain(const ct_shape *shape);
ct_cost ct_pipeline(const ct_shape *shape);
ct_cost ct_binary_tree(const ct_shape *shape);
ct_cost ct_in_order_tree(const ct_shape *shape);
ct_cost ct_split_binary_tree(const ct_shape *shape);
ct_cost ct_near_binomial_tree(const ct_shape *shape); /* the short distances come first */
ct_cost ct_binomial_tree(const ct_shape *shape);      /* subtrees are consecutive ranks */
ct_cost ct_knomial_tree(const ct_shape *shape);
ct_cost ct_flat_up_down(const ct_shape *shape);
ct_cost ct_binomial_up_down(const ct_shape *shape);

/* Schedules that move one block for each rank (blocks.c). */
ct_cost ct_binomial_blocks(const ct_shape *shape);
ct_cost ct_synchronous_gather(const ct_shape *shape);
ct_cost ct_flat_allgather(const ct_shape *shape);
ct_cost ct_ring_allgather(const ct_shape *shape);
ct_cost ct_neighbour_allgather(const ct_shape *shape);
ct_cost ct_doubling_allgather(const ct_shape *shape);
ct_cost ct_folded_allgather(const ct_shape *shape); /* doubling, on a power of two */
ct_cost ct_bruck_allgather(const ct_shape *shape);
ct_cost ct_sparbit_allgather(const ct_shape *shape);
ct_cost ct_flat_alltoall(const ct_shape *shape);
ct_cost ct_pairwise_alltoall(const ct_shape *shape);
ct_cost ct_windowed_alltoall(const ct_shape *shape);
ct_cost ct_bruck_alltoall(const ct_shape *shape);
ct_cost ct_scatter_doubling_bcast(const ct_shape *shape);
ct_cost ct_scatter_folded_bcast(const ct_shape *shape);
ct_cost ct_scatter_ring_bcast(const ct_shape *shape);

/* Gatherv and scatterv (uneven.c). */
ct_cost ct_flat_blocks(const ct_shape *shape);
ct_cost ct_short_blocks_by_tree(const ct_shape *shape);

/* The most bytes in `count` blocks in a row, counted round, that start at a multiple of `step`. */
double ct_shape_heaviest(const ct_shape *shape, int count, int step);

/* Reductions by exchange, and barriers (exchanges.c). */
ct_cost ct_doubling_allreduce(const ct_shape *shape);
ct_cost ct_ring_allreduce(const ct_shape *shape);
ct_cost ct_rabenseifner_allreduce(const ct_shape *shape);
ct_cost ct_rabenseifner_reduce(const ct_shape *shape);
ct_cost ct_reduce_then_scatter(const ct_shape *shape);
ct_cost ct_ring_reduce_scatter(const ct_shape *shape);
ct_cost ct_halving_reduce_scatter(const ct_shape *shape);
ct_cost ct_doubling_reduce_scatter(const ct_shape *shape);
ct_cost ct_butterfly_reduce_scatter(const ct_shape *shape);
ct_cost ct_butterfly_reduce_scatter_block(const ct_shape *shape);
ct_cost ct_doubling_scan(const ct_shape *shape);
ct_cost ct_double_ring_barrier(const ct_shape *shape);
ct_cost ct_dissemination_barrier(const ct_shape *shape);

/* For an algorithm whose schedule is unknown: the least that any schedule must do. */
ct_cost ct_unknown_pattern(const ct_shape *shape);

/* The same call with the vector cut into one block for each rank. */
ct_shape ct_shape_in_blocks(const ct_shape *shape);

/* How many of the numbers below `ranks` have the bit `distance` set. */
double ct_ranks_with_bit(int ranks, int distance);

/* One level of a k-nomial tree. */
ct_cost ct_tree_level(const ct_shape *shape, ct_round level, int radix);

/* How many segments `bytes` is sent in. */
double ct_shape_segments(const ct_shape *shape, double bytes);

#endif
