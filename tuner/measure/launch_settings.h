/* Launches of an MPI that reads its choice of algorithms only when it starts. With any other MPI
 * these functions change nothing. */
#ifndef CT_LAUNCH_SETTINGS_H
#define CT_LAUNCH_SETTINGS_H

#include "tuner/measure/cluster.h"

bool ct_is_chosen_at_launch(const ct_site *site, const ct_algorithm *algorithm);

/* Gives the launch the settings under which the choice can be timed. Returns whether it needed
 * others than it had. */
bool ct_launch_choose(ct_launch *launch, const ct_site *site, colltune_collective collective,
                      const colltune_choice *choice);

/* The same for the cluster's launches. It stops a probe that has the wrong settings. */
void ct_cluster_choose(ct_cluster *cluster, ct_probe *probe, const ct_site *site,
                       colltune_collective collective, const colltune_choice *choice);

/* Has the probe run with these NAME=VALUE lines. It is no failure if it does not start: the
 * settings may be at fault. */
colltune_status ct_cluster_launch_with(ct_cluster *cluster, ct_probe *probe, const char *settings,
                                       colltune_error *error);

#endif
