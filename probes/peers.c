#include "probes/peers.h"

#include "probes/platform.h"
#include "probes/report.h"
#include "src/core/memory.h"

#include <math.h>
#include <string.h>

/* Long enough for the bandwidth to count, and not the number of switches. */
enum { MESSAGE_BYTES = 128 << 10, FIRST_TRIPS = 2, SECOND_TRIPS = 6, MOST_NAMED = 8 };

/* A link at half its rate stays a little under twice the time. */
static const double MUCH_SLOWER = 1.7;

/* Link i joins node i and the next, round a ring. Returns the best time on node i. */
static double time_link(const ct_tree *leaders, int link, int trips)
{
    bool begins = leaders->rank == link;
    int other = begins ? (link + 1) % leaders->ranks : link;
    char *message = ct_allocate(MESSAGE_BYTES, 1);
    double best_s = INFINITY;
    for (int trip = 0; trip < trips; trip++) {
        double start_s = ct_now_s();
        if (begins)
            MPI_Send(message, MESSAGE_BYTES, MPI_BYTE, other, CT_TAG_DATA, leaders->comm);
        MPI_Recv(message, MESSAGE_BYTES, MPI_BYTE, other, CT_TAG_DATA, leaders->comm,
                 MPI_STATUS_IGNORE);
        if (!begins)
            MPI_Send(message, MESSAGE_BYTES, MPI_BYTE, other, CT_TAG_DATA, leaders->comm);
        best_s = fmin(best_s, ct_now_s() - start_s);
    }
    free(message);
    return best_s;
}

/* Lowers the times of the links that are above `limit_s`. A node takes its two links in the same
 * order as its neighbours: even ones first. All ranks get all times. */
static void time_links(const ct_tree *leaders, double limit_s, int trips, double *times_s)
{
    int own = leaders->rank;
    int before = (own + leaders->ranks - 1) % leaders->ranks;
    int order[] = {own % 2 ? before : own, own % 2 ? own : before};
    double own_s = times_s[own];
    for (int i = 0; i < 2; i++) {
        double time_s =
            times_s[order[i]] > limit_s ? time_link(leaders, order[i], trips) : INFINITY;
        own_s = order[i] == own ? fmin(own_s, time_s) : own_s;
    }
    MPI_Allgather(&own_s, 1, MPI_DOUBLE, times_s, 1, MPI_DOUBLE, leaders->comm);
}

/* The lower quartile, since one bad node spoils two links. */
static double usual_s(const double *times_s, size_t count)
{
    double *sorted = memcpy(ct_allocate(count, sizeof *sorted), times_s, count * sizeof *sorted);
    ct_sort(sorted, count, sizeof *sorted, ct_order_doubles);
    double quartile_s = sorted[count / 4];
    free(sorted);
    return quartile_s;
}

void ct_report_slow_links(const ct_tree *leaders, char (*host_of)[MPI_MAX_PROCESSOR_NAME])
{
    int count = leaders->ranks;
    if (count < 3)
        return;
    double *times_s = ct_allocate((size_t)count, sizeof *times_s);
    for (int i = 0; i < count; i++)
        times_s[i] = INFINITY;
    time_links(leaders, 0, FIRST_TRIPS, times_s);
    double peers_s = usual_s(times_s, (size_t)count);
    double limit_s = MUCH_SLOWER * peers_s;
    time_links(leaders, limit_s, SECOND_TRIPS, times_s);
    for (int i = 0, named = 0; leaders->rank == 0 && i < count && named < MOST_NAMED; i++) {
        int next = (i + 1) % count;
        bool slow_before = times_s[(i + count - 1) % count] > limit_s;
        if (times_s[i] <= limit_s || (!slow_before && times_s[next] > limit_s))
            continue;
        named++;
        ct_reply("fact " CT_FACT_CAVEATS " The link %s%s%s %s is %.1f times slower than its peers, "
                 "which skews this tuning. Mend it or leave it out, and use a new --dir.",
                 slow_before ? "of" : "between ", slow_before ? "" : host_of[i],
                 slow_before ? "" : " and", host_of[slow_before ? i : next], times_s[i] / peers_s);
    }
    free(times_s);
}
