/* The algorithms of Open MPI's libnbc component, which serves the non-blocking and persistent
 * collectives. No file can set thresholds for them, so the selector picks one for each call. */
#ifndef CT_ALGORITHMS_LIBNBC_H
#define CT_ALGORITHMS_LIBNBC_H

#include "src/algorithms/algorithm.h"

/* For a collective's name. The variable takes an algorithm's id, or 0 for libnbc's own choice. */
#define CT_LIBNBC_VARIABLE "coll_libnbc_%s_algorithm"

enum { CT_LIBNBC_BCAST_SEGMENT_BYTES = 16384 };

extern const ct_algorithm ct_libnbc_algorithms[];
extern const int ct_libnbc_algorithm_count;

/* The index in that table, or -1. */
int ct_libnbc_algorithm_find(colltune_collective collective, const char *name);

#endif
