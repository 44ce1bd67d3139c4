/* Picks, from a list of tables, the one that was made for a job's hardware. */
#ifndef CT_TABLE_CHOOSE_H
#define CT_TABLE_CHOOSE_H

#include "src/table/table.h"

#include <limits.h>

#define CT_TABLE_VARIABLE "COLLTUNE_TABLE"
#define CT_ANY_HARDWARE_VARIABLE "COLLTUNE_ANY_HARDWARE"

/* Whether the variable is set, and neither empty nor 0. */
bool ct_switch_is_on(const char *variable);

/* `list` is one file's path, or several with colons between. False if it has no such item. */
bool ct_table_list_item(const char *list, int index, char path[PATH_MAX]);

/* Of tables that suit the job equally well, the first is chosen. If none does, that is a failure
 * unless CT_ANY_HARDWARE_VARIABLE is on. */
colltune_status ct_table_choose(const char *list, const ct_hardware *job, bool spans_nodes,
                                int *index, colltune_error *error);

#endif
