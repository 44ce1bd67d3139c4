#include "src/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static colltune_status read_all(FILE *file, size_t max_bytes, char **text, colltune_error *error)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode))
        return CT_FAIL(error, COLLTUNE_ERR_IO, "not a regular file");
    size_t size = (size_t)facts.st_size;
    if (size > max_bytes)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "larger than the limit of %zu MiB",
                       max_bytes >> 20);
    *text = calloc(size + 1, 1);
    if (!*text)
        return CT_FAIL(error, COLLTUNE_ERR_MEMORY, "out of memory");
    if (fread(*text, 1, size, file) != size)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot be read to its end");
    if (strlen(*text) != size)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "holds NUL bytes; it must be UTF-8 text");
    return COLLTUNE_OK;
}

colltune_status ct_file_read(const char *path, size_t max_bytes, char **text, colltune_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read %s: %s", path, strerror(errno));
    char *content = NULL;
    colltune_status status = read_all(file, max_bytes, &content, error);
    fclose(file);
    if (status != COLLTUNE_OK) {
        free(content);
        ct_error_locate(error, "%s", path);
        return status;
    }
    *text = content;
    return COLLTUNE_OK;
}
