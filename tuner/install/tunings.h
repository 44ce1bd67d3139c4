/* The tunings that a block names, each by the folder of its copies. Only a module has several. */
#ifndef CT_INSTALL_TUNINGS_H
#define CT_INSTALL_TUNINGS_H

#include "src/table/table.h"
#include "tuner/install/destination.h"

/* Among a module's copies of rules: its environment variables, as NAME=VALUE lines. */
#define CT_VARIABLES_FILE "variables"

typedef struct {
    char *folder;
    colltune_target target;
    char mpi[COLLTUNE_NAME_SIZE]; /* "" if its copies cannot be read */
    ct_hardware hardware;
    char *variables; /* NULL unless it is a module's rules */
} ct_installed_tuning;

/* The newest comes first. */
typedef CT_LIST(ct_installed_tuning) ct_installed_tunings;

/* The caller frees them. A block of the first release names none. */
ct_installed_tunings ct_installed_tunings_of(const ct_destination *place);
void ct_installed_tuning_free(ct_installed_tuning *tuning);
void ct_installed_tunings_free(ct_installed_tunings *tunings);

/* The comments by which a block names them. */
void ct_installed_tunings_write(FILE *out, const ct_installed_tunings *tunings);

/* Their tables' paths with colons between. The caller frees the list. */
char *ct_installed_tables(const ct_installed_tunings *tunings);

#endif
