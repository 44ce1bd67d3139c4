#include "src/runtime/sockets.h"

#ifdef CT_HAS_HWLOC
#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <sched.h>

/* From 1, or 0 if the processors lie in more than one. */
static uint16_t number_around(hwloc_topology_t topology, hwloc_const_cpuset_t cpus,
                              hwloc_obj_type_t type)
{
    hwloc_obj_t around = hwloc_get_obj_covering_cpuset(topology, cpus);
    while (around && around->type != type)
        around = around->parent;
    return around ? (uint16_t)(around->logical_index + 1) : 0;
}

/* A cache that spans several NUMA nodes counts as one for each. */
static uint16_t cache_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus)
{
    enum { MOST_CACHES = 1024, MOST_NUMA_NODES = 64 };
    hwloc_obj_t around = hwloc_get_obj_covering_cpuset(topology, cpus);
    int numa_node = around ? hwloc_bitmap_first(around->nodeset) : 0;
    return (uint16_t)(number_around(topology, cpus, HWLOC_OBJ_L3CACHE) % MOST_CACHES +
                      MOST_CACHES * ((unsigned)numa_node % MOST_NUMA_NODES));
}

/* The ranks' processors may be barred to this one, and so must not be left out. */
static void seat_all(const cpu_set_t *bindings, int ranks, ct_seat *seats)
{
    hwloc_topology_t topology = NULL;
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    if (cpus && hwloc_topology_init(&topology) == 0) {
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
        hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_L3CACHE, HWLOC_TYPE_FILTER_KEEP_ALL);
        bool loaded = hwloc_topology_load(topology) == 0;
        for (int rank = 0; loaded && rank < ranks; rank++) {
            hwloc_cpuset_from_glibc_sched_affinity(topology, cpus, &bindings[rank],
                                                   sizeof *bindings);
            seats[rank].socket = number_around(topology, cpus, HWLOC_OBJ_PACKAGE);
            seats[rank].cache = cache_of(topology, cpus);
        }
        hwloc_topology_destroy(topology);
    }
    hwloc_bitmap_free(cpus);
}

/* Reading a wide node's topology is slow, so one rank does it for all, and only if they are bound
 * to different processors. */
void ct_find_socket_and_cache(MPI_Comm node, ct_seat *seat)
{
    int rank = 0;
    int ranks = 0;
    PMPI_Comm_rank(node, &rank);
    PMPI_Comm_size(node, &ranks);
    cpu_set_t own = {0};
    sched_getaffinity(0, sizeof own, &own);
    cpu_set_t *bindings = calloc(rank == 0 ? (size_t)ranks : 1, sizeof *bindings);
    ct_seat *seats = calloc(rank == 0 ? (size_t)ranks : 1, sizeof *seats);
    if (!bindings || !seats) {
        PMPI_Abort(node, MPI_ERR_NO_MEM);
    } else {
        PMPI_Gather(&own, sizeof own, MPI_BYTE, bindings, sizeof own, MPI_BYTE, 0, node);
        if (rank == 0 && memcmp(bindings, bindings + 1, (size_t)(ranks - 1) * sizeof own) != 0)
            seat_all(bindings, ranks, seats);
        PMPI_Scatter(seats, sizeof *seat, MPI_BYTE, seat, sizeof *seat, MPI_BYTE, 0, node);
    }
    free(seats);
    free(bindings);
}
#else
void ct_find_socket_and_cache(MPI_Comm node, ct_seat *seat)
{
    (void)node;
    (void)seat;
}
#endif
