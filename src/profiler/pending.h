/* The requests of non-blocking and persistent collectives. */
#ifndef CT_PROFILER_PENDING_H
#define CT_PROFILER_PENDING_H

#include "src/profiler/operation.h"

typedef struct ct_pending {
    MPI_Request request;
    bool persistent;
    bool active; /* it has started, and is not booked yet */
    ct_operation operation;
    struct ct_pending *next;
    int index; /* among the requests of the call that has taken it */
} ct_pending;

/* The operation has a communicator. */
void ct_pending_add(MPI_Request request, const ct_operation *operation, bool persistent);

bool ct_pending_exist(void);

/* NULL for any other request. A call takes its requests before it is passed on, since the MPI may
 * give a completed one's handle to another thread at once. */
ct_pending *ct_pending_take(MPI_Request request);

/* Each that was taken goes to one of these. The second books it if it is active. */
void ct_pending_put_back(ct_pending *pending);
void ct_pending_end(ct_pending *pending);

void ct_pending_end_all(void);

#endif
