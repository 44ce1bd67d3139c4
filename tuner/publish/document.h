/* What goes into result.json. */
#ifndef CT_DOCUMENT_H
#define CT_DOCUMENT_H

#include "tuner/publish/summary.h"

/* Fills an empty object. The `earlier` result gives the name if `cluster` is NULL; it may be NULL
 * too. */
colltune_status ct_fill_result(cJSON *result, const ct_summary *summary, const cJSON *earlier,
                               const char *cluster, colltune_error *error);

#endif
