#ifndef CT_OPENMPI_ALGORITHMS_H
#define CT_OPENMPI_ALGORITHMS_H

#include "models/regression/catalog.h"

/* The algorithms of Open MPI's tuned component. */
void ct_add_openmpi_algorithms(ct_catalog *catalog);

#endif
