#ifndef CT_OPENMPI_ADAPTER_H
#define CT_OPENMPI_ADAPTER_H

#include "tuner/mpi/installed.h"

extern const ct_adapter ct_openmpi_adapter;
extern const ct_launching ct_openmpi_launching;
extern const ct_flavour ct_openmpi_flavour;

#endif
