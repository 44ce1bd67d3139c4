#include "db/atomic.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that is replaced keeps its permissions, since other people's jobs may read it. */
static bool write_draft(const char *draft, const char *path, const char *text)
{
    unlink(draft);
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return false;
    struct stat old;
    if (stat(path, &old) == 0)
        fchmod(fileno(file), old.st_mode);
    bool written = fputs(text, file) >= 0 && fflush(file) == 0 && fsync(fileno(file)) == 0;
    int cause = errno;
    bool closed = fclose(file) == 0;
    errno = written ? errno : cause;
    return written && closed;
}

colltune_status ct_replace_files(const char *directory, const ct_text_files *files,
                                 colltune_error *error)
{
    enum { WRITE, RENAME, CLEAN_UP };
    colltune_status status = COLLTUNE_OK;
    for (int phase = WRITE; phase <= CLEAN_UP; phase++) {
        for (size_t i = 0; i < files->count; i++) {
            char *path = ct_format("%s/%s", directory, files->items[i].name);
            char *draft = ct_format("%s/.%s.draft", directory, files->items[i].name);
            if (phase == CLEAN_UP)
                unlink(draft);
            else if (status == COLLTUNE_OK &&
                     !(phase == WRITE ? write_draft(draft, path, files->items[i].text)
                                      : rename(draft, path) == 0))
                status =
                    CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write %s: %s", path, strerror(errno));
            free(draft);
            free(path);
        }
    }
    return status;
}

void ct_text_files_free(ct_text_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].text);
    free(files->items);
    *files = (ct_text_files){0};
}
