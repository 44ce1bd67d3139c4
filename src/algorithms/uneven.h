/* Gatherv, scatterv and alltoallv. At most the root knows all sizes, so a rank's part in these
 * algorithms never depends on another's size, and one of them must serve every call on a
 * communicator. */
#ifndef CT_UNEVEN_H
#define CT_UNEVEN_H

#include "src/algorithms/task.h"

#include <limits.h>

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

/* A buffer with a block for each rank. */
typedef struct {
    char *at;
    const ct_element *element;
    ct_numbers counts;
    ct_numbers offsets;
} ct_blocks;

static inline ct_portion ct_block_in(const ct_blocks *blocks, int rank)
{
    return (ct_portion){blocks->at + ct_number(blocks->offsets, rank) * blocks->element->extent,
                        ct_number(blocks->counts, rank), blocks->element};
}

/* INT64_MAX if it is huge. An element of 2 GiB or more has a negative size. */
static inline int64_t ct_portion_bytes(ct_portion b)
{
    bool huge = b.count > INT_MAX || (b.count > 0 && b.element->size < 0);
    return huge && b.element->size != 0 ? INT64_MAX : b.count * b.element->size;
}

/* As in the MPIs' own algorithms, a block may be shorter than the room for it. */
static inline void ct_copy_portion(const ct_task *task, ct_portion from, ct_portion to)
{
    int64_t bytes = ct_portion_bytes(from);
    if (bytes == 0 || ct_failed(task))
        return;
    if (from.element->dense && to.element->dense && bytes <= ct_portion_bytes(to) &&
        bytes < INT64_MAX)
        memmove(to.at, from.at, (size_t)bytes);
    else
        task->sink->steps->convert(task->sink, from, to);
}

/* These algorithms are given the address of `task`, and find the rest behind it. */
typedef struct {
    ct_task task;
    ct_portion own; /* with no element on a root that calls in place */
    ct_blocks all;  /* on the root */
} ct_uneven_task;

/* The same for alltoallv. */
typedef struct {
    ct_task task;
    ct_blocks sent, received;
    bool has_paid; /* set by the algorithm, alike on all ranks: whether the blocks suited it */
} ct_exchange_task;

#endif
