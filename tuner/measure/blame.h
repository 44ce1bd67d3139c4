/* Decides whether a failure is an algorithm's fault, with the MPI's default as the control. */
#ifndef CT_BLAME_H
#define CT_BLAME_H

#include "tuner/measure/probe.h"

/* Of one run of one choice. */
typedef enum {
    CT_RUN_PASSED,
    CT_RUN_WRONG,
    CT_RUN_CRASHED,
    CT_RUN_HUNG,
    CT_RUN_REFUSED,    /* the probe gave up, for a reason of its own */
    CT_RUN_OUT_OF_TIME /* the budget did not let it start, or finish */
} ct_run_outcome;

/* `sample` is read only if the probe answered. `deadline_s` is where the budget ends. */
ct_run_outcome ct_outcome_of(ct_response response, const ct_sample *sample, double deadline_s);

typedef enum {
    CT_NO_FAULT,      /* it passed, at once or on another try */
    CT_UNAVAILABLE,   /* the probe cannot run it */
    CT_DEFAULT_FAILS, /* so its own failure proves nothing */
    CT_UNPROVEN,      /* it failed, but the budget ended before the cause was clear */
    CT_AT_FAULT
} ct_blame;

typedef struct {
    ct_blame blame;
    ct_fault_kind kind; /* with CT_AT_FAULT, and otherwise CT_ABSENT */
} ct_finding;

/* Runs the call again, with the suspect or as the `control`, launching a probe if need be. */
typedef colltune_status ct_rerun(void *context, bool control, ct_run_outcome *outcome,
                                 colltune_error *error);

/* After each failure the control runs, and must pass. Wrong data is then the suspect's fault at
 * once, and a crash or a hang the third time. */
colltune_status ct_investigate(ct_run_outcome first, ct_rerun *rerun, void *context,
                               ct_finding *finding, colltune_error *error);

/* Tells the user of anything but CT_NO_FAULT. `probe` is the one that ran the suspect. */
void ct_note_finding(ct_finding finding, const colltune_call *call, const colltune_choice *suspect,
                     const ct_probe *probe);

#endif
