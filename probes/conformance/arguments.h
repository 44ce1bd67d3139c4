/* Calls any collective. */
#ifndef CT_ARGUMENTS_H
#define CT_ARGUMENTS_H

#include "src/core/call.h"

#include <mpi.h>

/* One side of a call, as MPI is told of it. */
typedef struct {
    void *address;
    int count;
    const int *counts, *displacements;
    MPI_Datatype type;
} ct_arguments;

/* A broadcast has only the receiving side. A reduction takes its count and type from the other. */
void ct_make_call(colltune_collective collective, const ct_arguments *s, const ct_arguments *r,
                  MPI_Op op, int root, MPI_Comm comm);

/* The same without the wait for a non-blocking call. */
MPI_Request ct_start_call(colltune_collective collective, const ct_arguments *s,
                          const ct_arguments *r, MPI_Op op, int root, MPI_Comm comm);

#endif
