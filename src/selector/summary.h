/* How often each algorithm ran, for COLLTUNE_SUMMARY. */
#ifndef CT_SELECTOR_SUMMARY_H
#define CT_SELECTOR_SUMMARY_H

#include "src/core/colltune.h"

/* A rank that has no memory for its counters counts nothing. */
void ct_summary_start(void);

/* `algorithm` is a plan's index, or -1 for the MPI's own choice. */
void ct_summary_count(colltune_collective collective, int algorithm);

/* Collective over MPI_COMM_WORLD. Rank 0 prints the sums. */
void ct_summary_stop(void);

#endif
