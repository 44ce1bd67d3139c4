#include "src/table/choose.h"

#include "src/core/status.h"
#include "src/table/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ct_switch_is_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

bool ct_table_list_item(const char *list, int index, char path[PATH_MAX])
{
    /* A file's own name may have a colon. */
    const char *separator = strchr(list, ':') && access(list, F_OK) != 0 ? ":" : "";
    for (; index > 0 && list[strcspn(list, separator)]; index--)
        list += strcspn(list, separator) + 1;
    snprintf(path, PATH_MAX, "%.*s", (int)strcspn(list, separator), list);
    return index == 0;
}

static colltune_status refuse(int count, const char *path, const ct_hardware *made,
                              const ct_hardware *job, colltune_error *error)
{
    if (count == 1)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "%s was made for other hardware: %s, where this is %s "
                       "(" CT_ANY_HARDWARE_VARIABLE "=1 takes it all the same)",
                       path, ct_say_hardware(made).text, ct_say_hardware(job).text);
    return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                   "all %d tables were made for other hardware than this, which is %s", count,
                   ct_say_hardware(job).text);
}

colltune_status ct_table_choose(const char *list, const ct_hardware *job, bool spans_nodes,
                                int *index, colltune_error *error)
{
    int best_fit = ct_switch_is_on(CT_ANY_HARDWARE_VARIABLE) ? -1 : 0;
    int best = -1;
    int count = 0;
    colltune_status trouble = COLLTUNE_OK;
    colltune_table head = {0};
    for (char path[PATH_MAX]; ct_table_list_item(list, count, path); count++) {
        head = (colltune_table){0};
        /* One partition's damaged table must not cost the others theirs. */
        colltune_status status = ct_table_read_head(path, &head, error);
        int fit = status == COLLTUNE_OK ? ct_hardware_fit(&head.hardware, job, spans_nodes) : -1;
        trouble = status == COLLTUNE_OK ? trouble : status;
        best = fit > best_fit ? count : best;
        best_fit = fit > best_fit ? fit : best_fit;
    }
    if (best < 0)
        return trouble != COLLTUNE_OK ? trouble : refuse(count, list, &head.hardware, job, error);
    *index = best;
    return COLLTUNE_OK;
}
