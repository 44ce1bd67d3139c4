#ifndef CT_MPICH_ADAPTER_H
#define CT_MPICH_ADAPTER_H

#include "tuner/mpi/installed.h"

extern const ct_adapter ct_mpich_adapter;
extern const ct_flavour ct_mpich_flavour, ct_mvapich_flavour;

void ct_add_mpich_and_own_algorithms(ct_catalog *catalog);

#endif
