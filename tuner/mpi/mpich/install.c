/* Where MPICH and MVAPICH keep their settings, and which of them win. */
#include "probes/mpich/kin.h"
#include "src/core/lines.h"
#include "tuner/mpi/mpich/adapter.h"

#include <string.h>

#define MPICHVERSION "mpichversion"

enum { LONGEST_VALUE = 511 };

static bool lies_in(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(path, prefix, length) == 0 && path[length] == '/' && !strstr(path, "/../");
}

/* MPICH crashes on the selection file of another version, so a site file that other installs may
 * read is out of the question. Only a build that was configured with one of its own will do. */
static colltune_status find_own_file(const ct_flavour *flavour, const char *options_label,
                                     const char *prefix, char **path, colltune_error *error)
{
    static const char option[] = "--with-configfile=";
    char *options = NULL;
    CT_TRY(
        ct_ask_mpi(prefix, MPICHVERSION, (char *[]){NULL, NULL}, options_label, &options, error));
    const char *named = NULL;
    for (char *rest = options; rest;) {
        const char *word = strsep(&rest, " \t'");
        named = ct_starts_with(word, option) ? word + strlen(option) : named;
    }
    char mpi[COLLTUNE_NAME_SIZE] = "";
    colltune_status status = ct_installed_mpi(flavour, prefix, mpi, error);
    char *real_prefix = realpath(prefix, NULL);
    if (status == COLLTUNE_OK && flavour == &ct_mpich_flavour && strverscmp(mpi, "mpich-4.2") < 0)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s reads no site file; use --module", mpi);
    else if (status == COLLTUNE_OK && named &&
             (lies_in(named, prefix) || (real_prefix && lies_in(named, real_prefix))))
        *path = ct_format("%s", named);
    else if (status == COLLTUNE_OK)
        status = CT_FAIL(error, COLLTUNE_ERR_INPUT,
                         "%s has no site file of its own in %s. Other versions may read a shared "
                         "one such as /etc/mpich.conf, and would crash; use --module",
                         mpi, prefix);
    free(real_prefix);
    free(options);
    return status;
}

static colltune_status find_mpich_file(const char *prefix, char **path, colltune_error *error)
{
    return find_own_file(&ct_mpich_flavour, "MPICH configure:", prefix, path, error);
}

static colltune_status find_mvapich_file(const char *prefix, char **path, colltune_error *error)
{
    return find_own_file(&ct_mvapich_flavour, "MVAPICH configure:", prefix, path, error);
}

/* In the site file the first line wins, or one that says NAME:force=. An algorithm that is named
 * there beats any rule. */
static bool beats(const ct_setting *theirs)
{
    static const char *const trees[] = {CT_MPICH_MAIN_VARIABLE, CT_MPICH_DEVICE_VARIABLE};
    char *name = ct_format("%.*s", (int)strcspn(theirs->name, ":"), theirs->name);
    bool same = false;
    for (size_t i = 0; i < CT_LENGTH(trees); i++)
        same |= strcmp(ct_mpich_stem(name), trees[i]) == 0;
    free(name);
    return same || (strstr(theirs->name, "_INTRA_ALGORITHM") && strcmp(theirs->value, "auto") != 0);
}

static colltune_status check_settings(const char *prefix, const char *path,
                                      const ct_settings *others, const ct_settings *ours,
                                      colltune_error *error)
{
    for (size_t i = 0; i < others->count; i++)
        if (beats(&others->items[i]))
            return ct_refuse_setting(path, &others->items[i], error);
    for (size_t i = 0; prefix && i < ours->count; i++) {
        const char *value = ours->items[i].value;
        if (strpbrk(value, " \t\v\f") || strlen(value) > LONGEST_VALUE)
            return CT_FAIL(
                error, COLLTUNE_ERR_INPUT,
                "MPICH cuts a path in its site file at a space or after %d letters, and no "
                "job would start. Use --module, or move %s",
                LONGEST_VALUE, path);
    }
    return COLLTUNE_OK;
}

const ct_flavour ct_mpich_flavour = {
    .name = "mpich",
    .program = MPICHVERSION,
    .version_label = "MPICH Version:",
    .variable_prefix = "",
    .find_site_file = find_mpich_file,
    .check_settings = check_settings,
};

const ct_flavour ct_mvapich_flavour = {
    .name = "mvapich",
    .program = MPICHVERSION,
    .version_label = "MVAPICH Version:",
    .variable_prefix = "",
    .find_site_file = find_mvapich_file,
    .check_settings = check_settings,
};
