#include "src/core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16 };

static colltune_status too_large(size_t max_bytes, colltune_error *error)
{
    return CT_FAIL(error, COLLTUNE_ERR_INPUT, "larger than the limit of %zu MiB", max_bytes >> 20);
}

/* `count` is what a read into `bytes` returned. */
static colltune_status check_text(const void *bytes, ssize_t count, colltune_error *error)
{
    if (count < 0)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot be read: %s", strerror(errno));
    if (memchr(bytes, '\0', (size_t)count))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "holds NUL bytes; it must be UTF-8 text");
    return COLLTUNE_OK;
}

/* Leaves *text to be freed, also on failure. */
static colltune_status read_all(int file, size_t max_bytes, char **text, colltune_error *error)
{
    struct stat facts = {0};
    if (fstat(file, &facts) == 0 && (size_t)facts.st_size > max_bytes)
        return too_large(max_bytes, error);
    for (size_t size = 0, room = 0; size <= max_bytes;) {
        if (room <= size + CHUNK_BYTES) {
            room = (room ? 2 * room : (size_t)facts.st_size) + CHUNK_BYTES + 1;
            char *larger = realloc(*text, room);
            if (!larger)
                return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
            *text = larger;
        }
        ssize_t count = TEMP_FAILURE_RETRY(read(file, *text + size, CHUNK_BYTES));
        CT_TRY(check_text(*text + size, count, error));
        size += (size_t)count;
        (*text)[size] = '\0';
        if (count == 0)
            return COLLTUNE_OK;
    }
    return too_large(max_bytes, error);
}

static colltune_status read_descriptor(int file, const char *name, size_t max_bytes, char **text,
                                       colltune_error *error)
{
    char *content = NULL;
    colltune_status status = read_all(file, max_bytes, &content, error);
    if (status != COLLTUNE_OK) {
        free(content);
        ct_error_locate(error, "%s", name);
        return status;
    }
    *text = content;
    return COLLTUNE_OK;
}

static colltune_status open_path(const char *path, int *file, colltune_error *error)
{
    *file = open(path, O_RDONLY | O_CLOEXEC);
    return *file < 0 ? CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read %s: %s", path, strerror(errno))
                     : COLLTUNE_OK;
}

colltune_status ct_file_open(const char *path, size_t max_bytes, int *file, colltune_error *error)
{
    /* Opening a pipe would wait for its writer. */
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode))
        return CT_FAIL(error, COLLTUNE_ERR_IO, "%s: not a regular file", path);
    if (exists && (size_t)facts.st_size > max_bytes) {
        colltune_status status = too_large(max_bytes, error);
        ct_error_locate(error, "%s", path);
        return status;
    }
    return open_path(path, file, error);
}

colltune_status ct_file_read_part(int file, size_t offset, void *part, size_t room, size_t *filled,
                                  colltune_error *error)
{
    ssize_t count = TEMP_FAILURE_RETRY(pread(file, part, room, (off_t)offset));
    CT_TRY(check_text(part, count, error));
    *filled = (size_t)count;
    return COLLTUNE_OK;
}

static colltune_status read_and_close(int file, const char *path, size_t max_bytes, char **text,
                                      colltune_error *error)
{
    colltune_status status = read_descriptor(file, path, max_bytes, text, error);
    close(file);
    return status;
}

colltune_status ct_file_read(const char *path, size_t max_bytes, char **text, colltune_error *error)
{
    int file = -1;
    CT_TRY(ct_file_open(path, max_bytes, &file, error));
    return read_and_close(file, path, max_bytes, text, error);
}

colltune_status ct_input_read(const char *path, size_t max_bytes, char **text,
                              colltune_error *error)
{
    if (strcmp(path, "-") == 0)
        return read_descriptor(STDIN_FILENO, ct_input_name(path), max_bytes, text, error);
    int file = -1;
    CT_TRY(open_path(path, &file, error));
    return read_and_close(file, path, max_bytes, text, error);
}

const char *ct_input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

int ct_line_at(const char *text, const char *at)
{
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

colltune_status ct_refuse_json_at(int line, size_t column, colltune_error *error)
{
    return CT_FAIL(error, COLLTUNE_ERR_INPUT, "not valid JSON in line %d, column %zu", line,
                   column);
}

colltune_status ct_refuse_json(const char *text, const char *stop, colltune_error *error)
{
    const char *line_end = memrchr(text, '\n', (size_t)(stop - text));
    return ct_refuse_json_at(ct_line_at(text, stop),
                             (size_t)(line_end ? stop - line_end : stop - text + 1), error);
}
