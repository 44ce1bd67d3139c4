/* The end of a run, when the ranks put together what they have seen. */
#ifndef CT_PROFILER_SUMMING_H
#define CT_PROFILER_SUMMING_H

/* Collective over MPI_COMM_WORLD. Afterwards rank 0's tally is the job's. */
void ct_sum_up(void);

#endif
