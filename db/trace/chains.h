/* Writes many streams into one temporary file, each as a chain of chunks. */
#ifndef CT_TRACE_CHAINS_H
#define CT_TRACE_CHAINS_H

#include "db/trace/stream.h"

typedef struct {
    int descriptor; /* the owner closes it, which removes the file */
    off_t bytes;
} ct_chain_file;

colltune_status ct_chain_file_create(ct_chain_file *file, colltune_error *error);

/* `path` is where the text comes from, for messages. */
ct_stream ct_chain_begin(ct_chain_file *file, const char *path);

colltune_status ct_chain_append(ct_chain_file *file, ct_stream *s, const char *text, size_t length,
                                colltune_error *error);

/* After this and a rewind, the stream can be read. */
colltune_status ct_chain_end(ct_stream *s, colltune_error *error);

#endif
