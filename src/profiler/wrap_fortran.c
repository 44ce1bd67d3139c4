/* The Fortran entry points that the profiler needs beyond the selector's. */
#include "src/selector/fortran.h"

#ifdef OPEN_MPI

ENTRY(scan, SCAN, MPI_Scan(buffer(from), buffer(to), *count, TYPE(type), OP(op), COMM(comm)),
      void *from, void *to, in count, in type, in op, in comm, MPI_Fint *error);

ENTRY(exscan, EXSCAN, MPI_Exscan(buffer(from), buffer(to), *count, TYPE(type), OP(op), COMM(comm)),
      void *from, void *to, in count, in type, in op, in comm, MPI_Fint *error);

ENTRY(allgatherv, ALLGATHERV, MPI_Allgatherv(AS_C(from), UNEVEN_AS_C(to), COMM(comm)), SIDE(from),
      UNEVEN_SIDE(to), in comm, MPI_Fint *error);

ENTRY(alltoallv, ALLTOALLV, MPI_Alltoallv(UNEVEN_AS_C(from), UNEVEN_AS_C(to), COMM(comm)),
      UNEVEN_SIDE(from), UNEVEN_SIDE(to), in comm, MPI_Fint *error);

#endif
