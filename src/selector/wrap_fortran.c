/* The Fortran entry points of what the selector serves. The profiler has them too. */
#include "src/selector/fortran.h"

ENTRY(init, INIT, MPI_Init(NULL, NULL), MPI_Fint *error);

ENTRY(init_thread, INIT_THREAD, MPI_Init_thread(NULL, NULL, *required, provided), in required,
      MPI_Fint *provided, MPI_Fint *error);

static int release_by(int (*release)(MPI_Comm *), MPI_Fint *handle)
{
    MPI_Comm comm = COMM(handle);
    int code = release(&comm);
    if (code == MPI_SUCCESS)
        *handle = PMPI_Comm_c2f(comm);
    return code;
}

ENTRY(comm_free, COMM_FREE, release_by(MPI_Comm_free, comm), MPI_Fint *comm, MPI_Fint *error);

ENTRY(comm_disconnect, COMM_DISCONNECT, release_by(MPI_Comm_disconnect, comm), MPI_Fint *comm,
      MPI_Fint *error);

ENTRY(barrier, BARRIER, MPI_Barrier(COMM(comm)), in comm, MPI_Fint *error);

#ifdef OPEN_MPI

ENTRY(bcast, BCAST, MPI_Bcast(buffer(data), *count, TYPE(type), *root, COMM(comm)), void *data,
      in count, in type, in root, in comm, MPI_Fint *error);

ENTRY(reduce, REDUCE,
      MPI_Reduce(buffer(from), buffer(to), *count, TYPE(type), OP(op), *root, COMM(comm)),
      void *from, void *to, in count, in type, in op, in root, in comm, MPI_Fint *error);

ENTRY(allreduce, ALLREDUCE,
      MPI_Allreduce(buffer(from), buffer(to), *count, TYPE(type), OP(op), COMM(comm)), void *from,
      void *to, in count, in type, in op, in comm, MPI_Fint *error);

ENTRY(reduce_scatter, REDUCE_SCATTER,
      MPI_Reduce_scatter(buffer(from), buffer(to), counts, TYPE(type), OP(op), COMM(comm)),
      void *from, void *to, in counts, in type, in op, in comm, MPI_Fint *error);

ENTRY(reduce_scatter_block, REDUCE_SCATTER_BLOCK,
      MPI_Reduce_scatter_block(buffer(from), buffer(to), *count, TYPE(type), OP(op), COMM(comm)),
      void *from, void *to, in count, in type, in op, in comm, MPI_Fint *error);

ENTRY(gather, GATHER, MPI_Gather(AS_C(from), AS_C(to), *root, COMM(comm)), SIDE(from), SIDE(to),
      in root, in comm, MPI_Fint *error);

ENTRY(scatter, SCATTER, MPI_Scatter(AS_C(from), AS_C(to), *root, COMM(comm)), SIDE(from), SIDE(to),
      in root, in comm, MPI_Fint *error);

ENTRY(gatherv, GATHERV, MPI_Gatherv(AS_C(from), UNEVEN_AS_C(to), *root, COMM(comm)), SIDE(from),
      UNEVEN_SIDE(to), in root, in comm, MPI_Fint *error);

ENTRY(scatterv, SCATTERV, MPI_Scatterv(UNEVEN_AS_C(from), AS_C(to), *root, COMM(comm)),
      UNEVEN_SIDE(from), SIDE(to), in root, in comm, MPI_Fint *error);

ENTRY(allgather, ALLGATHER, MPI_Allgather(AS_C(from), AS_C(to), COMM(comm)), SIDE(from), SIDE(to),
      in comm, MPI_Fint *error);

ENTRY(alltoall, ALLTOALL, MPI_Alltoall(AS_C(from), AS_C(to), COMM(comm)), SIDE(from), SIDE(to),
      in comm, MPI_Fint *error);

#endif
