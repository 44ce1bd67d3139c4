#ifndef CT_RULES_WRITE_JSON_H
#define CT_RULES_WRITE_JSON_H

#include "src/core/status.h"
#include "src/table/table.h"

/* The table's library rules as Open MPI 6's JSON. Fails if they could break a program that meets
 * the table's assumptions. The caller frees *text, also on failure. */
colltune_status ct_openmpi_json_of(const colltune_table *table, char **text, colltune_error *error);

#endif
