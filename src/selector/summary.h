/* How often each algorithm ran, for COLLTUNE_SUMMARY. */
#ifndef CT_SELECTOR_SUMMARY_H
#define CT_SELECTOR_SUMMARY_H

#include "src/core/colltune.h"

/* `algorithm` is an index of ct_own_algorithm_at, or -1 for the MPI's collective. */
void ct_summary_count(colltune_collective collective, int algorithm);

/* Collective over MPI_COMM_WORLD. Rank 0 prints the sums. */
void ct_summary_print(void);

#endif
