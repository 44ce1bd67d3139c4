/* Tells when a neighbour disturbs the allocation, by the probe's pulse, and waits that out. */
#ifndef CT_QUIET_H
#define CT_QUIET_H

#include "tuner/measure/probe.h"

typedef struct {
    colltune_layout layout;
    double seconds;
} ct_layout_time;

typedef CT_LIST(ct_layout_time) ct_layout_times;

typedef struct {
    ct_layout_times pulses; /* the quickest that each layout has shown */
    double patience_s;      /* after which a disturbance counts as the machine's normal state */
    double waited_s, most_waited_s;
} ct_quiet;

ct_quiet ct_quiet_start(double budget_s);

/* Takes note of a pulse, and says whether it shows a disturbance that would sway a call of
 * `time_s`. */
bool ct_is_disturbed(ct_quiet *quiet, colltune_layout layout, double pulse_s, double time_s);

/* Feels the probe's pulse until it is quiet, or until `end_s`. */
ct_response ct_await_quiet(ct_quiet *quiet, ct_probe *probe, double end_s, double deadline_s);

#endif
