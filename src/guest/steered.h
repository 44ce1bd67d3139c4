/* The calls for which the selector picks one of Open MPI's algorithms. Other MPIs have none. */
#ifndef CT_GUEST_STEERED_H
#define CT_GUEST_STEERED_H

#include "src/guest/calls.h"
#include "src/guest/persistent.h"

/* X(Name, name, NAME, words in C, words in Fortran, ct_steer's arguments made from Fortran's), by
 * the name of the blocking form and the words of the non-blocking one. */
#define CT_STEERED_BCAST(X) X(Bcast, bcast, BCAST, 6, 7, INT(1), TYPE(2), MPI_OP_NULL, COMM(4))

#define CT_OTHER_STEERED_CALLS(X)                                                           \
    X(Allgather, allgather, ALLGATHER, 8, 9, INT(4), TYPE(5), MPI_OP_NULL, COMM(6))         \
    X(Allreduce, allreduce, ALLREDUCE, 7, 8, INT(2), TYPE(3), PMPI_Op_f2c(INT(4)), COMM(5)) \
    X(Exscan, exscan, EXSCAN, 7, 8, INT(2), TYPE(3), PMPI_Op_f2c(INT(4)), COMM(5))          \
    X(Reduce, reduce, REDUCE, 8, 9, INT(2), TYPE(3), PMPI_Op_f2c(INT(4)), COMM(6))          \
    X(Scan, scan, SCAN, 7, 8, INT(2), TYPE(3), PMPI_Op_f2c(INT(4)), COMM(5))

#endif
