/* SimGrid's SMPI, which simulates a cluster. It takes one algorithm per collective at launch. */
#include "tuner/mpi/adapter.h"
#include "src/algorithms/formulas.h"
#include "src/core/file.h"

#include <string.h>

enum { KIB = 1024, MAX_PLATFORM_BYTES = 256 << 20 };

#define POWER_OF_TWO .needs = ct_needs_power_of_two

/* The algorithms that SMPI took from Open MPI choose their own segment size, by comparing the rank
 * count with a line over the message size. */
static bool ranks_above(const ct_shape *shape, double ranks, double ranks_per_byte)
{
    return shape->ranks > ranks + ranks_per_byte * shape->bytes;
}

static double bcast_pipeline_segment(const ct_shape *shape)
{
    if (!ranks_above(shape, 2.1102, 1.6134e-6))
        return 128 * KIB;
    if (!ranks_above(shape, 1.1787, 2.3679e-6))
        return 64 * KIB;
    return ranks_above(shape, 8.7936, 3.2118e-6) ? 128 * KIB : 16 * KIB;
}

static double reduce_pipeline_segment(const ct_shape *shape)
{
    if (ranks_above(shape, 9.7128, 0.0410 / KIB))
        return KIB;
    return ranks_above(shape, 1.6761, 0.0033 / KIB) ? 32 * KIB : 64 * KIB;
}

static double binomial_segment(const ct_shape *shape)
{
    bool whole = shape->bytes < (shape->ranks < 8 ? 20 : 2) * KIB;
    return !whole && ranks_above(shape, 1.3496, 0.6016 / KIB) ? KIB : 0;
}

static double binary_segment(const ct_shape *shape)
{
    (void)shape;
    return 32 * KIB;
}

static double streaming_segment(const ct_shape *shape)
{
    (void)shape;
    return 8 * KIB;
}

static double split_tree_segment(const ct_shape *shape)
{
    (void)shape;
    return KIB;
}

/* SMPI's selectors (ompi, mpich, impi, mvapich2) are no algorithms, and are left out. */
static const ct_algorithm ALGORITHMS[] = {
    {COLLTUNE_ALLGATHER, "bruck", .cost = ct_bruck_allgather_cost},
    {COLLTUNE_ALLGATHER, "ompi_neighborexchange", .cost = ct_neighbour_allgather_cost,
     .needs = ct_needs_even_ranks, .fallback = "ring"},
    {COLLTUNE_ALLGATHER, "rdb", .cost = ct_doubling_allgather_cost},
    {COLLTUNE_ALLGATHER, "ring", .cost = ct_pairwise_alltoall_cost},

    {COLLTUNE_ALLGATHERV, "mpich_rdb", .cost = ct_doubling_allgather_cost, POWER_OF_TWO},
    {COLLTUNE_ALLGATHERV, "ompi_bruck", .cost = ct_bruck_allgather_cost},
    {COLLTUNE_ALLGATHERV, "ompi_neighborexchange", .cost = ct_neighbour_allgather_cost,
     .needs = ct_needs_even_ranks},
    {COLLTUNE_ALLGATHERV, "ring", .cost = ct_pairwise_alltoall_cost},

    {COLLTUNE_ALLREDUCE, "lr", .cost = ct_ring_allreduce_cost, .needs = ct_needs_element_per_rank,
     .fallback = "redbcast", .hazards = CT_FAILS_ORDERED},
    {COLLTUNE_ALLREDUCE, "rab_rdb", .cost = ct_rabenseifner_allreduce_cost,
     .hazards = CT_FAILS_ORDERED},
    {COLLTUNE_ALLREDUCE, "rdb", .cost = ct_doubling_allreduce_cost},
    {COLLTUNE_ALLREDUCE, "redbcast", .cost = ct_binomial_up_down_cost},

    {COLLTUNE_ALLTOALL, "basic_linear", .cost = ct_flat_alltoall_cost},
    {COLLTUNE_ALLTOALL, "bruck", .cost = ct_bruck_alltoall_cost},
    {COLLTUNE_ALLTOALL, "pair", .cost = ct_pairwise_alltoall_cost, POWER_OF_TWO},
    {COLLTUNE_ALLTOALL, "ring", .cost = ct_pairwise_alltoall_cost},

    {COLLTUNE_ALLTOALLV, "ompi_basic_linear", .cost = ct_flat_alltoall_cost},
    {COLLTUNE_ALLTOALLV, "pair", .cost = ct_pairwise_alltoall_cost, POWER_OF_TWO},
    {COLLTUNE_ALLTOALLV, "ring", .cost = ct_pairwise_alltoall_cost},

    {COLLTUNE_BARRIER, "ompi_basic_linear", .cost = ct_flat_up_down_cost},
    {COLLTUNE_BARRIER, "ompi_bruck", .cost = ct_dissemination_barrier_cost},
    {COLLTUNE_BARRIER, "ompi_doublering", .cost = ct_double_ring_barrier_cost},
    {COLLTUNE_BARRIER, "ompi_recursivedoubling", .cost = ct_doubling_allreduce_cost},
    {COLLTUNE_BARRIER, "ompi_tree", .cost = ct_binomial_up_down_cost},

    {COLLTUNE_BCAST, "NTSB", .cost = ct_binary_tree_cost, .hazards = CT_FAILS_RANKS_DIFFER,
     .own_segment_bytes = streaming_segment},
    {COLLTUNE_BCAST, "NTSL", .cost = ct_pipeline_cost, .hazards = CT_FAILS_RANKS_DIFFER,
     .own_segment_bytes = streaming_segment},
    {COLLTUNE_BCAST, "mvapich2_knomial_intra_node", .cost = ct_knomial_tree_cost},
    {COLLTUNE_BCAST, "binomial_tree", .cost = ct_binomial_tree_cost},
    {COLLTUNE_BCAST, "flattree", .cost = ct_flat_tree_cost},
    {COLLTUNE_BCAST, "ompi_pipeline", .cost = ct_pipeline_cost, .hazards = CT_FAILS_RANKS_DIFFER,
     .own_segment_bytes = bcast_pipeline_segment},
    {COLLTUNE_BCAST, "ompi_split_bintree", .cost = ct_split_binary_tree_cost,
     .hazards = CT_FAILS_RANKS_DIFFER, .own_segment_bytes = split_tree_segment},
    {COLLTUNE_BCAST, "scatter_LR_allgather", .cost = ct_scatter_ring_bcast_cost,
     .hazards = CT_FAILS_RANKS_DIFFER},
    {COLLTUNE_BCAST, "scatter_rdb_allgather", .cost = ct_scatter_doubling_bcast_cost,
     .hazards = CT_FAILS_RANKS_DIFFER},

    {COLLTUNE_GATHER, "ompi_basic_linear", .cost = ct_flat_tree_cost},
    {COLLTUNE_GATHER, "ompi_binomial", .cost = ct_binomial_blocks_cost},
    {COLLTUNE_GATHER, "ompi_linear_sync", .cost = ct_synchronous_gather_cost,
     .hazards = CT_FAILS_RANKS_DIFFER},

    {COLLTUNE_REDUCE, "ompi_basic_linear", .cost = ct_flat_tree_cost},
    {COLLTUNE_REDUCE, "ompi_binary", .cost = ct_binary_tree_cost, .hazards = CT_FAILS_ORDERED,
     .own_segment_bytes = binary_segment},
    {COLLTUNE_REDUCE, "ompi_binomial", .cost = ct_binomial_tree_cost, .hazards = CT_FAILS_ORDERED,
     .own_segment_bytes = binomial_segment},
    {COLLTUNE_REDUCE, "ompi_in_order_binary", .cost = ct_in_order_tree_cost},
    {COLLTUNE_REDUCE, "ompi_pipeline", .cost = ct_pipeline_cost, .hazards = CT_FAILS_ORDERED,
     .own_segment_bytes = reduce_pipeline_segment},
    {COLLTUNE_REDUCE, "scatter_gather", .cost = ct_rabenseifner_reduce_cost, POWER_OF_TWO,
     .hazards = CT_FAILS_ORDERED},

    {COLLTUNE_REDUCE_SCATTER, "ompi_basic_recursivehalving", .cost = ct_halving_reduce_scatter_cost,
     .hazards = CT_FAILS_ORDERED},
    {COLLTUNE_REDUCE_SCATTER, "ompi_butterfly", .cost = ct_butterfly_reduce_scatter_cost},
    {COLLTUNE_REDUCE_SCATTER, "ompi_ring", .cost = ct_ring_reduce_scatter_cost,
     .hazards = CT_FAILS_ORDERED},

    {COLLTUNE_SCATTER, "ompi_basic_linear", .cost = ct_flat_tree_cost},
    {COLLTUNE_SCATTER, "ompi_binomial", .cost = ct_binomial_blocks_cost},
    {COLLTUNE_SCATTER, "ompi_linear_nb", .cost = ct_flat_tree_cost},
};

