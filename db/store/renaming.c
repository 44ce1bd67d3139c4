#include "db/store/renaming.h"

#include "src/core/mpi_name.h"

#include <stdio.h>
#include <string.h>

/* A probe's run holds the first line of the MPI's version string. */
colltune_status ct_rename_mpi(const ct_sql *db, colltune_error *error)
{
    sqlite3_stmt *statement = NULL;
    CT_TRY(ct_sql_prepare(db, "SELECT mpi, build FROM runs WHERE source = 'probe' LIMIT 1",
                          &statement, error));
    char recorded[COLLTUNE_NAME_SIZE] = "";
    char name[COLLTUNE_NAME_SIZE] = "";
    if (sqlite3_step(statement) == SQLITE_ROW) {
        snprintf(recorded, sizeof recorded, "%s", ct_sql_text(statement, 0));
        ct_mpi_name_of(ct_sql_text(statement, 1), name);
    }
    sqlite3_finalize(statement);
    if (strcmp(name, recorded) == 0 || !ct_mpi_is_recorded_as(name, recorded))
        return COLLTUNE_OK;
    CT_TRY(ct_sql_prepare(db, "UPDATE runs SET mpi = ? WHERE mpi = ?", &statement, error));
    sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, recorded, -1, SQLITE_STATIC);
    return ct_sql_finish(db, statement, NULL, error);
}
