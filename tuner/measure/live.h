/* Probes on a cluster as a source. */
#ifndef CT_LIVE_H
#define CT_LIVE_H

#include "tuner/measure/cluster.h"

/* It borrows the probe, and starts that again if need be. It has time until the budget ends. */
ct_source *ct_live_open(ct_cluster *cluster, ct_probe *probe, const ct_site *site);

/* Gives the source time until then. */
void ct_live_allow(ct_source *source, double end_s);

/* Fails if no collective that was asked for reaches --max-bytes. */
colltune_status ct_live_check_memory(const ct_cluster *cluster, const ct_site *site,
                                     colltune_error *error);

/* The largest size that a live calibration covers. */
uint64_t ct_live_max_bytes(const ct_options *options);

#endif
