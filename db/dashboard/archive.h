/* dashboard.db: the uploaded results. Any thread may call these. */
#ifndef CT_ARCHIVE_H
#define CT_ARCHIVE_H

#include "db/store/sql.h"

#include <cjson/cJSON.h>

typedef struct ct_archive ct_archive;

/* Creates the file if there is none. */
colltune_status ct_archive_open(const char *path, ct_archive **archive, colltune_error *error);
void ct_archive_close(ct_archive *archive);

/* Between these two, the tables are the calling thread's alone. The second returns `status`. */
const ct_sql *ct_archive_lock(ct_archive *archive);
colltune_status ct_archive_unlock(ct_archive *archive, colltune_status status);

/* `result` has passed ct_result_parse. On success it is on the disk, once. */
colltune_status ct_archive_add(ct_archive *archive, const cJSON *result, int64_t *run, bool *is_new,
                               colltune_error *error);

/* Sets *text to NULL if there is no such run. The caller frees it. */
colltune_status ct_archive_fetch(ct_archive *archive, int64_t run, char **text,
                                 colltune_error *error);

#endif
