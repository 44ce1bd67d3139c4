/* result.json: its name, its limits, and the check that a text is one. */
#ifndef CT_RESULT_H
#define CT_RESULT_H

#include "src/core/json.h"
#include "src/core/status.h"

#define CT_RESULT_FILE "result.json"
#define CT_RESULT_FORMAT "colltune-result"

enum {
    CT_RESULT_VERSION = 1,
    CT_MAX_RESULT_BYTES = 16 << 20,
    CT_MAX_RESULT_VALUES = 2000000,
    CT_MAX_RESULT_DEPTH = 16,
    CT_MAX_LABEL_BYTES = 200,
};

/* `text` need not end in a NUL. The caller deletes *result, which is set only on success. */
colltune_status ct_result_parse(const char *text, size_t length, cJSON **result,
                                colltune_error *error);

/* The same for the result.json in a directory. */
colltune_status ct_result_load(const char *directory, cJSON **result, colltune_error *error);

/* Does nothing if `cluster` is NULL. */
void ct_result_rename(cJSON *result, const char *cluster);

/* Whether the text can name a cluster: one short line of UTF-8. */
bool ct_is_label(const char *text);

#endif
