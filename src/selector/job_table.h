/* Which table a job gets, by the hardware of all of its nodes. Both calls are collective. */
#ifndef CT_JOB_TABLE_H
#define CT_JOB_TABLE_H

#include "src/table/choose.h"

#include <mpi.h>

typedef struct {
    ct_hardware hardware; /* whole only on rank 0 */
    bool spans_nodes;
} ct_job_nodes;

/* `node` has the ranks of this node. */
ct_job_nodes ct_job_describe(MPI_Comm node);

/* Rank 0 chooses from CT_TABLE_VARIABLE for all, and only its message says why there is none. */
colltune_status ct_job_find_table(const ct_job_nodes *job, char path[PATH_MAX],
                                  colltune_error *error);

#endif
