/* Walks through a text line by line, cutting it up in place. */
#ifndef CT_LINES_H
#define CT_LINES_H

#include "src/core/status.h"

#include <stddef.h>

/* The most that any reader takes in. */
#define CT_MAX_INPUT_BYTES ((size_t)1 << 30)

typedef struct {
    const char *name; /* of the file, for messages */
    char *rest;
    size_t number; /* of the line last returned */
} ct_lines;

/* Of the byte-order mark that the text starts with, or 0. */
size_t ct_mark_length(const char *text);

bool ct_starts_with(const char *text, const char *start);

ct_lines ct_lines_of(const char *name, char *text);

/* The next line without its end, whether LF, CRLF or CR, or NULL after the last. */
char *ct_lines_next(ct_lines *lines);

/* Makes the next line part of the one last returned, which ends at `end`. False after the last. */
bool ct_lines_join(ct_lines *lines, char *end);

/* If `status` is a failure, puts the file and line before the message. Returns `status`. */
colltune_status ct_lines_locate(const ct_lines *lines, colltune_status status,
                                colltune_error *error);

/* Turns no-break spaces, which come with text from a page or a spreadsheet, into plain ones. So too
 * the byte-order marks within files that were joined. */
void ct_make_spaces_plain(char *text);

/* Cuts white space from both ends. */
char *ct_trim(char *text);

/* A checksum that does not change with the kind of line end. Start it from 0. */
uint64_t ct_text_digest(uint64_t digest, const char *text, const char *end);

/* A message may quote a file, which must not steer the terminal. */
void ct_mask_controls(char *text, const char *allowed);

#endif
