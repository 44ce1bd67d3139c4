#ifndef CT_RESULT_SHAPE_H
#define CT_RESULT_SHAPE_H

#include "src/core/status.h"

#include <cjson/cJSON.h>

/* Fails, with the place at fault, unless the document has all that its readers rely on. Members
 * that they do not know are allowed. */
colltune_status ct_result_check_shape(const cJSON *result, colltune_error *error);

#endif
