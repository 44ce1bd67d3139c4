/* Making and removing directories. */
#ifndef CT_DIRECTORY_H
#define CT_DIRECTORY_H

#include "src/core/status.h"

/* Like dirname. The caller frees it. */
char *ct_parent_of(const char *path);

/* Like mkdir -p. */
colltune_status ct_make_directories(const char *path, colltune_error *error);

/* Removes the files in a folder, and then the folder. It follows no link. */
void ct_remove_folder(const char *path);

#endif
