/* Makes Open MPI's libnbc run the table's algorithm for a non-blocking or persistent call.
 *
 * libnbc reads one variable for the whole process as it builds a call's schedule. So a wrapper
 * sets that variable, passes the call on, and puts the value back. Nothing here sends a message. */
#ifndef CT_STEERING_H
#define CT_STEERING_H

#include "src/selector/packed_bcast.h"

#include "src/core/colltune.h"

void ct_steering_start(void);

/* Before a call that is passed on as it is. `count` and `type` give its size, and `op` counts only
 * in a reduction. */
void ct_steer(colltune_collective collective, int count, MPI_Datatype type, MPI_Op op,
              MPI_Comm comm);

/* Instead, before MPI_Ibcast. Returns the data to pass on. */
ct_broadcast_data ct_steer_ibcast(ct_broadcast_data data, int root, MPI_Comm comm);

/* After either call has returned. */
void ct_steer_end(void);

#endif
