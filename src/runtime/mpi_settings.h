/* The running MPI's settings and hooks, beyond those of the standard. */
#ifndef CT_MPI_SETTINGS_H
#define CT_MPI_SETTINGS_H

#include <stdbool.h>

/* Whether ranks may fail and communicators be revoked, as ULFM has it. */
bool ct_mpi_tolerates_faults(void);

/* After how many collectives Open MPI's coll_sync puts a barrier, or 0. */
int ct_mpi_calls_per_barrier(void);

/* Where Open MPI keeps a control variable. NULL if there is no such variable, or no Open MPI. */
void *ct_mpi_variable(const char *name);

/* Has Open MPI call `poll` whenever it makes progress, until the job ends. False if it will not. */
bool ct_mpi_call_in_progress(int (*poll)(void));

#endif
