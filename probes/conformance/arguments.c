#include "probes/conformance/arguments.h"

void ct_make_call(colltune_collective collective, const ct_arguments *s, const ct_arguments *r,
                  MPI_Op op, int root, MPI_Comm comm)
{
    switch (collective) {
    case COLLTUNE_ALLGATHER:
        MPI_Allgather(s->address, s->count, s->type, r->address, r->count, r->type, comm);
        break;
    case COLLTUNE_ALLGATHERV:
        MPI_Allgatherv(s->address, s->count, s->type, r->address, r->counts, r->displacements,
                       r->type, comm);
        break;
    case COLLTUNE_ALLREDUCE:
        MPI_Allreduce(s->address, r->address, s->count, s->type, op, comm);
        break;
    case COLLTUNE_ALLTOALL:
        MPI_Alltoall(s->address, s->count, s->type, r->address, r->count, r->type, comm);
        break;
    case COLLTUNE_ALLTOALLV:
        MPI_Alltoallv(s->address, s->counts, s->displacements, s->type, r->address, r->counts,
                      r->displacements, r->type, comm);
        break;
    case COLLTUNE_BARRIER:
        MPI_Barrier(comm);
        break;
    case COLLTUNE_BCAST:
        MPI_Bcast(r->address, r->count, r->type, root, comm);
        break;
    case COLLTUNE_EXSCAN:
        MPI_Exscan(s->address, r->address, s->count, s->type, op, comm);
        break;
    case COLLTUNE_GATHER:
        MPI_Gather(s->address, s->count, s->type, r->address, r->count, r->type, root, comm);
        break;
    case COLLTUNE_GATHERV:
        MPI_Gatherv(s->address, s->count, s->type, r->address, r->counts, r->displacements, r->type,
                    root, comm);
        break;
    case COLLTUNE_REDUCE:
        MPI_Reduce(s->address, r->address, s->count, s->type, op, root, comm);
        break;
    case COLLTUNE_REDUCE_SCATTER:
        MPI_Reduce_scatter(s->address, r->address, s->counts, s->type, op, comm);
        break;
    case COLLTUNE_REDUCE_SCATTER_BLOCK:
        MPI_Reduce_scatter_block(s->address, r->address, s->count, s->type, op, comm);
        break;
    case COLLTUNE_SCAN:
        MPI_Scan(s->address, r->address, s->count, s->type, op, comm);
        break;
    case COLLTUNE_SCATTER:
        MPI_Scatter(s->address, s->count, s->type, r->address, r->count, r->type, root, comm);
        break;
    default:
        MPI_Scatterv(s->address, s->counts, s->displacements, s->type, r->address, r->count,
                     r->type, root, comm);
    }
}
