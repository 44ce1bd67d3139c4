/* Lines that are read one chunk at a time. No file stays open, since a trace can have more than a
 * process may hold. */
#ifndef CT_TRACE_STREAM_H
#define CT_TRACE_STREAM_H

#include "src/core/status.h"

#include <sys/types.h>

enum { CT_MAX_TRACE_LINE = 16 << 20, CT_CHUNK_BYTES = 8192, CT_NO_CHUNK = -1 };

typedef struct {
    off_t next; /* in a chain */
    size_t size;
    char text[CT_CHUNK_BYTES + 1];
} ct_chunk;

typedef struct {
    char *path;
    int chain_file; /* holds the text in place of `path` (see chains.h), or is -1 */
    off_t first;
    off_t offset; /* of what is read or written next */
    ct_chunk *held;
    size_t used;
    size_t line;
    bool after_return;
} ct_stream;

/* Holds a line that spans chunks. Streams can share one, whose owner frees the text. */
typedef struct {
    char *text;
    size_t room;
} ct_line_buffer;

ct_stream ct_stream_of(const char *path);
void ct_stream_free(ct_stream *s);
void ct_stream_rewind(ct_stream *s);

/* The next line that is neither blank nor a comment, or NULL after the last. */
colltune_status ct_stream_next(ct_stream *s, ct_line_buffer *buffer, char **line,
                               colltune_error *error);

#endif
