/* From a call's arguments to its size, and to what it shows about the assumptions. */
#ifndef CT_RECORDING_H
#define CT_RECORDING_H

#include "src/core/colltune.h"

#include <mpi.h>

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
    MPI_Comm comm;
    ct_side send; /* also the only buffer of a broadcast or a reduction */
    ct_side receive;
    MPI_Op op;
    int root;
} ct_arguments;

/* After the call has returned `error`, since only then are its arguments known to be valid. */
void ct_record(const ct_arguments *arguments, int error, double time_s);

#endif
