/* Fortran entry points that call the C functions, for the bindings that would call PMPI directly:
 * all of Open MPI's, and in MPICH those of mpi_f08 that take no buffer. */
#ifndef CT_FORTRAN_H
#define CT_FORTRAN_H

#include "src/selector/export.h"

#include <mpi.h>
#include <stddef.h>

_Static_assert(_Generic((MPI_Fint)0, int : 1, default : 0), "counts are passed on as they are");

typedef const MPI_Fint *in;

#define TYPE(handle) PMPI_Type_f2c(*(handle))
#define OP(handle) PMPI_Op_f2c(*(handle))
#define COMM(handle) PMPI_Comm_f2c(*(handle))

/* In mpi_f08 the error argument is optional. */
#define DEFINE(symbol, call, ...)      \
    CT_EXPORT void symbol(__VA_ARGS__) \
    {                                  \
        int code = (call);             \
        if (error)                     \
            *error = code;             \
    }

#define ALIAS(symbol, original, ...) \
    CT_EXPORT void symbol(__VA_ARGS__) __attribute__((alias(original)))

#ifdef OPEN_MPI

/* Under the name that the mpi_f08 module calls, and under each compiler's spelling. */
#define ENTRY(name, NAME, call, ...)                        \
    DEFINE(ompi_##name##_f, call, __VA_ARGS__)              \
    ALIAS(mpi_##name, "ompi_" #name "_f", __VA_ARGS__);     \
    ALIAS(mpi_##name##_, "ompi_" #name "_f", __VA_ARGS__);  \
    ALIAS(mpi_##name##__, "ompi_" #name "_f", __VA_ARGS__); \
    ALIAS(MPI_##NAME, "ompi_" #name "_f", __VA_ARGS__)

/* Fortran names these buffers by the addresses of common blocks. */
extern int mpi_fortran_in_place_, mpi_fortran_bottom_;

static inline void *buffer(void *address)
{
    return address == &mpi_fortran_in_place_ ? MPI_IN_PLACE
           : address == &mpi_fortran_bottom_ ? MPI_BOTTOM
                                             : address;
}

#define SIDE(name) void *(name), in name##_count, in name##_type
#define AS_C(name) buffer(name), *name##_count, TYPE(name##_type)
#define UNEVEN_SIDE(name) void *(name), in name##_counts, in name##_offsets, in name##_type
#define UNEVEN_AS_C(name) buffer(name), name##_counts, name##_offsets, TYPE(name##_type)

#else

#define ENTRY(name, NAME, call, ...)             \
    DEFINE(mpi_##name##_f08_, call, __VA_ARGS__) \
    ALIAS(mpi_##name##_f08, "mpi_" #name "_f08_", __VA_ARGS__)

#endif

#endif
