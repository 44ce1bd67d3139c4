#ifndef CT_STORE_RENAMING_H
#define CT_STORE_RENAMING_H

#include "db/store/sql.h"

/* Gives the store's MPI its true name, if an earlier release took it for another. */
colltune_status ct_rename_mpi(const ct_sql *db, colltune_error *error);

#endif
