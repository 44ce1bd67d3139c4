/* The placements that are in use. Communicators with the same members share one. */
#ifndef CT_MEMBERS_H
#define CT_MEMBERS_H

#include "src/runtime/topology.h"

/* NULL if memory runs out. */
const ct_placement *ct_members_acquire(const int *job_ranks, int size, int rank,
                                       const ct_seat *seats);
void ct_members_release(const ct_placement *placement);

size_t ct_members_bytes(void);

/* Whether all are of this job. It sends no messages, since another job may lack the selector. Only
 * the MPI can tell, in a time that grows with the square of the ranks, so it is not asked until
 * a process has been told to expect other jobs. */
bool ct_members_are_of_this_job(MPI_Comm comm, const ct_seat *seats);
void ct_members_expect_other_jobs(void);

#endif
