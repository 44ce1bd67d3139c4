/* The ranks of one layout, cut from the allocation, with a common clock. */
#ifndef CT_TEAM_H
#define CT_TEAM_H

#include "probes/tree.h"
#include "src/core/trials.h"

typedef struct {
    colltune_layout layout;
    bool member;
    ct_tree tree;
    double offset_s; /* add it to rank 0's clock to get this rank's */
    int subgroup_count;
    MPI_Comm subgroups[CT_MOST_TRIAL_RANKS - 1]; /* of 2 ranks, 3 ranks, and so on */
    /* On rank 0: */
    double lead_s;     /* how far ahead a common start must be set */
    double stale_at_s; /* when the clocks may have drifted apart */
} ct_team;

/* Where a rank is in the allocation. Rank 0 is the first rank of node 0. */
typedef struct {
    int node;
    int index_on_node;
} ct_seat;

/* Collective over the whole allocation. Members are numbered node by node. */
ct_team ct_team_form(colltune_layout layout, ct_seat seat);

/* Keeps ranks that were asleep busy until processors have sped up and the scheduler has spread
 * them out, and learns how far ahead a common start must be set. */
void ct_team_warm_up(ct_team *team);

/* The time of a round trip through the team, which shows whether a neighbour disturbs it. It also
 * cuts back a lead that grew during a disturbance. Meaningful on rank 0. */
double ct_team_pulse_s(ct_team *team);

/* A few of the members, or MPI_COMM_NULL on the others. Collective over the team. */
MPI_Comm ct_team_subgroup(ct_team *team, int ranks);

void ct_team_set_clocks(ct_team *team);
void ct_team_disband(ct_team *team);

#endif
