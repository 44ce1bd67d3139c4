#ifndef CT_PATHS_H
#define CT_PATHS_H

typedef enum { CT_PROGRAMS, CT_PRESETS, CT_LIBRARIES } ct_folder;

/* Where one of colltune's own files is. The folders are found from the running program, so a build
 * tree and an install that has been moved both work. The caller frees the path. */
char *ct_own_path(ct_folder folder, const char *name);

#endif
