/* What the probe and the tuner must agree on about MPICH. */
#ifndef CT_MPICH_NAMES_H
#define CT_MPICH_NAMES_H

#include "src/core/trials.h"

#include <string.h>

/* The facts that hold the install's built-in decision trees, in lines of any length. */
#define CT_FACT_MAIN_TREE "main_tree"
#define CT_FACT_DEVICE_TREE "device_tree"

/* The algorithms whose preconditions and parameters are known, which a file must get right:
 *   X(collective, name, pattern, precondition, variable for k, variable for chunk_size,
 *     the leaf's other parameters, as MPICH's variables have them by default)
 * Left out are those that only call other collectives (nb, smp), and those that need something
 * which is rare or which a file cannot test. Alltoall's k_brucks and allgather's recexch_doubling
 * and recexch_halving corrupt datatypes with gaps. */
#define CT_MPICH_ALGORITHMS(X)                                                                     \
    X(ALLGATHER, "brucks", ct_bruck_allgather_cost, NULL, "", "", "")                              \
    X(ALLGATHER, "k_brucks", ct_bruck_allgather_cost, NULL, "BRUCKS_KVAL", "", "")                 \
    X(ALLGATHER, "osu_direct", ct_flat_alltoall_cost, NULL, "", "", "")                            \
    X(ALLGATHER, "osu_direct_spread", ct_flat_alltoall_cost, NULL, "", "", "")                     \
    X(ALLGATHER, "recursive_doubling", ct_doubling_allgather_cost, ct_needs_power_of_two, "", "",  \
      "")                                                                                          \
    X(ALLGATHER, "ring", ct_ring_allgather_cost, NULL, "", "", "")                                 \
    X(ALLGATHERV, "brucks", ct_bruck_allgather_cost, NULL, "", "", "")                             \
    X(ALLGATHERV, "recursive_doubling", ct_doubling_allgather_cost, ct_needs_power_of_two, "", "", \
      "")                                                                                          \
    X(ALLGATHERV, "ring", ct_ring_allgather_cost, NULL, "", "", "")                                \
    X(ALLREDUCE, "recursive_doubling", ct_doubling_allreduce_cost, NULL, "", "", "")               \
    X(ALLREDUCE, "recursive_multiplying", ct_doubling_allreduce_cost, NULL,                        \
      "RECURSIVE_MULTIPLYING_KVAL", "", "")                                                        \
    X(ALLREDUCE, "reduce_scatter_allgather", ct_rabenseifner_allreduce_cost,                       \
      ct_needs_element_per_core_rank, "", "", "")                                                  \
    X(ALLREDUCE, "k_reduce_scatter_allgather", ct_rabenseifner_allreduce_cost, NULL,               \
      "RECEXCH_KVAL", "", "single_phase_recv=0")                                                   \
    X(ALLREDUCE, "recexch", ct_doubling_allreduce_cost, NULL, "RECEXCH_KVAL", "",                  \
      "single_phase_recv=0")                                                                       \
    X(ALLREDUCE, "ring", ct_ring_allreduce_cost, NULL, "", "", "")                                 \
    X(ALLREDUCE, "tree", ct_binomial_up_down_cost, NULL, "TREE_KVAL", "",                          \
      "tree_type=knomial_1 chunk_size=0 buffer_per_child=0")                                       \
    X(ALLTOALL, "brucks", ct_bruck_alltoall_cost, NULL, "", "", "")                                \
    X(ALLTOALL, "pairwise", ct_pairwise_alltoall_cost, NULL, "", "", "")                           \
    X(ALLTOALL, "scattered", ct_flat_alltoall_cost, NULL, "", "", "")                              \
    X(BARRIER, "dissemination", ct_dissemination_barrier_cost, NULL, "", "", "")                   \
    X(BARRIER, "k_dissemination", ct_dissemination_barrier_cost, NULL, "DISSEM_KVAL", "", "")      \
    X(BCAST, "binomial", ct_binomial_tree_cost, NULL, "", "", "")                                  \
    X(BCAST, "scatter_recursive_doubling_allgather", ct_scatter_doubling_bcast_cost, NULL, "", "", \
      "")                                                                                          \
    X(BCAST, "scatter_ring_allgather", ct_scatter_ring_bcast_cost, NULL, "", "", "")               \
    X(BCAST, "pipelined_tree", ct_binary_tree_cost, NULL, "", "TREE_PIPELINE_CHUNK_SIZE",          \
      "tree_type=kary k=2 is_non_blocking=1 recv_pre_posted=0")                                    \
    X(REDUCE, "binomial", ct_binomial_tree_cost, NULL, "", "", "")                                 \
    X(REDUCE, "reduce_scatter_gather", ct_rabenseifner_reduce_cost,                                \
      ct_needs_element_per_core_rank, "", "", "")                                                  \
    X(REDUCE_SCATTER, "pairwise", ct_ring_reduce_scatter_cost, NULL, "", "", "")                   \
    X(REDUCE_SCATTER, "recursive_doubling", ct_doubling_reduce_scatter_cost, NULL, "", "", "")     \
    X(REDUCE_SCATTER, "recursive_halving", ct_halving_reduce_scatter_cost, NULL, "", "", "")       \
    X(REDUCE_SCATTER_BLOCK, "pairwise", ct_ring_reduce_scatter_cost, NULL, "", "", "")             \
    X(REDUCE_SCATTER_BLOCK, "recursive_doubling", ct_doubling_reduce_scatter_cost, NULL, "", "",   \
      "")                                                                                          \
    X(REDUCE_SCATTER_BLOCK, "recursive_halving", ct_halving_reduce_scatter_cost, NULL, "", "", "") \
    X(SCAN, "recursive_doubling", ct_doubling_scan_cost, NULL, "", "", "")                         \
    CT_MPICH_NONBLOCKING_ALGORITHMS(X)

