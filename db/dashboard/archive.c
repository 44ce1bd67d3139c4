#include "db/dashboard/archive.h"

#include "db/dashboard/query.h"
#include "db/dashboard/schema.h"
#include "src/core/json.h"
#include "src/core/lines.h"
#include "src/core/memory.h"

#include <pthread.h>
#include <string.h>

struct ct_archive {
    ct_sql db;
    pthread_mutex_t lock;
};

colltune_status ct_archive_open(const char *path, ct_archive **archive, colltune_error *error)
{
    ct_archive *opened = ct_allocate(1, sizeof *opened);
    pthread_mutex_init(&opened->lock, NULL);
    colltune_status status = ct_schema_open(path, &opened->db, error);
    if (status == COLLTUNE_OK)
        *archive = opened;
    else
        ct_archive_close(opened);
    return status;
}

void ct_archive_close(ct_archive *archive)
{
    if (!archive)
        return;
    ct_forget_queries(&archive->db);
    ct_sql_close(&archive->db);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
}

const ct_sql *ct_archive_lock(ct_archive *archive)
{
    pthread_mutex_lock(&archive->lock);
    return &archive->db;
}

colltune_status ct_archive_unlock(ct_archive *archive, colltune_status status)
{
    pthread_mutex_unlock(&archive->lock);
    return status;
}

static colltune_status add(const ct_sql *db, const cJSON *result, const char *text, int64_t *run,
                           bool *is_new, colltune_error *error)
{
    /* It only narrows the search: two documents are the same if their texts are. */
    ct_run_entry entry = {.digest = (int64_t)(ct_text_digest(0, text, strchr(text, '\0')) >> 1)};
    CT_TRY(ct_sql_query(
        db, "SELECT id FROM runs CROSS JOIN documents ON run = id WHERE digest = ? AND text = ?",
        (ct_argument[]){CT_SQL_INTEGER(entry.digest), CT_SQL_TEXT(text)}, ct_row_to_integer,
        &entry.id, error));
    *is_new = entry.id == 0;
    if (*is_new) {
        CT_TRY(ct_schema_add_run(db, result, &entry, error));
        CT_TRY(ct_sql_query(db, "INSERT INTO documents VALUES (?, ?)",
                            (ct_argument[]){CT_SQL_INTEGER(entry.id), CT_SQL_TEXT(text)}, NULL,
                            NULL, error));
    }
    *run = entry.id;
    return COLLTUNE_OK;
}

colltune_status ct_archive_add(ct_archive *archive, const cJSON *result, int64_t *run, bool *is_new,
                               colltune_error *error)
{
    /* Printed afresh, so that white space and line ends make no difference. */
    char *text = ct_json_line(result);
    const ct_sql *db = ct_archive_lock(archive);
    colltune_status status = ct_sql_begin(db, error);
    if (status == COLLTUNE_OK)
        status = ct_sql_end(db, add(db, result, text, run, is_new, error), error);
    free(text);
    return ct_archive_unlock(archive, status);
}

colltune_status ct_archive_fetch(ct_archive *archive, int64_t run, char **text,
                                 colltune_error *error)
{
    *text = NULL;
    const ct_sql *db = ct_archive_lock(archive);
    return ct_archive_unlock(archive, ct_sql_query(db, "SELECT text FROM documents WHERE run = ?",
                                                   (ct_argument[]){CT_SQL_INTEGER(run)},
                                                   ct_row_to_text, text, error));
}
