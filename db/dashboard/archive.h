/* dashboard.db: the uploaded results. Any thread may call these. */
#ifndef CT_ARCHIVE_H
#define CT_ARCHIVE_H

#include "src/core/status.h"

#include <cjson/cJSON.h>

typedef struct ct_archive ct_archive;

typedef struct {
    const char *cluster; /* NULL for all */
    int64_t before;      /* only runs older than this one, or 0 for the newest */
    int limit;
} ct_run_filter;

/* Creates the file if there is none. */
colltune_status ct_archive_open(const char *path, ct_archive **archive, colltune_error *error);
void ct_archive_close(ct_archive *archive);

/* `result` has passed ct_result_parse. On success it is on the disk, once. */
colltune_status ct_archive_add(ct_archive *archive, const cJSON *result, int64_t *run, bool *is_new,
                               colltune_error *error);

/* Sets *text to NULL if there is no such run. The caller frees it. */
colltune_status ct_archive_fetch(ct_archive *archive, int64_t run, char **text,
                                 colltune_error *error);

/* These append to an array: runs from the newest on, and clusters by name with their latest run. */
colltune_status ct_archive_list_runs(ct_archive *archive, const ct_run_filter *filter, cJSON *rows,
                                     colltune_error *error);
colltune_status ct_archive_list_clusters(ct_archive *archive, cJSON *rows, colltune_error *error);

#endif
