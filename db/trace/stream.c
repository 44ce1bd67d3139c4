#include "db/trace/stream.h"

#include "src/core/lines.h"
#include "src/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

ct_stream ct_stream_of(const char *path)
{
    return (ct_stream){ct_format("%s", path), .chain_file = -1,
                       .held = ct_allocate(1, sizeof(ct_chunk))};
}

void ct_stream_free(ct_stream *s)
{
    free(s->path);
    free(s->held);
}

void ct_stream_rewind(ct_stream *s)
{
    *s = (ct_stream){s->path, s->chain_file, s->first, s->first, .held = s->held};
    s->held->size = 0;
}

/* At the end, it leaves an empty chunk. */
static colltune_status refill(ct_stream *s, colltune_error *error)
{
    ct_chunk *c = s->held;
    c->size = s->used = 0;
    if (s->chain_file >= 0) {
        if (s->offset != CT_NO_CHUNK && pread(s->chain_file, c, sizeof *c, s->offset) != sizeof *c)
            return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read a temporary file");
        s->offset = c->next;
        return COLLTUNE_OK;
    }
    int file = open(s->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = file < 0 ? -1 : pread(file, c->text, CT_CHUNK_BYTES, s->offset);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (size < 0)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read %s: %s", s->path,
                       cause == ESPIPE ? "not a regular file" : strerror(cause));
    c->size = (size_t)size;
    c->text[size] = '\0';
    if (strlen(c->text) != c->size)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s holds NUL bytes; it must be UTF-8 text",
                       s->path);
    s->used = s->offset == 0 ? ct_mark_length(c->text) : 0;
    s->offset += size;
    return COLLTUNE_OK;
}

static void join(ct_line_buffer *buffer, size_t at, const char *text, size_t length)
{
    for (; buffer->room <= at + length; buffer->room += buffer->room ? buffer->room : 1)
        buffer->text = ct_grow(buffer->text, buffer->room, 1);
    memcpy(buffer->text + at, text, length + 1);
}

/* A line ends in LF, CRLF or CR. */
static colltune_status read_line(ct_stream *s, ct_line_buffer *buffer, char **line,
                                 colltune_error *error)
{
    for (size_t joined = 0;;) {
        if (s->used == s->held->size)
            CT_TRY(refill(s, error));
        if (s->held->size == 0) {
            *line = joined ? buffer->text : NULL;
            break;
        }
        s->used += s->after_return && s->held->text[s->used] == '\n';
        char *start = s->held->text + s->used;
        size_t length = strcspn(start, "\r\n");
        bool ends = start[length] != '\0';
        s->after_return = start[length] == '\r';
        s->used += length + ends;
        start[length] = '\0';
        if (joined + length > CT_MAX_TRACE_LINE)
            return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s:%zu: longer than the limit of %d MiB",
                           s->path, s->line + 1, CT_MAX_TRACE_LINE >> 20);
        if (joined || !ends)
            join(buffer, joined, start, length);
        *line = joined ? buffer->text : start;
        joined += length;
        if (ends)
            break;
    }
    s->line++;
    return COLLTUNE_OK;
}

colltune_status ct_stream_next(ct_stream *s, ct_line_buffer *buffer, char **line,
                               colltune_error *error)
{
    do {
        CT_TRY(read_line(s, buffer, line, error));
        while (*line && (**line == ' ' || **line == '\t'))
            ++*line;
    } while (*line && (**line == '\0' || **line == '#'));
    return COLLTUNE_OK;
}
