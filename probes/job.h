/* An operation's buffers: filled with known values before, and checked after. */
#ifndef CT_JOB_H
#define CT_JOB_H

#include "probes/operation.h"

ct_job ct_job_make(const ct_operation *operation, MPI_Comm comm, uint64_t bytes);
ct_job ct_job_make_uneven(const ct_operation *operation, MPI_Comm comm, uint64_t mean_bytes,
                          const ct_factors *factors);
void ct_job_spoil_output(const ct_operation *operation, ct_job *job);
bool ct_job_output_is_right(const ct_operation *operation, const ct_job *job);
void ct_job_free(ct_job *job);

#endif
