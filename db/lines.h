/* Walks through a text line by line, cutting it up in place. */
#ifndef CT_LINES_H
#define CT_LINES_H

#include "src/status.h"

#include <stddef.h>

/* The most that any reader takes in. */
#define CT_MAX_INPUT_BYTES ((size_t)1 << 30)

typedef struct {
    const char *name; /* of the file, for messages */
    char *rest;
    size_t number; /* of the line last returned */
} ct_lines;

ct_lines ct_lines_of(const char *name, char *text);

/* The next line without its end, whether LF, CRLF or CR, or NULL after the last. */
char *ct_lines_next(ct_lines *lines);

/* If `status` is a failure, puts the file and line before the message. Returns `status`. */
colltune_status ct_lines_locate(const ct_lines *lines, colltune_status status,
                                colltune_error *error);

/* Cuts white space from both ends. */
char *ct_trim(char *text);

#endif
