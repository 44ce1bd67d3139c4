/* Time and waiting, which differ between a real machine and a simulated one. */
#ifndef CT_PLATFORM_H
#define CT_PLATFORM_H

#include <mpi.h>
#include <stdbool.h>

/* One clock serves all ranks, and a call takes the same time whenever it is repeated. */
extern const bool ct_simulated;

double ct_now_s(void);

/* Waits on the processor, to leave on time. */
void ct_wait_until(double time_s);

/* After `awake_s`, waits off the processor, to leave it to the ranks that are being timed. */
void ct_sleep_until_done(MPI_Request *request, double awake_s);

#endif
