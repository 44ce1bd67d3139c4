/* Open MPI's non-blocking collectives, which the probe steers as a job does: through the selector.
 */
#ifndef CT_PROBE_LIBNBC_H
#define CT_PROBE_LIBNBC_H

#include "probes/control.h"

/* Before and after MPI_Init. The second reports the algorithms. */
void ct_libnbc_prepare(void);
void ct_libnbc_start(void);

ct_steering ct_libnbc_steer(MPI_Comm parent, colltune_collective collective,
                            const colltune_choice *choice);

#endif
