/* The store's tables, and how records become their rows. */
#ifndef CT_STORE_ROWS_H
#define CT_STORE_ROWS_H

#include "db/store/records.h"
#include "db/store/sql.h"

extern const char ct_rows_schema[];

enum { CT_STORE_VERSION = 3 };

/* The statements that bring a store of an older version up to date. */
const char *ct_rows_upgrade(int version);

/* `run` is an id in the table of runs. */
colltune_status ct_rows_insert(const ct_sql *db, int64_t run, const ct_records *batch,
                               colltune_error *error);

/* See ct_store_load. Fails on a value that colltune cannot have written. */
colltune_status ct_rows_select(const ct_sql *db, const char *mpi, ct_records *records,
                               colltune_error *error);

/* Deletes those faults, and every conformance trial of those choices. */
colltune_status ct_rows_delete(const ct_sql *db, const ct_records *failures, colltune_error *error);

#endif
