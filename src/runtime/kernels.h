/* Vectorised reductions for the usual predefined operations and types. */
#ifndef CT_KERNELS_H
#define CT_KERNELS_H

#include "src/algorithms/sink.h"

#include <mpi.h>

void ct_kernels_start(void);

/* NULL if the MPI must apply the operation, or refuse it. */
ct_operator *ct_kernel_for(MPI_Datatype type, MPI_Op op);

bool ct_op_is_predefined(MPI_Op op);

#endif
