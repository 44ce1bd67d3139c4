#ifndef CT_LINKS_H
#define CT_LINKS_H

#include "tuner/measure/cluster.h"

/* Times the point-to-point quantities at sizes that double up to `max_bytes`, as far as a small
 * share of the budget allows, then around each jump in their time, and looks for the switches.
 * Fails if the site's earlier timings are of another network. */
colltune_status ct_measure_links(ct_cluster *cluster, ct_probe *probe, ct_site *site,
                                 uint64_t max_bytes, colltune_error *error);

/* Only checks the network, with one timing. */
colltune_status ct_check_network(ct_cluster *cluster, ct_probe *probe, const ct_site *site,
                                 colltune_error *error);

#endif
