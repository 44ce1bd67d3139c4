/* Runs the probe's timing loop on a virtual clock, with a rank that takes far longer to get ready
 * than the loop allows at first. Prints the time that it reports for a call of two seconds. */
#include "probes/platform.h"
#include "probes/timing.h"

#include <math.h>
#include <stdio.h>

static double clock_s;

const bool ct_simulated = false;

double ct_now_s(void)
{
    return clock_s;
}

void ct_wait_until(double time_s)
{
    clock_s = fmax(clock_s, time_s);
}

void ct_sleep_until_done(MPI_Request *request, double awake_s)
{
    (void)request;
    (void)awake_s;
}

void ct_control_engage(const ct_steering *steering)
{
    (void)steering;
}

static void get_ready(ct_job *job)
{
    (void)job;
    clock_s += 1;
}

static void call(ct_job *job)
{
    (void)job;
    clock_s += 2;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    ct_team team = {.member = true, .tree = ct_tree_over(MPI_COMM_SELF), .lead_s = 1e-5};
    ct_timing timing;
    ct_time_in_turns(&team, &(ct_operation){.prepare = get_ready, .run = call}, 0,
                     &(ct_patience){.min_repeats = 1, .max_repeats = 1},
                     &(ct_steering){.comm = MPI_COMM_SELF}, 1, &timing);
    printf("%.3f\n", timing.time_s);
    return MPI_Finalize();
}
