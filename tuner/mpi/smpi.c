/* SimGrid's SMPI, which simulates a cluster. It takes one algorithm per collective at launch. */
#include "models/patterns.h"
#include "src/file.h"
#include "tuner/mpi/adapter.h"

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
    {COLLTUNE_ALLGATHER, "bruck", .pattern = ct_bruck_allgather},
    {COLLTUNE_ALLGATHER, "ompi_neighborexchange", .pattern = ct_neighbour_allgather,
     .needs = ct_needs_even_ranks, .fallback = "ring"},
    {COLLTUNE_ALLGATHER, "rdb", .pattern = ct_doubling_allgather},
    {COLLTUNE_ALLGATHER, "ring", .pattern = ct_pairwise_alltoall},

    {COLLTUNE_ALLGATHERV, "mpich_rdb", .pattern = ct_doubling_allgather, POWER_OF_TWO},
    {COLLTUNE_ALLGATHERV, "ompi_bruck", .pattern = ct_bruck_allgather},
    {COLLTUNE_ALLGATHERV, "ompi_neighborexchange", .pattern = ct_neighbour_allgather,
     .needs = ct_needs_even_ranks},
    {COLLTUNE_ALLGATHERV, "ring", .pattern = ct_pairwise_alltoall},

    {COLLTUNE_ALLREDUCE, "lr", .pattern = ct_ring_allreduce, .needs = ct_needs_element_per_rank,
     .fallback = "redbcast", .hazards = CT_FAILS_ORDERED},
    {COLLTUNE_ALLREDUCE, "rab_rdb", .pattern = ct_rabenseifner_allreduce,
     .hazards = CT_FAILS_ORDERED},
    {COLLTUNE_ALLREDUCE, "rdb", .pattern = ct_doubling_allreduce},
    {COLLTUNE_ALLREDUCE, "redbcast", .pattern = ct_binomial_up_down},

    {COLLTUNE_ALLTOALL, "basic_linear", .pattern = ct_flat_alltoall},
    {COLLTUNE_ALLTOALL, "bruck", .pattern = ct_bruck_alltoall},
    {COLLTUNE_ALLTOALL, "pair", .pattern = ct_pairwise_alltoall, POWER_OF_TWO},
    {COLLTUNE_ALLTOALL, "ring", .pattern = ct_pairwise_alltoall},

    {COLLTUNE_ALLTOALLV, "ompi_basic_linear", .pattern = ct_flat_alltoall},
    {COLLTUNE_ALLTOALLV, "pair", .pattern = ct_pairwise_alltoall, POWER_OF_TWO},
    {COLLTUNE_ALLTOALLV, "ring", .pattern = ct_pairwise_alltoall},

    {COLLTUNE_BARRIER, "ompi_basic_linear", .pattern = ct_flat_up_down},
    {COLLTUNE_BARRIER, "ompi_bruck", .pattern = ct_dissemination_barrier},
    {COLLTUNE_BARRIER, "ompi_doublering", .pattern = ct_double_ring_barrier},
    {COLLTUNE_BARRIER, "ompi_recursivedoubling", .pattern = ct_doubling_allreduce},
    {COLLTUNE_BARRIER, "ompi_tree", .pattern = ct_binomial_up_down},

    {COLLTUNE_BCAST, "NTSB", .pattern = ct_binary_tree, .hazards = CT_FAILS_RANKS_DIFFER,
     .own_segment_bytes = streaming_segment},
    {COLLTUNE_BCAST, "NTSL", .pattern = ct_pipeline, .hazards = CT_FAILS_RANKS_DIFFER,
     .own_segment_bytes = streaming_segment},
    {COLLTUNE_BCAST, "mvapich2_knomial_intra_node", .pattern = ct_knomial_tree},
    {COLLTUNE_BCAST, "binomial_tree", .pattern = ct_binomial_tree},
    {COLLTUNE_BCAST, "flattree", .pattern = ct_flat_tree},
    {COLLTUNE_BCAST, "ompi_pipeline", .pattern = ct_pipeline, .hazards = CT_FAILS_RANKS_DIFFER,
     .own_segment_bytes = bcast_pipeline_segment},
    {COLLTUNE_BCAST, "ompi_split_bintree", .pattern = ct_split_binary_tree,
     .hazards = CT_FAILS_RANKS_DIFFER, .own_segment_bytes = split_tree_segment},
    {COLLTUNE_BCAST, "scatter_LR_allgather", .pattern = ct_scatter_ring_bcast,
     .hazards = CT_FAILS_RANKS_DIFFER},
    {COLLTUNE_BCAST, "scatter_rdb_allgather", .pattern = ct_scatter_doubling_bcast,
     .hazards = CT_FAILS_RANKS_DIFFER},

    {COLLTUNE_GATHER, "ompi_basic_linear", .pattern = ct_flat_tree},
    {COLLTUNE_GATHER, "ompi_binomial", .pattern = ct_binomial_blocks},
    {COLLTUNE_GATHER, "ompi_linear_sync", .pattern = ct_synchronous_gather,
     .hazards = CT_FAILS_RANKS_DIFFER},

    {COLLTUNE_REDUCE, "ompi_basic_linear", .pattern = ct_flat_tree},
    {COLLTUNE_REDUCE, "ompi_binary", .pattern = ct_binary_tree, .hazards = CT_FAILS_ORDERED,
     .own_segment_bytes = binary_segment},
    {COLLTUNE_REDUCE, "ompi_binomial", .pattern = ct_binomial_tree, .hazards = CT_FAILS_ORDERED,
     .own_segment_bytes = binomial_segment},
    {COLLTUNE_REDUCE, "ompi_in_order_binary", .pattern = ct_in_order_tree},
    {COLLTUNE_REDUCE, "ompi_pipeline", .pattern = ct_pipeline, .hazards = CT_FAILS_ORDERED,
     .own_segment_bytes = reduce_pipeline_segment},
    {COLLTUNE_REDUCE, "scatter_gather", .pattern = ct_rabenseifner_reduce, POWER_OF_TWO,
     .hazards = CT_FAILS_ORDERED},

    {COLLTUNE_REDUCE_SCATTER, "ompi_basic_recursivehalving", .pattern = ct_halving_reduce_scatter,
     .hazards = CT_FAILS_ORDERED},
    {COLLTUNE_REDUCE_SCATTER, "ompi_butterfly", .pattern = ct_butterfly_reduce_scatter},
    {COLLTUNE_REDUCE_SCATTER, "ompi_ring", .pattern = ct_ring_reduce_scatter,
     .hazards = CT_FAILS_ORDERED},

    {COLLTUNE_SCATTER, "ompi_basic_linear", .pattern = ct_flat_tree},
    {COLLTUNE_SCATTER, "ompi_binomial", .pattern = ct_binomial_blocks},
    {COLLTUNE_SCATTER, "ompi_linear_nb", .pattern = ct_flat_tree},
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
