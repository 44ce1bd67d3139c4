#include "tuner/install/programs.h"

#include "src/core/directory.h"
#include "src/core/hash.h"
#include "src/core/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stirs the program's bytes into *digest, and writes them to `out` unless that is NULL. */
static colltune_status read_program(const ct_program *program, uint64_t *digest, FILE *out,
                                    colltune_error *error)
{
    char *path = ct_own_path(program->home, program->name);
    FILE *in = fopen(path, "re");
    for (int byte; in && (byte = getc_unlocked(in)) != EOF;) {
        *digest = ct_stir(*digest, (uint64_t)byte);
        if (out)
            putc_unlocked(byte, out);
    }
    colltune_status status =
        in && !ferror(in)
            ? COLLTUNE_OK
            : CT_FAIL(error, COLLTUNE_ERR_IO, "cannot read %s: %s", path, strerror(errno));
    if (in)
        fclose(in);
    free(path);
    return status;
}

colltune_status ct_programs_digest(const ct_program *programs, uint64_t *digest,
                                   colltune_error *error)
{
    *digest = 0;
    for (const ct_program *each = programs; each->name; each++)
        CT_TRY(read_program(each, digest, NULL, error));
    return COLLTUNE_OK;
}

static colltune_status copy_program(const ct_program *program, const char *path,
                                    colltune_error *error)
{
    enum { FOR_ALL_TO_RUN = 0755 };
    char *draft = ct_format("%s.draft-XXXXXX", path);
    int file = mkstemp(draft);
    FILE *out = file < 0 ? NULL : fdopen(file, "w");
    colltune_status status = out ? read_program(program, &(uint64_t){0}, out, error) : COLLTUNE_OK;
    if (status == COLLTUNE_OK &&
        (!out || fflush(out) != 0 || ferror(out) || fchmod(file, FOR_ALL_TO_RUN) != 0 ||
         fsync(file) != 0 || rename(draft, path) != 0))
        status = CT_FAIL(error, COLLTUNE_ERR_IO, "cannot write %s: %s", path, strerror(errno));
    if (out) {
        fclose(out);
        unlink(draft);
    }
    free(draft);
    return status;
}

colltune_status ct_programs_copy(const ct_program *programs, const char *folder,
                                 colltune_error *error)
{
    colltune_status status = COLLTUNE_OK;
    for (const ct_program *each = programs; each->name && status == COLLTUNE_OK; each++) {
        char *path = ct_format("%s/%s", folder, each->name);
        char *parent = ct_parent_of(path);
        status = ct_make_directories(parent, error);
        if (status == COLLTUNE_OK && access(path, F_OK) != 0)
            status = copy_program(each, path, error);
        free(parent);
        free(path);
    }
    return status;
}

void ct_programs_remove(const ct_program *programs, const char *folder)
{
    for (const ct_program *each = programs; each->name; each++) {
        char *path = ct_format("%s/%s", folder, each->name);
        char *parent = ct_parent_of(path);
        ct_remove_folder(parent);
        free(parent);
        free(path);
    }
    rmdir(folder);
}
