#ifndef CT_FILE_H
#define CT_FILE_H

#include "src/core/status.h"

#include <stddef.h>

/* Reads a whole text file. The caller frees *text, which ends in a NUL and holds no other. */
colltune_status ct_file_read(const char *path, size_t max_bytes, char **text,
                             colltune_error *error);

/* The same for what a user hands to a command, which may be a pipe, or "-" for standard input. */
colltune_status ct_input_read(const char *path, size_t max_bytes, char **text,
                              colltune_error *error);

/* For a text file that is read in parts. The caller closes *file. *filled is 0 at its end. */
colltune_status ct_file_open(const char *path, size_t max_bytes, int *file, colltune_error *error);
colltune_status ct_file_read_part(int file, size_t offset, void *part, size_t room, size_t *filled,
                                  colltune_error *error);

/* What messages call such a path. */
const char *ct_input_name(const char *path);

/* The number of the line of `text` that `at` is in. */
int ct_line_at(const char *text, const char *at);

/* The failure of a parser that gave up at `stop`. */
colltune_status ct_refuse_json(const char *text, const char *stop, colltune_error *error);
colltune_status ct_refuse_json_at(int line, size_t column, colltune_error *error);

#endif
