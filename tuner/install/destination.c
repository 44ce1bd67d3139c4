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

colltune_status ct_destination_open(const char *path, bool is_module, ct_destination *place,
                                    colltune_error *error)
{
    int missing = 0;
    *place = (ct_destination){.path = resolve(path, &missing), .is_module = is_module};
    if (!place->path)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot follow %s: %s", path, strerror(errno));
    struct stat facts;
    place->is_linked = lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
    place->missing_directories = missing > 0 ? missing - 1 : 0;
    const char *name = basename(place->path);
    place->copies = ct_format("%.*s%s%s.colltune", (int)(name - place->path), place->path,
                              is_module ? "." : "", name);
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

static char *folder_named(const ct_destination *place, uint64_t digest)
{
    return ct_format("%s/%0*" PRIx64, place->copies, CT_DIGEST_LETTERS, digest);
}

bool ct_starts_with_digest(const char *text)
{
    return strspn(text, "0123456789abcdef") == CT_DIGEST_LETTERS;
}

char *ct_destination_folder_for(const ct_destination *place, const ct_text_files *files)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < files->count; i++)
        digest = ct_text_digest(digest, files->items[i].text, strchr(files->items[i].text, '\0'));
    return folder_named(place, digest);
}

colltune_status ct_copies_add_programs(const ct_destination *place, const ct_program *programs,
                                       ct_copies *copies, colltune_error *error)
{
    uint64_t digest = 0;
    CT_TRY(ct_programs_digest(programs, &digest, error));
    copies->programs = programs;
    copies->programs_folder = folder_named(place, digest);
    return COLLTUNE_OK;
}

void ct_copies_free(ct_copies *copies)
{
    free(copies->folder);
    ct_text_files_free(&copies->files);
    free(copies->programs_folder);
    *copies = (ct_copies){0};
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

static colltune_status write_copies(const ct_copies *copies, colltune_error *error)
{
    CT_TRY(ct_make_directories(copies->folder, error));
    CT_TRY(ct_replace_files(copies->folder, &copies->files, error));
    return copies->programs ? ct_programs_copy(copies->programs, copies->programs_folder, error)
                            : COLLTUNE_OK;
}

/* Another colltune may just have installed the same. */
static bool is_named(const ct_destination *place, const char *folder)
{
    char *now = NULL;
    bool named = read_if_present(place->path, &now, NULL) != COLLTUNE_OK ||
                 (now && strstr(now, basename(folder)));
    free(now);
    return named;
}

colltune_status ct_destination_install(const ct_destination *place, const char *text,
                                       const ct_copies *copies, colltune_error *error)
{
    CT_TRY(check_replaceable(place, error));
    bool is_new = access(copies->folder, F_OK) != 0;
    bool are_new = copies->programs && access(copies->programs_folder, F_OK) != 0;
    mode_t own_umask = umask(PUBLIC_UMASK);
    colltune_status status = write_copies(copies, error);
    if (status == COLLTUNE_OK)
        status = ct_destination_restore(place, text, error);
    umask(own_umask);
    if (status != COLLTUNE_OK && are_new && !is_named(place, copies->programs_folder))
        ct_programs_remove(copies->programs, copies->programs_folder);
    if (status != COLLTUNE_OK && is_new && !is_named(place, copies->folder)) {
        ct_remove_folder(copies->folder);
        remove_empty(place->copies, place->missing_directories);
    }
    return status;
}

void ct_destination_remove_copies(const ct_destination *place)
{
    DIR *copies = opendir(place->copies);
    for (const struct dirent *entry; copies && (entry = readdir(copies));) {
        char *folder = ct_format("%s/%s", place->copies, entry->d_name);
        if (ct_starts_with_digest(entry->d_name) && !entry->d_name[CT_DIGEST_LETTERS])
            ct_remove_folder(folder);
        free(folder);
    }
    if (copies)
        closedir(copies);
    remove_empty(place->copies, place->split.made.directories);
}
