#include "probes/team.h"

#include "probes/platform.h"
#include "src/core/memory.h"

#include <math.h>

enum { CLOCK_EXCHANGES = 6 };

/* Clocks drift by about a microsecond a second. Setting them takes at most 2% of the time. */
static const double FRESH_FOR_S = 0.05;
static const double FRESH_FOR_SETTINGS = 50;

/* A new team has connections to make. An old one has only slept. */
static const double WARM_UP_S = 0.03;
static const double WAKING_S = 0.01;

static const double SHORTEST_LEAD_S = 5e-6;
enum { PULSE_TRIPS = 3, MOST_LEAD_IN_TRIPS = 8 };

ct_team ct_team_form(colltune_layout layout, ct_seat seat)
{
    ct_team team = {.layout = layout,
                    .member = seat.node < layout.nodes && seat.index_on_node < layout.ppn};
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, team.member ? 0 : MPI_UNDEFINED,
                   seat.node * layout.ppn + seat.index_on_node, &comm);
    if (team.member)
        team.tree = ct_tree_over(comm);
    return team;
}

/* The parent read its clock between our two readings, so each exchange bounds the offset. */
static double offset_from_root(const ct_tree *tree)
{
    double least_s = -INFINITY;
    double most_s = INFINITY;
    double parent[2] = {0}; /* its clock, and its own offset */
    for (int i = 0; i < CLOCK_EXCHANGES; i++) {
        double before_s = ct_now_s();
        MPI_Sendrecv(NULL, 0, MPI_BYTE, tree->parent, CT_TAG_CLOCK, parent, 2, MPI_DOUBLE,
                     tree->parent, CT_TAG_CLOCK, tree->comm, MPI_STATUS_IGNORE);
        most_s = fmin(most_s, ct_now_s() - parent[0]);
        least_s = fmax(least_s, before_s - parent[0]);
    }
    bool same_clock = least_s <= 0 && most_s >= 0;
    return parent[1] + (same_clock ? 0 : (least_s + most_s) / 2);
}

static void tell_time(const ct_team *team, int child)
{
    for (int i = 0; i < CLOCK_EXCHANGES; i++) {
        MPI_Recv(NULL, 0, MPI_BYTE, child, CT_TAG_CLOCK, team->tree.comm, MPI_STATUS_IGNORE);
        double mine[2] = {ct_now_s(), team->offset_s};
        MPI_Send(mine, 2, MPI_DOUBLE, child, CT_TAG_CLOCK, team->tree.comm);
    }
}

void ct_team_set_clocks(ct_team *team)
{
    double start_s = ct_now_s();
    if (!ct_simulated && team->tree.rank != 0)
        team->offset_s = offset_from_root(&team->tree);
    for (int i = 0; !ct_simulated && i < team->tree.child_count; i++)
        tell_time(team, team->tree.children[i]);
    double nothing = 0;
    ct_tree_max(&team->tree, &nothing, 1);
    double end_s = ct_now_s();
    team->stale_at_s = end_s + fmax(FRESH_FOR_S, FRESH_FOR_SETTINGS * (end_s - start_s));
}

/* The median of round trips through the team, which go on for `length_s`, and for `least` trips. */
static double median_trip_s(const ct_team *team, size_t least, double length_s)
{
    enum { MOST_TRIPS = 400 };
    double trips_s[MOST_TRIPS];
    double end_s = ct_now_s() + length_s;
    size_t trips = 0;
    for (double more = 1; more > 0; trips++) {
        double start_s = ct_now_s();
        more = !ct_simulated && (start_s < end_s || trips + 1 < least) && trips + 1 < MOST_TRIPS;
        ct_tree_share(&team->tree, &more, sizeof more);
        ct_tree_max(&team->tree, &(double){0}, 1);
        trips_s[trips] = ct_now_s() - start_s;
    }
    ct_sort(trips_s, trips, sizeof(double), ct_order_doubles);
    return trips_s[trips / 2];
}

void ct_team_warm_up(ct_team *team)
{
    double trip_s = median_trip_s(team, 1, team->lead_s == 0 ? WARM_UP_S : WAKING_S);
    if (team->lead_s == 0)
        team->lead_s = 2 * trip_s + SHORTEST_LEAD_S;
}

double ct_team_pulse_s(ct_team *team)
{
    if (ct_simulated)
        return 0;
    double trip_s = median_trip_s(team, PULSE_TRIPS, 0);
    team->lead_s = fmin(team->lead_s, MOST_LEAD_IN_TRIPS * trip_s + SHORTEST_LEAD_S);
    return trip_s;
}

/* Short of the whole team, ranks are dealt out to the nodes in turn. That spans the nodes, in an
 * order which an algorithm for several levels must undo. */
MPI_Comm ct_team_subgroup(ct_team *team, int ranks)
{
    int rank = team->tree.rank;
    int dealt = rank % team->layout.ppn * team->layout.nodes + rank / team->layout.ppn;
    for (int size = team->subgroup_count + 2; size <= ranks; size++)
        MPI_Comm_split(team->tree.comm, dealt < size ? 0 : MPI_UNDEFINED,
                       size == team->tree.ranks ? rank : dealt,
                       &team->subgroups[team->subgroup_count++]);
    return team->subgroups[ranks - 2];
}

void ct_team_disband(ct_team *team)
{
    for (int i = 0; i < team->subgroup_count; i++)
        if (team->subgroups[i] != MPI_COMM_NULL)
            MPI_Comm_free(&team->subgroups[i]);
    if (team->member)
        MPI_Comm_free(&team->tree.comm);
}
