/* The tables of dashboard.db. All but the documents and the acceptances are drawn from the
 * documents, so that a listing reads only small rows. No verdict on drift is stored: a run that is
 * uploaded late, or deleted, counts as soon as it is. */
#ifndef CT_DASHBOARD_SCHEMA_H
#define CT_DASHBOARD_SCHEMA_H

#include "db/store/sql.h"

#include <cjson/cJSON.h>

/* Creates the file, or upgrades an older one. The caller closes *db, also on failure. */
colltune_status ct_schema_open(const char *path, ct_sql *db, colltune_error *error);

typedef struct {
    int64_t id;           /* 0 for the next */
    const char *received; /* NULL for now */
    int64_t digest;       /* of its document */
} ct_run_entry;

/* Adds all of a run's rows but its document, and sets its id. */
colltune_status ct_schema_add_run(const ct_sql *db, const cJSON *result, ct_run_entry *entry,
                                  colltune_error *error);

#endif
