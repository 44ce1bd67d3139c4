#include "src/core/atomic.h"

#include "src/core/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

/* Only root can give a file away. The group may change only where no reader depends on it. */
static bool copy_permissions(const char *path, const struct stat *old, int draft)
{
    char list[XATTR_SIZE_MAX];
    ssize_t size = getxattr(path, ACCESS_LIST, list, sizeof list);
    if (size <= 0)
        fremovexattr(draft, ACCESS_LIST);
    bool any_group_will_do = !(old->st_mode & S_IRGRP) == !(old->st_mode & S_IROTH);
    return (fchown(draft, old->st_uid, old->st_gid) == 0 ||
            fchown(draft, (uid_t)-1, old->st_gid) == 0 || any_group_will_do) &&
           fchmod(draft, old->st_mode) == 0 &&
           (size <= 0 || fsetxattr(draft, ACCESS_LIST, list, (size_t)size, 0) == 0);
}

static bool write_draft(const char *draft, const char *path, const char *text, mode_t mode)
{
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        errno = S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP;
        return false;
    }
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : mode);
    if (file < 0)
        return false;
    bool written = (!replaces || copy_permissions(path, &old, file)) &&
                   dprintf(file, "%s", text) >= 0 && fsync(file) == 0;
    int cause = errno;
    bool closed = close(file) == 0;
    errno = written ? errno : cause;
    return written && closed;
}

/* `mode` is for files that are new. */
static colltune_status replace(const char *directory, const ct_text_files *files, mode_t mode,
                               colltune_error *error)
{
    enum { WRITE, RENAME, CLEAN_UP };
    /* Another writer, maybe on another host, must not rename this one's unfinished draft. */
    unsigned tag = 0;
    if (getentropy(&tag, sizeof tag) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot name a draft: %s", strerror(errno));
    colltune_status status = COLLTUNE_OK;
    for (int phase = WRITE; phase <= CLEAN_UP; phase++) {
        for (size_t i = 0; i < files->count; i++) {
            char *path = ct_format("%s/%s", directory, files->items[i].name);
            char *draft = ct_format("%s/.%s.%08x.draft", directory, files->items[i].name, tag);
            if (phase == CLEAN_UP)
                unlink(draft);
            else if (status == COLLTUNE_OK &&
                     !(phase == WRITE ? write_draft(draft, path, files->items[i].text, mode)
                                      : rename(draft, path) == 0))
                status =
                    CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write %s: %s", path, strerror(errno));
            free(draft);
            free(path);
        }
    }
    return status;
}

colltune_status ct_replace_files(const char *directory, const ct_text_files *files,
                                 colltune_error *error)
{
    return replace(directory, files, 0666, error);
}

static colltune_status replace_one(const char *path, const char *text, mode_t mode,
                                   colltune_error *error)
{
    char *parent = ct_parent_of(path);
    ct_text_file file = {basename(path), (char *)text};
    colltune_status status = replace(parent, &(ct_text_files){&file, 1}, mode, error);
    free(parent);
    return status;
}

colltune_status ct_replace_file(const char *path, const char *text, colltune_error *error)
{
    return replace_one(path, text, 0666, error);
}

colltune_status ct_create_private_file(const char *path, const char *text, colltune_error *error)
{
    return replace_one(path, text, 0600, error);
}

void ct_text_files_free(ct_text_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].text);
    free(files->items);
    *files = (ct_text_files){0};
}
