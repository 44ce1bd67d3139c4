#ifndef CT_RUNNING_MPI_H
#define CT_RUNNING_MPI_H

#include "src/core/mpi_name.h"

/* The running MPI's name, as a table has it. It may be asked before MPI_Init. */
void ct_mpi_name(char name[COLLTUNE_NAME_SIZE]);

#endif
