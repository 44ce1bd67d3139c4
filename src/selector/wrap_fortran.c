/* Open MPI's Fortran bindings call PMPI directly, so the selector has entry points of its own.
 * Other MPIs' bindings call the C functions. */
#include "src/selector/dispatch.h"

#ifdef OPEN_MPI

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "counts are passed on without conversion");

/* Fortran names these buffers by the addresses of common blocks. */
extern int mpi_fortran_in_place_, mpi_fortran_bottom_;

static void *buffer(void *address)
{
    return address == &mpi_fortran_in_place_ ? MPI_IN_PLACE
           : address == &mpi_fortran_bottom_ ? MPI_BOTTOM
                                             : address;
}

#define TYPE(handle) PMPI_Type_f2c(*(handle))
#define OP(handle) PMPI_Op_f2c(*(handle))
#define COMM(handle) PMPI_Comm_f2c(*(handle))

typedef const MPI_Fint *in;

/* Defines the entry point under each compiler's spelling, and under the name that the mpi_f08
 * module calls, where the error argument is optional. */
#define ENTRY(name, NAME, call, ...)                                                       \
    CT_EXPORT void ompi_##name##_f(__VA_ARGS__)                                            \
    {                                                                                      \
        int code = (call);                                                                 \
        if (error)                                                                         \
            *error = code;                                                                 \
    }                                                                                      \
    CT_EXPORT void mpi_##name(__VA_ARGS__) __attribute__((alias("ompi_" #name "_f")));     \
    CT_EXPORT void mpi_##name##_(__VA_ARGS__) __attribute__((alias("ompi_" #name "_f")));  \
    CT_EXPORT void mpi_##name##__(__VA_ARGS__) __attribute__((alias("ompi_" #name "_f"))); \
    CT_EXPORT void MPI_##NAME(__VA_ARGS__) __attribute__((alias("ompi_" #name "_f")))

ENTRY(init, INIT, MPI_Init(NULL, NULL), MPI_Fint *error);

ENTRY(init_thread, INIT_THREAD, MPI_Init_thread(NULL, NULL, *required, provided), in required,
      MPI_Fint *provided, MPI_Fint *error);

ENTRY(finalize, FINALIZE, MPI_Finalize(), MPI_Fint *error);

ENTRY(barrier, BARRIER, MPI_Barrier(COMM(comm)), in comm, MPI_Fint *error);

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

#define BOTH_SIDES void *from, in from_count, in from_type, void *to, in to_count, in to_type
#define AS_C buffer(from), *from_count, TYPE(from_type), buffer(to), *to_count, TYPE(to_type)

ENTRY(gather, GATHER, MPI_Gather(AS_C, *root, COMM(comm)), BOTH_SIDES, in root, in comm,
      MPI_Fint *error);

ENTRY(scatter, SCATTER, MPI_Scatter(AS_C, *root, COMM(comm)), BOTH_SIDES, in root, in comm,
      MPI_Fint *error);

ENTRY(allgather, ALLGATHER, MPI_Allgather(AS_C, COMM(comm)), BOTH_SIDES, in comm, MPI_Fint *error);

ENTRY(alltoall, ALLTOALL, MPI_Alltoall(AS_C, COMM(comm)), BOTH_SIDES, in comm, MPI_Fint *error);

#endif