static void add_algorithms(ct_catalog *catalog)
{
    ct_catalog_extend(catalog, ALGORITHMS, CT_LENGTH(ALGORITHMS));
}

static bool configures(char *const *launcher, const char *setting)
{
    for (; *launcher; launcher++)
        if (strstr(*launcher, setting))
            return true;
    return false;
}

/* Unless the user says otherwise, the default is Open MPI's choice rather than SMPI's naive one,
 * and this machine's speed plays no part. */
static void add_options(char *const *launcher, colltune_collective collective,
                        const colltune_choice *choice, ct_strings *options)
{
    if (!configures(launcher, "smpi/coll-selector:"))
        CT_APPEND(*options, ct_format("--cfg=smpi/coll-selector:ompi"));
    if (!configures(launcher, "smpi/simulate-computation:"))
        CT_APPEND(*options, ct_format("--cfg=smpi/simulate-computation:no"));
    if (!ct_choice_is_default(choice))
        CT_APPEND(*options, ct_format("--cfg=smpi/%s:%s", ct_collectives[collective].name,
                                      choice->algorithm));
}

/* FNV-1a. */
static uint32_t digest(uint32_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619U;
    return hash;
}

/* The platform file and the simulator's settings are the machine. */
static char *describe_machine(char *const *launcher)
{
    uint32_t hash = 2166136261U;
    for (; *launcher; launcher++) {
        char *platform = NULL;
        if (strncmp(*launcher, "--cfg=", 6) == 0)
            hash = digest(hash, *launcher);
        if (strcmp(*launcher, "-platform") == 0 && launcher[1])
            ct_file_read(launcher[1], MAX_PLATFORM_BYTES, &platform, NULL);
        hash = digest(hash, platform ? platform : "");
        free(platform);
    }
    return ct_format("simulated platform %08x", hash);
}

const ct_adapter ct_smpi_adapter = {
    .name = "smpi",
    .launcher = "smpirun",
    .probe = "colltune-probe-smpi",
    .add_algorithms = add_algorithms,
    .simulates = true,
    .add_options = add_options,
    .describe_machine = describe_machine,
};
