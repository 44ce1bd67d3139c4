/* Replaces a set of files so that each is whole at every moment. Other people's jobs may read
 * them, so each keeps its mode, group and access list, and for root its owner. */
#ifndef CT_ATOMIC_H
#define CT_ATOMIC_H

#include "src/core/memory.h"
#include "src/core/status.h"

typedef struct {
    const char *name;
    char *text;
} ct_text_file;

typedef CT_LIST(ct_text_file) ct_text_files;

/* None is replaced until all are on the disk; then they are replaced in order. */
colltune_status ct_replace_files(const char *directory, const ct_text_files *files,
                                 colltune_error *error);

colltune_status ct_replace_file(const char *path, const char *text, colltune_error *error);

/* Only its owner can read it, also where a default access list overrides the umask. */
colltune_status ct_create_private_file(const char *path, const char *text, colltune_error *error);

void ct_text_files_free(ct_text_files *files);

#endif
