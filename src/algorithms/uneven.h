/* Gatherv and scatterv. Only the root knows all sizes, so a rank's part in these algorithms never
 * depends on another's size, and one of them must serve every call on a communicator. */
#ifndef CT_UNEVEN_H
#define CT_UNEVEN_H

#include "src/algorithms/task.h"

/* The trees send longer blocks straight to their goal. */
enum { CT_LONGEST_RELAYED_BYTES = 2048 };

/* One number for each rank: ints, or with `large` the 64-bit numbers of MPI 4. */
typedef struct {
    const void *values;
    bool large;
} ct_numbers;

static inline int64_t ct_number(ct_numbers numbers, int rank)
{
    if (!numbers.large)
        return ((const int *)numbers.values)[rank];
    int64_t number = 0;
    memcpy(&number, (const char *)numbers.values + (size_t)rank * sizeof number, sizeof number);
    return number;
}

/* These algorithms are given the address of `task`, and find the rest behind it. */
typedef struct {
    ct_task task;
    ct_portion own; /* with no element on a root that calls in place */
    /* On the root: */
    char *all;
    const ct_element *element;
    ct_numbers counts;
    ct_numbers offsets;
} ct_uneven_task;

#endif
