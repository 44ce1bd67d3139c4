/* Controls: calls that are left to the MPI, which builds them from smaller collectives that are
 * tuned. No launch can switch the files off, so these are compared between pairs of launches. */
#ifndef CT_CONTROLS_H
#define CT_CONTROLS_H

#include "tuner/decide/tuning.h"
#include "tuner/measure/cluster.h"

typedef struct {
    colltune_call call;
    double expected_s;
    ct_measurement timings[2]; /* in the latest launch without the files, and with them */
    bool cleared;
} ct_control;

typedef CT_LIST(ct_control) ct_controls;

/* As many as a small share of the budget pays for. The caller frees them. */
ct_controls ct_controls_of(const ct_tuning *tuning, const ct_cluster *cluster);

/* Times those that are not cleared, in the cluster's present kind of launch. */
colltune_status ct_time_controls(ct_controls *controls, ct_cluster *cluster, ct_probe *probe,
                                 colltune_error *error);

/* After one pair of launches. A control that was slower under the files gets further pairs, as time
 * allows, and fails if it is slower in all. Adds an outcome for each collective. */
colltune_status ct_judge_controls(ct_controls *controls, ct_cluster *cluster, ct_probe *probe,
                                  ct_records *outcomes, colltune_error *error);

#endif
