/* Tunings as a Tcl environment module.
 *
 * A shell unloads a module by running its file as it is by then. So each version of the file undoes
 * what all earlier ones did, and an uninstalled module's file stays to do just that. */
#ifndef CT_MODULE_H
#define CT_MODULE_H

#include "tuner/install/tunings.h"
#include "tuner/mpi/installed.h"

#define CT_MODULE_MAGIC "#%Module\n"

/* What a module needs of colltune. */
const ct_program *ct_module_programs(colltune_target target);

/* Fails if the module's variables could not name files beside it. */
colltune_status ct_module_check_place(const ct_destination *place, colltune_target target,
                                      colltune_error *error);

/* The text of CT_VARIABLES_FILE. The caller frees it. */
char *ct_module_variables(const ct_settings *settings, const ct_flavour *flavour);

/* These write a block's lines. `programs` is the folder with the copies of ct_module_programs. The
 * rules refuse to load unless their MPI is the one on the PATH. */
void ct_module_write_rules(FILE *out, const ct_destination *place,
                           const ct_installed_tunings *tunings, const char *programs,
                           const ct_flavour *flavour);
void ct_module_write_selector(FILE *out, const ct_destination *place,
                              const ct_installed_tunings *tunings, const char *programs);

/* The whole file after uninstall. The caller frees it. */
char *ct_module_retired_text(const ct_destination *place);
bool ct_module_is_retired(const ct_destination *place);

#endif
