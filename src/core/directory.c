#include "src/core/directory.h"

#include "src/core/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *ct_parent_of(const char *path)
{
    char *copy = ct_format("%s", path);
    char *parent = ct_format("%s", dirname(copy));
    free(copy);
    return parent;
}

colltune_status ct_make_directories(const char *path, colltune_error *error)
{
    struct stat facts;
    if (stat(path, &facts) == 0)
        return S_ISDIR(facts.st_mode)
                   ? COLLTUNE_OK
                   : CT_FAIL(error, COLLTUNE_ERR_IO, "%s is not a directory", path);
    char *parent = ct_parent_of(path);
    colltune_status status =
        strcmp(parent, path) == 0 ? COLLTUNE_OK : ct_make_directories(parent, error);
    free(parent);
    if (status == COLLTUNE_OK && mkdir(path, 0777) != 0 && errno != EEXIST)
        status = CT_FAIL(error, COLLTUNE_ERR_IO, "cannot create the directory %s: %s", path,
                         strerror(errno));
    return status;
}

void ct_remove_folder(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(descriptor, entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}
