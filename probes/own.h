/* colltune's own algorithms in a probe, which has the selector linked in. */
#ifndef CT_PROBE_OWN_H
#define CT_PROBE_OWN_H

#include "probes/control.h"

/* Before and after MPI_Init. The second reports the MPI's name and the algorithms. */
void ct_own_prepare(void);
void ct_own_start(void);

/* Whether the selector carries the choice out, and not the MPI. */
bool ct_is_own(const colltune_choice *choice);

/* Makes `comm` run an own choice, and pass any other to the MPI. */
void ct_own_steer(MPI_Comm comm, colltune_collective collective, const colltune_choice *choice);

#endif
