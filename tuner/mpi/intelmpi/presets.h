#ifndef CT_INTELMPI_PRESETS_H
#define CT_INTELMPI_PRESETS_H

#include "models/regression/catalog.h"

/* Those of Intel MPI 2021.17. A site's own list decides which of them it has. */
void ct_add_intelmpi_presets(ct_catalog *catalog);

#endif
