#ifndef CT_TABLE_WRITE_H
#define CT_TABLE_WRITE_H

#include "src/core/json.h"
#include "src/core/status.h"
#include "src/table/table.h"

/* Loads the table.json in a directory. If there is none, the message says how to get one. */
colltune_status ct_table_load_from(const char *directory, colltune_table **table,
                                   colltune_error *error);

/* The same, but with no table it sets *table to NULL and succeeds. */
colltune_status ct_table_load_if_any(const char *directory, colltune_table **table,
                                     colltune_error *error);

/* The text of table.json. The caller frees it. */
char *ct_table_text(const colltune_table *table);

/* Adds the algorithm, and the parameters that are not 0. */
void ct_json_add_choice(cJSON *object, const colltune_choice *choice);

void ct_json_add_assumptions(cJSON *object, unsigned assumptions);

#endif
