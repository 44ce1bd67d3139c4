/* libcolltune_profile's state for the whole job. The library sends messages only when MPI starts
 * and ends, and passes each call on to whatever comes next: the selector, a tool or the MPI. */
#ifndef CT_PROFILER_H
#define CT_PROFILER_H

#include "src/core/tally.h"

#include "src/algorithms/placement.h"
#include "src/profiler/arrivals.h"

#include <mpi.h>
#include <pthread.h>

typedef struct {
    bool active;
    int rank;
    ct_seat *seats;       /* of the job's ranks */
    pthread_mutex_t lock; /* of what follows; never held while the MPI is called */
    ct_tally tally;
    ct_arrivals arrivals;
} ct_profiler_state;

extern ct_profiler_state ct_profiler;

#endif
