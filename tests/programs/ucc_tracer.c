/* Preloaded into an Open MPI program, it prints the algorithms of UCC that rank 0 starts, and the
 * non-blocking broadcasts that it leaves to Open MPI. They take only integers and pointers. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS long a, long b, long c, long d, long e, long f, long g

static void *announce(const char *name, const char *library, const char *symbol)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (rank && strcmp(rank, "0") == 0)
        dprintf(1, "ran %s\n", name);
    return dlsym(dlopen(library, RTLD_LAZY | RTLD_NOLOAD), symbol);
}

#define TRACE(name, library, symbol)                        \
    int symbol(WORDS)                                       \
    {                                                       \
        int (*real)(WORDS) = NULL;                          \
        *(void **)&real = announce(name, library, #symbol); \
        return real(a, b, c, d, e, f, g);                   \
    }

#define TRACE_UCC(name) TRACE(#name, "libucc_tl_ucp.so.1", ucc_tl_ucp_##name##_init)

TRACE_UCC(allgather_bruck)
TRACE_UCC(allgatherv_ring)
TRACE_UCC(allreduce_ring)
TRACE_UCC(alltoall_bruck)
TRACE_UCC(bcast_dbt)
TRACE_UCC(bcast_knomial)
TRACE_UCC(bcast_sag_knomial)
TRACE_UCC(reduce_scatter_knomial)
TRACE_UCC(reduce_scatterv_ring)
TRACE("libnbc_ibcast", "libmpi.so.40", ompi_coll_libnbc_ibcast)
