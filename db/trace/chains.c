#include "db/trace/chains.h"

#include "src/core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

colltune_status ct_chain_file_create(ct_chain_file *file, colltune_error *error)
{
    const char *folder = getenv("TMPDIR");
    char *name = ct_format("%s/colltune-XXXXXX", folder && *folder ? folder : "/tmp");
    file->descriptor = mkostemp(name, O_CLOEXEC);
    if (file->descriptor < 0)
        ct_error_set(error, "cannot create %s: %s", name, strerror(errno));
    else
        unlink(name);
    free(name);
    return file->descriptor < 0 ? COLLTUNE_ERR_IO : COLLTUNE_OK;
}

static off_t reserve_chunk(ct_chain_file *file)
{
    file->bytes += (off_t)sizeof(ct_chunk);
    return file->bytes - (off_t)sizeof(ct_chunk);
}

static colltune_status write_chunk(ct_stream *s, off_t next, colltune_error *error)
{
    s->held->next = next;
    s->held->text[s->held->size] = '\0';
    errno = ENOSPC;
    if (pwrite(s->chain_file, s->held, sizeof(ct_chunk), s->offset) != sizeof(ct_chunk))
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write a temporary file in TMPDIR: %s",
                       strerror(errno));
    s->offset = next;
    s->held->size = 0;
    return COLLTUNE_OK;
}

ct_stream ct_chain_begin(ct_chain_file *file, const char *path)
{
    ct_stream s = ct_stream_of(path);
    s.chain_file = file->descriptor;
    s.first = s.offset = reserve_chunk(file);
    return s;
}

colltune_status ct_chain_append(ct_chain_file *file, ct_stream *s, const char *text, size_t length,
                                colltune_error *error)
{
    while (length > 0) {
        if (s->held->size == CT_CHUNK_BYTES)
            CT_TRY(write_chunk(s, reserve_chunk(file), error));
        size_t room = CT_CHUNK_BYTES - s->held->size;
        size_t part = length < room ? length : room;
        memcpy(s->held->text + s->held->size, text, part);
        s->held->size += part;
        text += part;
        length -= part;
    }
    return COLLTUNE_OK;
}

colltune_status ct_chain_end(ct_stream *s, colltune_error *error)
{
    return write_chunk(s, CT_NO_CHUNK, error);
}
