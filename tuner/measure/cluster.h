/* The allocation that a command runs in, and what launching and timing cost there. */
#ifndef CT_CLUSTER_H
#define CT_CLUSTER_H

#include "tuner/measure/probe.h"

typedef struct {
    colltune_layout layout;
    double seconds;
} ct_overhead;

typedef struct {
    const ct_options *options;
    ct_launch launch; /* of the search */
    colltune_layout layout;
    bool enrolled; /* its results may go into the site's store */
    double memory_bytes;
    double launch_s;                /* to start and to end a probe */
    double end_s;                   /* of the budget, on ct_clock_s */
    double seconds_each;            /* that one choice gets for one call */
    CT_LIST(ct_overhead) overheads; /* around each call, as learned so far */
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

/* The wall time of timing one choice whose call takes `time_s`. */
double ct_cluster_price_s(const ct_cluster *cluster, colltune_layout layout, double time_s);

/* Times a collective, and gives up if that takes far longer than expected or passes `deadline_s`.
 */
ct_response ct_cluster_time(ct_cluster *cluster, ct_probe *probe, const ct_step *step,
                            double deadline_s, ct_sample *samples);

#endif
