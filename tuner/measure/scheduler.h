/* The job that a command runs in: how long it has left, and how to launch in it. */
#ifndef CT_SCHEDULER_H
#define CT_SCHEDULER_H

#include "src/core/status.h"

enum { CT_MOST_LAUNCHERS = 2, CT_LAUNCHER_WORDS = 6 };

typedef struct {
    char *words[CT_LAUNCHER_WORDS]; /* ends in NULL */
    int least_nodes;                /* with fewer it has missed the allocation */
} ct_launcher;

/* Shortens the budget to what the Slurm job, if there is one, has time for. */
colltune_status ct_fit_budget(double *budget_s, colltune_error *error);

/* Reads a time as squeue prints it: [[DAYS-]HOURS:]MINUTES:SECONDS. */
bool ct_parse_slurm_time(const char *text, double *seconds);

/* The ways to start a rank in each slot of the allocation, or on each core of this machine, the
 * surest first. Returns how many there are. They live as long as the program. */
int ct_usual_launchers(const ct_launcher **launchers);

#endif
