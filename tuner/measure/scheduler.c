#include "tuner/measure/scheduler.h"

#include "src/core/units.h"
#include "tuner/mpi/adapter.h"
#include "tuner/system/process.h"
#include "tuner/system/progress.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A command may overrun its budget a little, and the job script has more to do after it. */
static const double USABLE_SHARE = 0.9;
static const double KEPT_BACK_S = 5;

static const double ASKING_S = 10;

bool ct_parse_slurm_time(const char *text, double *seconds)
{
    double total = 0;
    for (char *end = NULL; *text >= '0' && *text <= '9'; text = end + 1) {
        total += (double)strtol(text, &end, 10);
        if (*end == '\0') {
            *seconds = total;
            return true;
        }
        if (*end != ':' && *end != '-')
            break;
        total *= *end == '-' ? 24 : 60;
    }
    return false;
}

/* Infinite for a job with no limit, and NAN if squeue does not tell. */
static double ask_squeue(char *job)
{
    char *words[] = {"squeue", "--noheader", "--format=%L", "--jobs", job, NULL};
    ct_process *squeue = NULL;
    double left_s = NAN;
    char *line = NULL;
    if (ct_process_start(words, &squeue, NULL) == COLLTUNE_OK &&
        ct_process_listen(squeue, ct_clock_s() + ASKING_S, &line) == CT_ANSWERED &&
        !ct_parse_slurm_time(line, &left_s) && strcmp(line, "UNLIMITED") == 0)
        left_s = INFINITY;
    ct_process_stop(squeue, 0);
    return left_s;
}

/* The variable is second choice: older versions lack it, and it misses a changed limit. */
static double job_left_s(char *job)
{
    double left_s = ask_squeue(job);
    const char *end = getenv("SLURM_JOB_END_TIME");
    double end_s = 0;
    if (isnan(left_s) && end && ct_parse_number(end, &end_s) && end_s > 0)
        return end_s - (double)time(NULL);
    return left_s;
}

colltune_status ct_fit_budget(double *budget_s, colltune_error *error)
{
    char *job = getenv("SLURM_JOB_ID");
    double left_s = job ? job_left_s(job) : INFINITY;
    double usable_s = floor(USABLE_SHARE * left_s - KEPT_BACK_S);
    if (isnan(left_s))
        ct_note("squeue does not say how long job %s has left, so the budget may outlast it", job);
    if (usable_s < 1)
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "job %s has only %.0f s left, which is too little to measure anything", job,
                       fmax(0, left_s));
    if (usable_s < *budget_s) {
        ct_note("job %s has %s left, so the budget is %s", job, ct_say_time(left_s).text,
                ct_say_time(usable_s).text);
        *budget_s = usable_s;
    }
    return COLLTUNE_OK;
}

static int slurm_nodes(void)
{
    const char *text = getenv("SLURM_JOB_NUM_NODES");
    int nodes = 0;
    if (text && getenv("SLURM_JOB_ID"))
        ct_parse_int(text, 1, INT32_MAX, &nodes, NULL);
    return nodes;
}

static bool in_other_scheduler(void)
{
    return getenv("PBS_NODEFILE") || getenv("LSB_JOBID") || getenv("PE_HOSTFILE");
}

int ct_usual_launchers(const ct_launcher **launchers)
{
    static ct_launcher all[CT_MOST_LAUNCHERS];
    static char cores[16];
    *launchers = all;
    /* The mpirun on the path may belong to another MPI than the probe's. */
    char *mpirun = access(CT_MPIRUN, X_OK) == 0 ? CT_MPIRUN : "mpirun";
    const ct_launching *own = ct_adapter_of_build()->launching;
    int nodes = slurm_nodes();
    all[0] = (ct_launcher){{mpirun, geteuid() == 0 ? own->as_root : NULL}, nodes};
    if (nodes > 0) {
        all[1] = (ct_launcher){{"srun", own->slurm_option}, nodes};
        return 2;
    }
    if (in_other_scheduler())
        return 1;
    cpu_set_t usable;
    int count = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 2;
    snprintf(cores, sizeof cores, "%d", count > 2 ? count : 2);
    if (!own->oversubscribe)
        all[0] = (ct_launcher){{mpirun, "-np", cores}, 0};
    /* On a single core, one rank for each core is too few. */
    all[1] = (ct_launcher){{mpirun, own->oversubscribe, "-np", "2", all[0].words[1]}, 0};
    return own->oversubscribe ? 2 : 1;
}
