/* libcolltune_profile's state for the whole job. The library sends messages only when MPI starts
 * and ends, and passes each call on to whatever comes next: the selector, a tool or the MPI. */
#ifndef CT_PROFILER_H
#define CT_PROFILER_H

#include "src/core/tally.h"

#include "src/algorithms/placement.h"

#include <mpi.h>
#include <pthread.h>

typedef struct {
    bool active;
    ct_seat *seats;       /* of the job's ranks */
    pthread_mutex_t lock; /* of the tally */
    ct_tally tally;
} ct_profiler_state;

extern ct_profiler_state ct_profiler;

double ct_profiler_clock_s(void);

#endif
