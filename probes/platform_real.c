#include "probes/platform.h"

#include <math.h>
#include <sched.h>
#include <time.h>

static const double LAST_SPIN_S = 3e-6;
static const double LONGEST_NAP_S = 2e-3;

const bool ct_simulated = false;

double ct_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Yielding lets ranks that share a core all get here in time. */
void ct_wait_until(double time_s)
{
    while (ct_now_s() < time_s - LAST_SPIN_S)
        sched_yield();
    while (ct_now_s() < time_s)
        continue;
}

/* Naps grow with the wait, so a short wait stays short. */
void ct_sleep_until_done(MPI_Request *request, double awake_s)
{
    double start_s = ct_now_s();
    for (;;) {
        /* An MPI may poll its network on only one call in several. */
        for (int attempt = 0; attempt < 2; attempt++) {
            int done = 0;
            MPI_Test(request, &done, MPI_STATUS_IGNORE);
            if (done)
                return;
        }
        double nap_s = fmin(LONGEST_NAP_S, 0.05 * (ct_now_s() - start_s - awake_s));
        if (nap_s <= 0)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap_s)}, NULL);
    }
}
