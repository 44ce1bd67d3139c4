#include "db/dashboard/query.h"

#include "src/core/json.h"
#include "src/core/memory.h"

#include <string.h>

void ct_row_to_integer(sqlite3_stmt *row, void *context)
{
    *(int64_t *)context = sqlite3_column_int64(row, 0);
}

void ct_row_to_text(sqlite3_stmt *row, void *context)
{
    *(char **)context = ct_format("%s", ct_sql_text(row, 0));
}

void ct_row_to_members(sqlite3_stmt *row, void *context)
{
    for (int k = 0; k < sqlite3_column_count(row); k++) {
        const char *name = sqlite3_column_name(row, k);
        if (sqlite3_column_type(row, k) == SQLITE_TEXT)
            cJSON_AddStringToObject(context, name, ct_sql_text(row, k));
        else if (sqlite3_column_type(row, k) != SQLITE_NULL)
            cJSON_AddNumberToObject(context, name, sqlite3_column_double(row, k));
    }
}

void ct_row_to_item(sqlite3_stmt *row, void *context)
{
    ct_row_to_members(row, ct_json_append_object(context));
}

static int bind_argument(sqlite3_stmt *s, int number, const ct_argument *argument)
{
    if (argument->type == SQLITE_TEXT)
        return sqlite3_bind_text(s, number, argument->text, -1, SQLITE_STATIC);
    return argument->type == SQLITE_INTEGER ? sqlite3_bind_int64(s, number, argument->integer)
                                            : sqlite3_bind_double(s, number, argument->real);
}

colltune_status ct_sql_query(const ct_sql *db, const char *sql, const ct_argument *arguments,
                             ct_row_reader *read, void *context, colltune_error *error)
{
    sqlite3_stmt *s = sqlite3_next_stmt(db->handle, NULL);
    while (s && strcmp(sqlite3_sql(s), sql) != 0)
        s = sqlite3_next_stmt(db->handle, s);
    if (!s)
        CT_TRY(ct_sql_prepare(db, sql, &s, error));
    for (int k = 0; k < sqlite3_bind_parameter_count(s); k++)
        CT_TRY(ct_sql_check(db, bind_argument(s, k + 1, &arguments[k]), error));
    while (sqlite3_step(s) == SQLITE_ROW)
        read(s, context);
    return ct_sql_check(db, sqlite3_reset(s), error);
}

void ct_forget_queries(const ct_sql *db)
{
    for (sqlite3_stmt *s; db->handle && (s = sqlite3_next_stmt(db->handle, NULL));)
        sqlite3_finalize(s);
}
