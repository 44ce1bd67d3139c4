/* The value of UCC_TL_UCP_TUNE: rules such as bcast:0-4095:host:[4-8]:inf:@dbt, joined by #. */
#ifndef CT_UCC_TUNE_H
#define CT_UCC_TUNE_H

#include "src/core/status.h"
#include "src/table/table.h"

/* The table's rules, and the site's for all other calls. The caller frees *text, which is set only
 * on success. */
colltune_status ct_ucc_tune_text(const colltune_table *table, const char *site_rules, char **text,
                                 colltune_error *error);

#endif
