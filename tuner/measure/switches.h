/* Finds out what the models need to know of the switches between an allocation's nodes. */
#ifndef CT_MEASURE_SWITCHES_H
#define CT_MEASURE_SWITCHES_H

#include "tuner/measure/cluster.h"

/* Adds to `results` the hops over growing distances, unless the site has them as far out, and the
 * leaf size that Slurm gives, if it is news. The models can do without either, so it fails only if
 * it cannot leave the probe running. */
colltune_status ct_measure_switches(ct_cluster *cluster, ct_probe *probe, const ct_site *site,
                                    ct_records *results, colltune_error *error);

#endif
