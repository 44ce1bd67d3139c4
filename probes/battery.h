/* The conformance battery: runs one choice through awkward legal calls. */
#ifndef CT_BATTERY_H
#define CT_BATTERY_H

#include "probes/team.h"
#include "src/core/trials.h"

typedef struct {
    colltune_collective collective;
    colltune_choice choice;
    unsigned trials;
    int most_ranks;
    int cases; /* of each trial */
} ct_battery;

/* Collective over the team. Reports each trial as it ends, so that a crash or a hang belongs to
 * the next one. */
void ct_run_battery(ct_team *team, const ct_battery *battery);

#endif
