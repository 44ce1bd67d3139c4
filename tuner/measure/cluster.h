/* The allocation that a command runs in, and what launching and timing cost there. */
#ifndef CT_CLUSTER_H
#define CT_CLUSTER_H

#include "tuner/measure/probe.h"
#include "tuner/measure/quiet.h"

typedef struct {
    const ct_options *options;
    ct_launch launch;
    int launch_id; /* of the latest, counting on from those in the store */
    colltune_layout layout;
    double memory_bytes;
    double launch_s;           /* to start and to end a probe */
    double end_s;              /* of the budget, on ct_clock_s */
    double seconds_each;       /* that one choice gets for one call */
    ct_layout_times overheads; /* around each call, as learned so far */
    ct_quiet quiet;
} ct_cluster;

/* Starts the budget and the first probe, and begins a run of the site. The caller closes both,
 * also on failure. */
colltune_status ct_cluster_open(const ct_options *options, ct_site *site, ct_cluster *cluster,
                                ct_probe *probe, colltune_error *error);

/* The two halves of that. The second fails with COLLTUNE_ERR_INPUT, and stores nothing, if the site
 * is of another MPI or machine. */
colltune_status ct_cluster_start(const ct_options *options, ct_cluster *cluster, ct_probe *probe,
                                 colltune_error *error);
colltune_status ct_cluster_enrol(ct_cluster *cluster, const ct_probe *probe, ct_site *site,
                                 colltune_error *error);

void ct_cluster_close(ct_cluster *cluster);

bool ct_cluster_can_run(const ct_cluster *cluster, const colltune_call *call);

/* Starts the probe unless it is running, or that would take until `end_s`. It is no failure if the
 * budget ends during the launch. */
colltune_status ct_cluster_relaunch(ct_cluster *cluster, ct_probe *probe, double end_s,
                                    colltune_error *error);

/* Stops the probe. Later launches load the tuning files in `directory`, or none for NULL. */
void ct_cluster_switch(ct_cluster *cluster, ct_probe *probe, const char *directory);

/* What each timed call costs beyond its own time. */
double ct_cluster_overhead_s(const ct_cluster *cluster, colltune_layout layout);

/* The wall time of timing one choice whose call takes `time_s`. */
double ct_cluster_price_s(const ct_cluster *cluster, colltune_layout layout, double time_s);

/* The same for a step of paired samples. */
double ct_cluster_paired_price_s(const ct_cluster *cluster, const ct_step *step);

/* Times a collective while no neighbour disturbs it, and gives up if that takes far longer than
 * expected or passes `deadline_s`. If no quiet moment comes before `end_s`, it answers with samples
 * that are right but have no repeats. */
ct_response ct_cluster_time(ct_cluster *cluster, ct_probe *probe, const ct_step *step, double end_s,
                            double deadline_s, ct_sample *samples);

#endif
