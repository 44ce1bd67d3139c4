/* Settings as an environment module. */
#ifndef CT_MODULE_H
#define CT_MODULE_H

#include "tuner/mpi/installed.h"

#define CT_MODULE_MAGIC "#%Module\n"

/* Tcl that sets them as variables, and refuses to load unless `mpi` is the one on the PATH. */
void ct_module_write(FILE *out, const ct_settings *settings, const ct_flavour *flavour,
                     const char *mpi);

#endif
