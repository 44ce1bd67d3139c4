/* Reading parts of table.json without keeping its rules. */
#ifndef CT_TABLE_LOAD_H
#define CT_TABLE_LOAD_H

#include "src/table/table.h"

/* Gets the rules in the file's order. `block` has its bounds and its count, but no rules. */
typedef colltune_status ct_rule_visitor(void *context, colltune_collective collective,
                                        const ct_block *block, const ct_rule *rule,
                                        colltune_error *error);

/* Fills in the zeroed `head` like a table that has no blocks and no curves. The visitor may have
 * seen some rules of a file that then turns out to be wrong. */
colltune_status ct_table_visit_selector(const char *path, ct_rule_visitor *visit, void *context,
                                        colltune_table *head, colltune_error *error);

/* The same without looking at any rule. */
colltune_status ct_table_read_head(const char *path, colltune_table *head, colltune_error *error);

#endif
