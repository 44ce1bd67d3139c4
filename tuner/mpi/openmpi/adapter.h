#ifndef CT_ADAPTER_H
#define CT_ADAPTER_H

#include "tuner/mpi/installed.h"

extern const ct_adapter ct_openmpi_adapter;
extern const ct_flavour ct_openmpi_flavour;

#endif
