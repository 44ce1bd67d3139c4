/* What the profiler keeps for each of the program's communicators. */
#ifndef CT_PROFILER_COMMUNICATORS_H
#define CT_PROFILER_COMMUNICATORS_H

#include "src/core/colltune.h"
#include "src/profiler/arrivals.h"

#include <mpi.h>
#include <stdatomic.h>

typedef struct {
    atomic_int holders; /* a request may outlive its communicator */
    int size;           /* 0 until its first collective */
    int rank;
    colltune_layout layout; /* no nodes if it joins two groups, or two jobs */
    uint64_t history;       /* a digest of its members, and of the datatypes of its calls so far */
    ct_pace pace;
} ct_profiled_comm;

/* NULL if memory runs out. */
ct_profiled_comm *ct_profiled_comm_of(MPI_Comm comm);

/* For one that the call with this key has just made. The key tells it from others of the same
 * ranks, whichever thread comes to use them first. */
void ct_profiled_comm_made(MPI_Comm comm, uint64_t key, double now_s);

/* Frees it with its last holder. Accepts NULL. */
void ct_profiled_comm_release(void *communicator);

#endif
