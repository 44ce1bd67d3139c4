/* The view of colltune explain that looks at one call. */
#ifndef CT_EXPLAIN_H
#define CT_EXPLAIN_H

#include "tuner/decide/candidates.h"
#include "tuner/publish/output.h"

/* One call: the table's choice, and every candidate's cost. `table` may be NULL. */
void ct_explain_call(const ct_site *site, const colltune_table *table, colltune_target target,
                     const colltune_call *call, cJSON *document);
void ct_print_call(const cJSON *document, const colltune_call *call);

#endif
