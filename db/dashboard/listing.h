/* The API's lists of runs and of clusters. Both append to an array. */
#ifndef CT_DASHBOARD_LISTING_H
#define CT_DASHBOARD_LISTING_H

#include "db/store/sql.h"

#include <cjson/cJSON.h>

typedef struct {
    const char *cluster; /* NULL for all */
    const char *mpi;     /* NULL for all; else any release of this one's major version */
    int64_t before;      /* only runs older than this one, or 0 for the newest */
    int limit;
} ct_run_filter;

/* The newest first, each with the flags that were up on its own figures. */
colltune_status ct_list_runs(const ct_sql *db, const ct_run_filter *filter, cJSON *rows,
                             colltune_error *error);

/* By name, filtered as runs are. Each is its latest run, with the flags that are up now, and
 * in `mpis` the same for each of its MPIs. */
colltune_status ct_list_clusters(const ct_sql *db, const char *only, const char *only_mpi,
                                 cJSON *rows, colltune_error *error);

#endif
