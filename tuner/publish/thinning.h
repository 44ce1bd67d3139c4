/* A result's size is bounded however large the store is. Its list "thinned" has a sentence for
 * whatever that leaves out. */
#ifndef CT_THINNING_H
#define CT_THINNING_H

#include "src/core/json.h"

#include <stdbool.h>

/* Whether an item is among `most` that are spread evenly from the first to the last. */
bool ct_is_sampled(size_t index, size_t count, size_t most);

/* Takes over `sentence`. */
void ct_note_thinning(cJSON *result, char *sentence);

/* Notes nothing if all timings are shown. */
void ct_note_sample(cJSON *result, const char *name, size_t shown, size_t count);

#endif
