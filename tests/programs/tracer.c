/* Preloaded into an Open MPI program, it prints each algorithm that rank 0 enters. The algorithms
 * are exported from the MPI library and take only integers and pointers, so one shape of function
 * can pass any of them on. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l

static void announce(const char *name)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (rank && strcmp(rank, "0") == 0)
        dprintf(1, "ran %s\n", name);
}

#define TRACE(name)                                                  \
    int ompi_coll_base_##name(WORDS)                                 \
    {                                                                \
        int (*real)(WORDS) = NULL;                                   \
        *(void **)&real = dlsym(RTLD_NEXT, "ompi_coll_base_" #name); \
        announce(#name);                                             \
        return real(a, b, c, d, e, f, g, h, i, j, k, l);             \
    }

TRACE(allgather_intra_bruck)
TRACE(allgather_intra_ring)
TRACE(allgatherv_intra_basic_default)
TRACE(allgatherv_intra_bruck)
TRACE(allgatherv_intra_neighborexchange)
TRACE(allgatherv_intra_ring)
TRACE(allgatherv_intra_two_procs)
TRACE(allreduce_intra_basic_linear)
TRACE(allreduce_intra_nonoverlapping)
TRACE(allreduce_intra_recursivedoubling)
TRACE(alltoall_intra_bruck)
TRACE(alltoall_intra_pairwise)
TRACE(alltoallv_intra_basic_linear)
TRACE(alltoallv_intra_pairwise)
TRACE(barrier_intra_doublering)
TRACE(barrier_intra_tree)
TRACE(bcast_intra_chain)
TRACE(bcast_intra_pipeline)
TRACE(exscan_intra_recursivedoubling)
TRACE(gather_intra_basic_linear)
TRACE(gather_intra_linear_sync)
TRACE(reduce_intra_chain)
TRACE(reduce_intra_in_order_binary)
TRACE(reduce_scatter_intra_butterfly)
TRACE(reduce_scatter_intra_ring)
TRACE(reduce_scatter_block_intra_butterfly)
TRACE(reduce_scatter_block_intra_recursivedoubling)
TRACE(scan_intra_recursivedoubling)
TRACE(scatter_intra_basic_linear)
TRACE(scatter_intra_linear_nb)
