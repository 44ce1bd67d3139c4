#include "db/import/omissions.h"

#include "src/core/lines.h"

#include <string.h>

enum { MOST_NAMED = 50 };

void ct_omit(ct_omissions *omissions, size_t line, const char *what, const char *why)
{
    for (size_t i = 0; i < omissions->count; i++) {
        ct_omission *earlier = &omissions->items[i];
        if (strcmp(earlier->what, what) == 0 && strcmp(earlier->why, why) == 0) {
            earlier->count++;
            return;
        }
    }
    if (omissions->count == MOST_NAMED) {
        omissions->unnamed++;
        return;
    }
    ct_omission omission = {line, 1, ct_format("%s", what), ct_format("%s", why)};
    ct_mask_controls(omission.what, "");
    ct_mask_controls(omission.why, "");
    CT_APPEND(*omissions, omission);
}

void ct_omissions_free(ct_omissions *omissions)
{
    for (size_t i = 0; i < omissions->count; i++) {
        free(omissions->items[i].what);
        free(omissions->items[i].why);
    }
    free(omissions->items);
    *omissions = (ct_omissions){0};
}
