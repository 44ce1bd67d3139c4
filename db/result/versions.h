/* What a newer colltune wrote must not be replaced by an older format. */
#ifndef CT_VERSIONS_H
#define CT_VERSIONS_H

#include "src/core/status.h"

/* Fails if the file is a JSON document of that format and a later version. A file that is missing
 * or damaged passes, since replacing it is the cure. */
colltune_status ct_refuse_newer(const char *path, const char *format, int version,
                                colltune_error *error);

/* The same for the table and the result in a directory. */
colltune_status ct_refuse_newer_outputs(const char *directory, colltune_error *error);

#endif
