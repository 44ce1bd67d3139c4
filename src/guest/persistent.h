/* The names of the persistent collectives, which are undefined where the MPI has none. Open MPI 4
 * has them as an extension, and 5 ahead of its MPI_VERSION. */
#ifndef CT_GUEST_PERSISTENT_H
#define CT_GUEST_PERSISTENT_H

#include <mpi.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define CT_PERSISTENT_IS_STANDARD
#define CT_PERSISTENT(Name) MPI_##Name##_init
#define CT_PERSISTENT_FORTRAN_NAMES(Y, name, NAME, ...) \
    CT_FORTRAN_NAMES(Y, name##_init, NAME##_INIT, __VA_ARGS__)
#elif defined OMPI_HAVE_MPI_EXT_PCOLLREQ
#define CT_PERSISTENT(Name) MPIX_##Name##_init
#define CT_PERSISTENT_FORTRAN_NAMES(Y, name, NAME, ...) \
    Y(ompix_##name##_init_f, __VA_ARGS__)               \
    Y(mpix_##name##_init, __VA_ARGS__)                  \
    Y(mpix_##name##_init_, __VA_ARGS__)                 \
    Y(mpix_##name##_init__, __VA_ARGS__)                \
    Y(MPIX_##NAME##_INIT, __VA_ARGS__)
#endif

#endif
