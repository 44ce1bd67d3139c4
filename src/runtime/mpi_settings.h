/* Settings of the running MPI that own algorithms would otherwise slip past. */
#ifndef CT_MPI_SETTINGS_H
#define CT_MPI_SETTINGS_H

#include <stdbool.h>

/* Whether ranks may fail and communicators be revoked, as ULFM has it. */
bool ct_mpi_tolerates_faults(void);

/* After how many collectives Open MPI's coll_sync puts a barrier, or 0. */
int ct_mpi_calls_per_barrier(void);

#endif
