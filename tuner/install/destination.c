#include "tuner/install/destination.h"

#include "src/core/directory.h"
#include "src/core/file.h"
#include "src/core/lines.h"
#include "src/core/lock.h"
#include "tuner/mpi/settings.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DIGEST_LETTERS = 16 };

/* Whatever the installer's umask, everyone's jobs must be able to read what is made here. */
enum { PUBLIC_UMASK = 022 };

/* Like realpath, for a path whose last parts, which *missing counts, need not exist. */
static char *resolve(const char *path, int *missing)
{
    char *real = realpath(path, NULL);
    struct stat link;
    const char *name = basename(path);
    if (real || errno != ENOENT || lstat(path, &link) == 0 || !strcmp(name, ".."))
        return real;
    char *parent = ct_parent_of(path);
    char *above = strcmp(parent, path) == 0 ? NULL : resolve(parent, missing);
    free(parent);
    if (!above || !*name || strcmp(name, ".") == 0)
        return above;
    ++*missing;
    real = ct_format("%s/%s", strcmp(above, "/") == 0 ? "" : above, name);
    free(above);
    return real;
}

static colltune_status read_if_present(const char *path, char **text, colltune_error *error)
{
    *text = NULL;
    return access(path, F_OK) == 0 ? ct_file_read(path, CT_MAX_SETTINGS_BYTES, text, error)
                                   : COLLTUNE_OK;
}

colltune_status ct_destination_open(const char *path, bool hidden, ct_destination *place,
                                    colltune_error *error)
{
    int missing = 0;
    *place = (ct_destination){.path = resolve(path, &missing)};
    if (!place->path)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot follow %s: %s", path, strerror(errno));
    struct stat facts;
    place->is_linked = lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
    place->missing_directories = missing > 0 ? missing - 1 : 0;
    const char *name = basename(place->path);
    place->copies = ct_format("%.*s%s%s.colltune", (int)(name - place->path), place->path,
                              hidden ? "." : "", name);
    CT_TRY(read_if_present(place->path, &place->text, error));
    colltune_status status = ct_block_split(place->text ? place->text : "", &place->split, error);
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "%s", place->path);
    return status;
}

void ct_destination_free(ct_destination *place)
{
    free(place->path);
    free(place->copies);
    free(place->text);
    ct_split_text_free(&place->split);
    *place = (ct_destination){0};
}

char *ct_destination_folder_for(const ct_destination *place, const ct_text_files *files)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < files->count; i++)
        digest = ct_text_digest(digest, files->items[i].text, strchr(files->items[i].text, '\0'));
    return ct_format("%s/%0*" PRIx64, place->copies, DIGEST_LETTERS, digest);
}

colltune_status ct_destination_check_writable(const ct_destination *place, colltune_error *error)
{
    char *directory = ct_parent_of(place->path);
    for (int i = 0; i < place->missing_directories; i++)
        *strrchr(directory, '/') = '\0';
    const char *nearest = *directory ? directory : "/";
    const char *barred = place->text && access(place->path, W_OK) != 0 ? place->path
                         : access(nearest, W_OK) != 0                  ? nearest
                                                                       : NULL;
    colltune_status status =
        barred ? CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write %s: %s", barred, strerror(errno))
               : COLLTUNE_OK;
    free(directory);
    return status;
}

static colltune_status check_replaceable(const ct_destination *place, colltune_error *error)
{
    char *now = NULL;
    CT_TRY(read_if_present(place->path, &now, error));
    bool same = now && place->text ? strcmp(now, place->text) == 0 : now == place->text;
    free(now);
    if (!same)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "%s has changed meanwhile; run the command again",
                       place->path);
    struct stat facts;
    if (place->text && (stat(place->path, &facts) != 0 || access(place->path, W_OK) != 0))
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write %s: %s", place->path, strerror(errno));
    if (place->text && facts.st_nlink > 1)
        return CT_FAIL(
            error, COLLTUNE_ERR_IO,
            "%s has hard links, which an atomic change would break; put a copy in its place first",
            place->path);
    return COLLTUNE_OK;
}

colltune_status ct_destination_restore(const ct_destination *place, const char *text,
                                       colltune_error *error)
{
    enum { PATIENCE_S = 30 };
    ct_lock *lock = NULL;
    CT_TRY(ct_lock_take(place->path, PATIENCE_S, &lock, error));
    colltune_status status = check_replaceable(place, error);
    if (status == COLLTUNE_OK && text)
        status = ct_replace_file(place->path, text, error);
    else if (status == COLLTUNE_OK && unlink(place->path) != 0)
        status =
            CT_FAIL(error, COLLTUNE_ERR_IO, "cannot remove %s: %s", place->path, strerror(errno));
    ct_lock_release(lock);
    return status;
}

/* The directory itself and `levels` above it, as far as they are empty. */
static void remove_empty(const char *path, int levels)
{
    rmdir(path);
    char *parent = ct_parent_of(path);
    if (levels > 0)
        remove_empty(parent, levels - 1);
    free(parent);
}

colltune_status ct_destination_install(const ct_destination *place, const char *text,
                                       const char *folder, const ct_text_files *copies,
                                       colltune_error *error)
{
    CT_TRY(check_replaceable(place, error));
    bool is_new = access(folder, F_OK) != 0;
    mode_t own_umask = umask(PUBLIC_UMASK);
    colltune_status status = ct_make_directories(folder, error);
    if (status == COLLTUNE_OK)
        status = ct_replace_files(folder, copies, error);
    if (status == COLLTUNE_OK)
        status = ct_destination_restore(place, text, error);
    umask(own_umask);
    /* Another colltune may just have installed the same tuning. */
    char *now = NULL;
    if (status != COLLTUNE_OK && is_new &&
        read_if_present(place->path, &now, NULL) == COLLTUNE_OK &&
        !(now && strstr(now, basename(folder)))) {
        ct_remove_folder(folder);
        remove_empty(place->copies, place->missing_directories);
    }
    free(now);
    return status;
}

void ct_destination_remove_copies(const ct_destination *place)
{
    DIR *copies = opendir(place->copies);
    for (const struct dirent *entry; copies && (entry = readdir(copies));) {
        char *folder = ct_format("%s/%s", place->copies, entry->d_name);
        if (strlen(entry->d_name) == DIGEST_LETTERS &&
            strspn(entry->d_name, "0123456789abcdef") == DIGEST_LETTERS)
            ct_remove_folder(folder);
        free(folder);
    }
    if (copies)
        closedir(copies);
    remove_empty(place->copies, place->split.made.directories);
}
