#include "tuner/mpi/launching.h"

#include <string.h>

void ct_edits_add(ct_edits *edits, const char *name, const char *value, char separator)
{
    CT_APPEND(*edits, (ct_edit){ct_format("%s", name), ct_format("%s", value), separator});
}

void ct_edits_free(ct_edits *edits)
{
    for (size_t i = 0; i < edits->count; i++) {
        free(edits->items[i].name);
        free(edits->items[i].value);
    }
    free(edits->items);
    *edits = (ct_edits){0};
}

bool ct_flag_sets_preload(char *const *word, const char *flag)
{
    return strcmp(word[-1] + strspn(word[-1], "-"), flag) == 0 && strcspn(*word, "=") == 10 &&
           strncmp(*word, "LD_PRELOAD", 10) == 0;
}
