/* From a call's arguments to its size, and to what it shows about the assumptions. */
#ifndef CT_PROFILER_ARGUMENTS_H
#define CT_PROFILER_ARGUMENTS_H

#include "src/profiler/communicators.h"

/* One of a call's buffers. Where MPI ignores it, its members may be anything. */
typedef struct {
    MPI_Datatype type;
    int64_t count;
    const void *counts; /* instead, one for each rank: of int, or else of MPI_Count */
    bool large_counts;
    bool in_place;
} ct_side;

typedef struct {
    colltune_collective collective;
    ct_side send; /* also the only buffer of a broadcast or a reduction */
    ct_side receive;
    MPI_Op op;
    int root;
} ct_arguments;

/* How a call goes into the tally. */
typedef struct {
    colltune_call call;
    int element_bytes;
    double count; /* this rank's part of the one call */
    bool listed;  /* if not, the other members mean nothing */
} ct_entry;

/* After the call has returned, since only then are its arguments known to be valid. If it failed,
 * `communicator` is NULL. */
ct_entry ct_examine(const ct_arguments *arguments, ct_profiled_comm *communicator);

#endif
