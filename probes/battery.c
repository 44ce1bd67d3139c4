#include "probes/battery.h"

#include "probes/conformance/sampling.h"
#include "probes/control.h"
#include "probes/report.h"

/* The choice on each rank count. A rank that is left out has MPI_COMM_NULL. */
typedef struct {
    int most_ranks;
    unsigned guards;
    ct_steering on[CT_MOST_TRIAL_RANKS + 1];
} steerings;

static steerings steer(ct_team *team, const ct_battery *battery)
{
    steerings s = {.most_ranks = team->tree.ranks < battery->most_ranks ? team->tree.ranks
                                                                        : battery->most_ranks};
    for (int ranks = 2; ranks <= s.most_ranks; ranks++) {
        MPI_Comm subgroup = ct_team_subgroup(team, ranks);
        s.on[ranks].comm = MPI_COMM_NULL;
        if (subgroup != MPI_COMM_NULL)
            s.on[ranks] = ct_control_steer_as_file(subgroup, battery->collective, &battery->choice,
                                                   &s.guards);
    }
    return s;
}

/* The cases are shared out among the rank counts. */
static bool passes_here(const ct_battery *battery, ct_trial trial, const steerings *s)
{
    bool right = true;
    for (int ranks = s->most_ranks; ranks >= 2; ranks--) {
        const ct_steering *steering = &s->on[ranks];
        if (steering->comm == MPI_COMM_NULL)
            continue;
        ct_sampler sampler = {battery->collective, trial, s->guards, .ranks = ranks};
        MPI_Comm_rank(steering->comm, &sampler.rank);
        ct_control_engage(steering);
        for (int index = s->most_ranks - ranks; index < battery->cases;
             index += s->most_ranks - 1) {
            ct_case c;
            if (ct_draw_case(&sampler, index, &c))
                right &= ct_case_is_right(&c, steering->comm);
        }
    }
    ct_control_engage(&(ct_steering){0});
    return right;
}

void ct_run_battery(ct_team *team, const ct_battery *battery)
{
    steerings s = steer(team, battery);
    for (ct_trial trial = 0; trial < CT_TRIAL_COUNT; trial++) {
        if (!(battery->trials >> trial & 1))
            continue;
        double wrong = !passes_here(battery, trial, &s);
        ct_tree_max(&team->tree, &wrong, 1);
        ct_reply("trial %d %s", trial, wrong > 0 ? "wrong" : "right");
        ct_tree_share(&team->tree, &wrong, sizeof wrong);
        /* Stray messages may wait on these communicators, or on any that reused their ids. */
        if (wrong > 0)
            s = steer(team, battery);
    }
    for (int ranks = 2; ranks <= s.most_ranks; ranks++)
        if (s.on[ranks].comm != MPI_COMM_NULL)
            MPI_Comm_free(&s.on[ranks].comm);
    /* Rank 0 is about to wait for input, and must not leave a message half sent. */
    ct_tree_max(&team->tree, &(double){0}, 1);
}
