#include "tuner/measure/source.h"

void ct_source_close(ct_source *source)
{
    if (!source)
        return;
    source->close(source);
    free(source->scope.items);
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        free(source->choices[each].items);
    free(source);
}
