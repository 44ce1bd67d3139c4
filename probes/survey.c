#include "probes/survey.h"

#include "probes/cgroup.h"
#include "probes/fields.h"
#include "probes/peers.h"
#include "probes/platform.h"
#include "probes/report.h"
#include "src/core/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static double rank_memory_bytes(int sharers)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    double free_bytes = 1024 * ct_read_limit("/proc/meminfo", "MemAvailable");
    return fmin((double)limit.rlim_cur, fmin(free_bytes, ct_cgroup_memory_bytes()) / sharers);
}

static void report_hosts(const ct_tree *leaders, bool with_links)
{
    typedef char host[MPI_MAX_PROCESSOR_NAME];
    host own = "";
    int length = 0;
    MPI_Get_processor_name(own, &length);
    host *all = ct_allocate(leaders->rank == 0 ? (size_t)leaders->ranks : 0, sizeof(host));
    MPI_Gather(own, sizeof own, MPI_CHAR, all, sizeof own, MPI_CHAR, 0, leaders->comm);
    for (int node = 0; leaders->rank == 0 && node < leaders->ranks; node++)
        ct_reply("fact hosts %s", all[node]);
    if (with_links)
        ct_report_slow_links(leaders, all);
    free(all);
}

static void report_build(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(version, &length);
    ct_reply("fact build %.*s", (int)strcspn(version, "\n"), version);
    ct_reply("fact cpu %s",
             ct_simulated ? "simulated" : ct_read_field("/proc/cpuinfo", "model name").text);
}

ct_seat ct_survey(const ct_tree *world, bool with_links)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world->rank, MPI_INFO_NULL, &comm);
    ct_tree node = ct_tree_over(comm);
    ct_seat seat = {.index_on_node = node.rank};
    MPI_Comm_split(MPI_COMM_WORLD, node.rank == 0 ? 0 : MPI_UNDEFINED, world->rank, &comm);
    if (node.rank == 0) {
        ct_tree leaders = ct_tree_over(comm);
        seat.node = leaders.rank;
        ct_reply("fact nodes %d", leaders.ranks);
        report_hosts(&leaders, with_links && !ct_simulated);
        MPI_Comm_free(&leaders.comm);
    }
    ct_tree_share(&node, &seat.node, sizeof seat.node);

    double negated[] = {-node.ranks, -rank_memory_bytes(ct_simulated ? world->ranks : node.ranks)};
    ct_tree_max(world, negated, 2);
    ct_reply("fact ranks %d", world->ranks);
    ct_reply("fact ppn %.0f", -negated[0]);
    ct_reply("fact memory %.0f", -negated[1]);
    if (world->rank == 0)
        report_build();
    MPI_Comm_free(&node.comm);
    return seat;
}
