#include "tuner/measure/quiet.h"

#include "tuner/system/progress.h"

#include <math.h>

/* Placement and power states move a pulse by less than this. A lost time slice moves it by more. */
static const double DISTURBED_FACTOR = 5;
static const double LEAST_DISTURBANCE_S = 2e-4;

/* A delay below this part of a call's time does not matter. */
static const double NEGLIGIBLE = 0.05;

/* Of the budget: the longest wait, within these limits, and all waits together. */
static const double PATIENCE_SHARE = 0.1;
static const double LEAST_PATIENCE_S = 5;
static const double MOST_WAITING_SHARE = 0.6;

ct_quiet ct_quiet_start(double budget_s)
{
    double most_s = MOST_WAITING_SHARE * budget_s;
    return (ct_quiet){.patience_s = fmin(most_s, fmax(LEAST_PATIENCE_S, PATIENCE_SHARE * budget_s)),
                      .most_waited_s = most_s};
}

/* A layout that holds this one bounds its pulse too. */
static double quiet_pulse_s(ct_quiet *quiet, colltune_layout layout, double pulse_s)
{
    ct_layout_time *own = NULL;
    double least_s = pulse_s;
    for (ct_layout_time *each = quiet->pulses.items;
         each < quiet->pulses.items + quiet->pulses.count; each++) {
        if (each->layout.nodes >= layout.nodes && each->layout.ppn >= layout.ppn)
            least_s = fmin(least_s, each->seconds);
        own = ct_layout_compare(each->layout, layout) == 0 ? each : own;
    }
    if (own)
        own->seconds = least_s;
    else
        CT_APPEND(quiet->pulses, (ct_layout_time){layout, least_s});
    return least_s;
}

bool ct_is_disturbed(ct_quiet *quiet, colltune_layout layout, double pulse_s, double time_s)
{
    if (pulse_s == 0 || quiet->waited_s >= quiet->most_waited_s)
        return false;
    double usual_s = quiet_pulse_s(quiet, layout, pulse_s);
    return pulse_s > DISTURBED_FACTOR * usual_s + LEAST_DISTURBANCE_S &&
           pulse_s > NEGLIGIBLE * time_s;
}

ct_response ct_await_quiet(ct_quiet *quiet, ct_probe *probe, double end_s, double deadline_s)
{
    double began_s = ct_clock_s();
    ct_response response = CT_ANSWERED;
    while (response == CT_ANSWERED && ct_clock_s() < end_s &&
           ct_is_disturbed(quiet, probe->layout, probe->pulse_s, 0)) {
        double before_s = ct_clock_s();
        if (before_s > began_s + quiet->patience_s)
            quiet->pulses.count = 0;
        response = ct_probe_feel(probe, probe->layout, deadline_s);
        quiet->waited_s += ct_clock_s() - before_s;
    }
    return response;
}
