/* Probes on a cluster as a source. */
#ifndef CT_LIVE_H
#define CT_LIVE_H

#include "tuner/measure/cluster.h"

/* The search must end at `end_s`. */
ct_source *ct_live_open(ct_cluster *cluster, const ct_site *site, double end_s);

/* Lets the source go on for that much longer. */
void ct_live_extend(ct_source *source, double seconds);

/* Fails if no collective that was asked for reaches --max-bytes. */
colltune_status ct_live_check_memory(const ct_cluster *cluster, const ct_site *site,
                                     colltune_error *error);

/* Trades the source's probe for another, running or not, which saves a launch. */
void ct_live_swap_probe(ct_source *source, ct_probe *probe);

/* The largest size that a live calibration covers. */
uint64_t ct_live_max_bytes(const ct_options *options);

#endif
