#include "src/algorithms/libnbc.h"

#include "src/algorithms/formulas.h"

#include <string.h>

enum { REDUCE_SEGMENT_BYTES = 8192 };

static double chain_segment_bytes(const ct_shape *shape)
{
    return shape->reduces ? REDUCE_SEGMENT_BYTES : CT_LIBNBC_BCAST_SEGMENT_BYTES;
}

/* On the way down, the long distances come last, when the most ranks send at once. */
static ct_cost binomial_allreduce_cost(const ct_shape *shape)
{
    ct_shape down = *shape;
    down.reduces = false;
    return ct_cost_add(ct_binomial_tree_cost(shape), ct_near_binomial_tree_cost(&down));
}

static bool can_halve_toward_root(const ct_shape *shape)
{
    return shape->ranks > 2 && ct_needs_element_per_core_rank(shape);
}

#define CHAIN ct_pipeline_cost, .own_segment_bytes = chain_segment_bytes
#define ELSE(condition, name) .needs = (condition), .fallback = (name)

const ct_algorithm ct_libnbc_algorithms[] = {
    {COLLTUNE_IALLGATHER, "linear", 1, .cost = ct_flat_alltoall_cost},
    {COLLTUNE_IALLGATHER, "recursive_doubling", 2, ct_doubling_allgather_cost,
     ELSE(ct_needs_power_of_two, "linear")},

    {COLLTUNE_IALLREDUCE, "ring", 1, .cost = ct_ring_allreduce_cost},
    {COLLTUNE_IALLREDUCE, "binomial", 2, .cost = binomial_allreduce_cost},
    {COLLTUNE_IALLREDUCE, "rabenseifner", 3, ct_rabenseifner_allreduce_cost,
     ELSE(ct_needs_element_per_core_rank, "ring")},
    {COLLTUNE_IALLREDUCE, "recursive_doubling", 4, .cost = ct_doubling_allreduce_cost},

    {COLLTUNE_IBCAST, "linear", 1, .cost = ct_flat_tree_cost},
    {COLLTUNE_IBCAST, "binomial", 2, .cost = ct_near_binomial_tree_cost},
    {COLLTUNE_IBCAST, "chain", 3, CHAIN},
    {COLLTUNE_IBCAST, "knomial", 4, .cost = ct_knomial_tree_cost},

    {COLLTUNE_IEXSCAN, "linear", 1, .cost = ct_pipeline_cost},
    {COLLTUNE_IEXSCAN, "recursive_doubling", 2, .cost = ct_doubling_scan_cost},

    {COLLTUNE_IREDUCE, "chain", 1, CHAIN},
    {COLLTUNE_IREDUCE, "binomial", 2, .cost = ct_binomial_tree_cost},
    {COLLTUNE_IREDUCE, "rabenseifner", 3, ct_rabenseifner_reduce_cost,
     ELSE(can_halve_toward_root, "chain")},

    {COLLTUNE_ISCAN, "linear", 1, .cost = ct_pipeline_cost},
    {COLLTUNE_ISCAN, "recursive_doubling", 2, .cost = ct_doubling_scan_cost},
};

const int ct_libnbc_algorithm_count = sizeof ct_libnbc_algorithms / sizeof *ct_libnbc_algorithms;

int ct_libnbc_algorithm_find(colltune_collective collective, const char *name)
{
    for (int i = 0; i < ct_libnbc_algorithm_count; i++)
        if (ct_libnbc_algorithms[i].collective == collective &&
            !strcmp(ct_libnbc_algorithms[i].name, name))
            return i;
    return -1;
}
