#ifndef CT_TABLE_JSON_H
#define CT_TABLE_JSON_H

#include "db/json.h"
#include "src/table.h"

/* The text of table.json. The caller frees it. */
char *ct_table_text(const colltune_table *table);

/* Adds the algorithm, and the parameters that are not 0. */
void ct_json_add_choice(cJSON *object, const colltune_choice *choice);

void ct_json_add_assumptions(cJSON *object, unsigned assumptions);

#endif