/* Left out are ialltoall's sched_brucks and ibcast's segments, which corrupt datatypes with gaps,
 * and ireduce's tsp_ring and the tsp_ algorithms of ibarrier, igather and iscatter, whose leaves do
 * not read their parameters. A rule for iscan or ireduce_scatter_block holds at every size, so
 * those have only what MPICH itself runs on huge calls. */
#define CT_MPICH_NONBLOCKING_ALGORITHMS(X)                                                        \
    X(IALLGATHER, "sched_brucks", ct_bruck_allgather_cost, NULL, "", "", "")                      \
    X(IALLGATHER, "sched_recursive_doubling", ct_doubling_allgather_cost, ct_needs_power_of_two,  \
      "", "", "")                                                                                 \
    X(IALLGATHER, "sched_ring", ct_ring_allgather_cost, NULL, "", "", "")                         \
    X(IALLGATHERV, "sched_brucks", ct_bruck_allgather_cost, NULL, "", "", "")                     \
    X(IALLGATHERV, "sched_recursive_doubling", ct_doubling_allgather_cost, ct_needs_power_of_two, \
      "", "", "")                                                                                 \
    X(IALLGATHERV, "sched_ring", ct_ring_allgather_cost, NULL, "", "", "")                        \
    X(IALLREDUCE, "sched_recursive_doubling", ct_doubling_allreduce_cost, NULL, "", "", "")       \
    X(IALLREDUCE, "sched_reduce_scatter_allgather", ct_rabenseifner_allreduce_cost,               \
      ct_needs_element_per_core_rank, "", "", "")                                                 \
    X(IALLREDUCE, "sched_smp", NULL, ct_needs_two_levels, "", "", "")                             \
    X(IALLREDUCE, "tsp_recexch_single_buffer", ct_doubling_allreduce_cost, NULL, "RECEXCH_KVAL",  \
      "", "")                                                                                     \
    X(IALLREDUCE, "tsp_ring", ct_ring_allreduce_cost, NULL, "", "", "")                           \
    X(IALLTOALL, "sched_pairwise", ct_pairwise_alltoall_cost, NULL, "", "", "")                   \
    X(IALLTOALL, "sched_permuted_sendrecv", ct_flat_alltoall_cost, NULL, "", "", "")              \
    X(IBCAST, "sched_binomial", ct_binomial_tree_cost, NULL, "", "", "")                          \
    X(IBCAST, "sched_scatter_recursive_doubling_allgather", ct_scatter_doubling_bcast_cost,       \
      ct_needs_power_of_two, "", "", "")                                                          \
    X(IBCAST, "sched_scatter_ring_allgather", ct_scatter_ring_bcast_cost, NULL, "", "", "")       \
    X(IBCAST, "tsp_ring", ct_pipeline_cost, NULL, "", "", "chunk_size=0")                         \
    X(IBCAST, "tsp_tree", ct_binary_tree_cost, NULL, "", "", "tree_type=kary k=2 chunk_size=0")   \
    X(IREDUCE, "sched_binomial", ct_binomial_tree_cost, NULL, "", "", "")                         \
    X(IREDUCE, "sched_reduce_scatter_gather", ct_rabenseifner_reduce_cost,                        \
      ct_needs_element_per_core_rank, "", "", "")                                                 \
    X(IREDUCE, "tsp_tree", ct_binary_tree_cost, NULL, "", "TREE_PIPELINE_CHUNK_SIZE",             \
      "tree_type=kary k=2 buffer_per_child=0")                                                    \
    X(IREDUCE_SCATTER, "sched_pairwise", ct_ring_reduce_scatter_cost, NULL, "", "", "")           \
    X(IREDUCE_SCATTER, "sched_recursive_doubling", ct_doubling_reduce_scatter_cost, NULL, "", "", \
      "")                                                                                         \
    X(IREDUCE_SCATTER, "sched_recursive_halving", ct_halving_reduce_scatter_cost, NULL, "", "",   \
      "")                                                                                         \
    X(IREDUCE_SCATTER_BLOCK, "sched_pairwise", ct_ring_reduce_scatter_cost, NULL, "", "", "")     \
    X(ISCAN, "sched_recursive_doubling", ct_doubling_scan_cost, NULL, "", "", "")

/* The calls that a file keeps away from an algorithm, and leaves to MPICH's own choice. */
static inline unsigned ct_mpich_guards(colltune_collective collective, const char *algorithm)
{
    static const unsigned guards[CT_BLOCKING_COUNT] = {
        [COLLTUNE_ALLREDUCE] = CT_GUARD_USER_OPS,
        [COLLTUNE_ALLTOALL] = CT_GUARD_IN_PLACE,
        [COLLTUNE_REDUCE] = CT_GUARD_USER_OPS,
        [COLLTUNE_REDUCE_SCATTER] = CT_GUARD_ORDERED_OPS,
        [COLLTUNE_REDUCE_SCATTER_BLOCK] = CT_GUARD_ORDERED_OPS,
    };
    /* In place and with uneven blocks, this one copies between buffers that overlap. */
    bool overlaps =
        ct_blocking_form(collective) == COLLTUNE_REDUCE_SCATTER && strstr(algorithm, "pairwise");
    return guards[ct_blocking_form(collective)] | (overlaps ? CT_GUARD_UNEVEN : 0);
}

#endif
