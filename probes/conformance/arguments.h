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

/* X(NAME, Name, Iname, the arguments that all forms have), with the names of the parameters below
 */
#define CT_CALLS(X)                                                                                \
    X(ALLGATHER, Allgather, Iallgather, s->address, s->count, s->type, r->address, r->count,       \
      r->type, comm)                                                                               \
    X(ALLGATHERV, Allgatherv, Iallgatherv, s->address, s->count, s->type, r->address, r->counts,   \
      r->displacements, r->type, comm)                                                             \
    X(ALLREDUCE, Allreduce, Iallreduce, s->address, r->address, s->count, s->type, op, comm)       \
    X(ALLTOALL, Alltoall, Ialltoall, s->address, s->count, s->type, r->address, r->count, r->type, \
      comm)                                                                                        \
    X(ALLTOALLV, Alltoallv, Ialltoallv, s->address, s->counts, s->displacements, s->type,          \
      r->address, r->counts, r->displacements, r->type, comm)                                      \
    X(BARRIER, Barrier, Ibarrier, comm)                                                            \
    X(BCAST, Bcast, Ibcast, r->address, r->count, r->type, root, comm)                             \
    X(EXSCAN, Exscan, Iexscan, s->address, r->address, s->count, s->type, op, comm)                \
    X(GATHER, Gather, Igather, s->address, s->count, s->type, r->address, r->count, r->type, root, \
      comm)                                                                                        \
    X(GATHERV, Gatherv, Igatherv, s->address, s->count, s->type, r->address, r->counts,            \
      r->displacements, r->type, root, comm)                                                       \
    X(REDUCE, Reduce, Ireduce, s->address, r->address, s->count, s->type, op, root, comm)          \
    X(REDUCE_SCATTER, Reduce_scatter, Ireduce_scatter, s->address, r->address, s->counts, s->type, \
      op, comm)                                                                                    \
    X(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, Ireduce_scatter_block, s->address, r->address,   \
      s->count, s->type, op, comm)                                                                 \
    X(SCAN, Scan, Iscan, s->address, r->address, s->count, s->type, op, comm)                      \
    X(SCATTER, Scatter, Iscatter, s->address, s->count, s->type, r->address, r->count, r->type,    \
      root, comm)                                                                                  \
    X(SCATTERV, Scatterv, Iscatterv, s->address, s->counts, s->displacements, s->type, r->address, \
      r->count, r->type, root, comm)

/* A broadcast has only the receiving side. A reduction takes its count and type from the other. */
void ct_make_call(colltune_collective collective, const ct_arguments *s, const ct_arguments *r,
                  MPI_Op op, int root, MPI_Comm comm);

/* The same without the wait for a non-blocking call. */
MPI_Request ct_start_call(colltune_collective collective, const ct_arguments *s,
                          const ct_arguments *r, MPI_Op op, int root, MPI_Comm comm);

#endif
