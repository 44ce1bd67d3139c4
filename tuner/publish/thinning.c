#include "tuner/publish/thinning.h"

#include "src/core/memory.h"

bool ct_is_sampled(size_t index, size_t count, size_t most)
{
    return count <= most || index == 0 ||
           index * (most - 1) / (count - 1) != (index - 1) * (most - 1) / (count - 1);
}

void ct_note_thinning(cJSON *result, char *sentence)
{
    ct_json_append_text(ct_member(result, "thinned"), sentence);
    free(sentence);
}

void ct_note_sample(cJSON *result, const char *name, size_t shown, size_t count)
{
    if (shown < count)
        ct_note_thinning(
            result, ct_format("%s: an even sample of %zu of its %zu timings.", name, shown, count));
}
