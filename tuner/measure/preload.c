#include "tuner/measure/preload.h"

#include "src/core/start_mark.h"
#include "src/core/tally.h"
#include "src/table/table.h"
#include "tuner/mpi/adapter.h"
#include "tuner/system/paths.h"

#include <errno.h>
#include <string.h>

/* What is already in srun's environment would beat values in its --export. */
static bool add_slurm_flags(const ct_variables *all, ct_strings *words)
{
    (void)all;
    CT_APPEND(*words, ct_format("--export=ALL"));
    return false;
}

static bool sets_exports(char *const *word)
{
    return !strcmp(*word, "--export") || !strncmp(*word, "--export=", 9) ||
           !strncmp(*word, "--export-file", 13);
}

static const ct_launching SLURM = {
    .add_flags = add_slurm_flags, .flags_per_program = true, .sets_preload = sets_exports};

/* NULL if it is no known launcher. */
static const ct_launching *launcher_named(const char *path)
{
    for (const ct_adapter *const *each = ct_adapters; *each; each++)
        for (int i = 0; (*each)->launching && (*each)->launching->programs[i]; i++)
            if (strcmp(basename(path), (*each)->launching->programs[i]) == 0)
                return (*each)->launching;
    return strcmp(basename(path), "srun") == 0 ? &SLURM : NULL;
}

/* The file that a command runs, or NULL. */
static char *real_program(const char *command)
{
    if (strchr(command, '/'))
        return realpath(command, NULL);
    const char *search = getenv("PATH");
    char *folders = ct_format("%s", search ? search : "");
    char *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = ct_format("%s/%s", *folder ? folder : ".", command);
        found = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
        free(path);
    }
    free(folders);
    return found;
}

/* Every MPI has an mpirun, and none takes another's flags. Most are links to a name that tells, and
 * the rest are given the environment, as a script is. */
static const ct_launching *launcher_of(const char *word)
{
    if (strcmp(basename(word), "mpirun") != 0 && strcmp(basename(word), "mpiexec") != 0)
        return launcher_named(word);
    char *program = real_program(word);
    char *own = real_program(CT_MPIRUN);
    const ct_launching *launcher = program ? launcher_named(program) : NULL;
    if (!launcher && program && own && strcmp(program, own) == 0)
        launcher = ct_adapter_of_build()->launching;
    free(program);
    free(own);
    return launcher;
}

/* Adds to a list with colons, if there is anything to add. */
static void extend(ct_variables *all, const char *name, const char *addition)
{
    if (!addition || !*addition)
        return;
    size_t i = 0;
    while (i < all->count && strcmp(all->items[i].name, name) != 0)
        i++;
    if (i == all->count)
        CT_APPEND(*all, (ct_variable){name, NULL});
    char *before = all->items[i].value;
    all->items[i].value = ct_format("%s%s%s", before ? before : "", before ? ":" : "", addition);
    free(before);
}

static colltune_status add_library(const char *name, ct_variables *all, colltune_error *error)
{
    char *own = ct_own_path(CT_LIBRARIES, name);
    char *library = realpath(own, NULL);
    free(own);
    if (!library)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot find %s beside colltune: %s", name,
                       strerror(errno));
    /* LD_PRELOAD has no way to quote a space, but the search path has no need to. */
    extend(all, "LD_PRELOAD", strchr(library, ' ') ? name : library);
    if (strchr(library, ' ')) {
        *strrchr(library, '/') = '\0';
        extend(all, "LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
        extend(all, "LD_LIBRARY_PATH", library);
    }
    free(library);
    return COLLTUNE_OK;
}

static colltune_status add_selector(const ct_options *options, ct_variables *all,
                                    colltune_error *error)
{
    char *directory = realpath(options->directory, NULL);
    char *table = ct_format("%s/" CT_TABLE_FILE, directory ? directory : options->directory);
    free(directory);
    CT_APPEND(*all, (ct_variable){"COLLTUNE_TABLE", table});
    if (options->summary)
        CT_APPEND(*all, (ct_variable){"COLLTUNE_SUMMARY", ct_format("1")});
    if (options->host_buffers)
        CT_APPEND(*all, (ct_variable){"COLLTUNE_HOST_BUFFERS", ct_format("1")});
    return add_library("libcolltune_mpi.so", all, error);
}

/* A tool goes from MPI_ straight to PMPI_, so only what comes before it is called at all. The
 * libraries calm AddressSanitizer themselves, unless the program has default options of its own. */
static void add_users_libraries(ct_variables *all)
{
    extend(all, "LD_PRELOAD", getenv("LD_PRELOAD"));
    extend(all, "ASAN_OPTIONS", "verify_asan_link_order=0");
    extend(all, "ASAN_OPTIONS", getenv("ASAN_OPTIONS"));
}

/* In place of a word that names LD_PRELOAD, with or without a value. */
static char *joint_preload(const ct_variables *all, const char *word)
{
    const ct_variable *own = all->items;
    while (strcmp(own->name, "LD_PRELOAD") != 0)
        own++;
    const char *users = strchr(word, '=');
    return ct_format("LD_PRELOAD=%s%s%s", own->value, users ? ":" : "", users ? users + 1 : "");
}

/* A script may call any MPI's launcher. */
static void export_all(const ct_variables *all)
{
    for (size_t i = 0; i < all->count; i++)
        setenv(all->items[i].name, all->items[i].value, 1);
    for (const ct_adapter *const *each = ct_adapters; *each; each++)
        if ((*each)->launching && (*each)->launching->forward)
            (*each)->launching->forward(all);
}

/* A job in which only some ranks have a library would hang, so each program of a job gets it. */
static colltune_status build_command(char *const *given, const ct_variables *all, ct_strings *words,
                                     colltune_error *error)
{
    const ct_launching *launcher = NULL;
    bool has_flags = false;
    for (; *given; given++) {
        bool clashes = launcher && launcher->sets_preload(given);
        if (clashes && !launcher->can_join_preloads)
            return CT_FAIL(
                error, COLLTUNE_ERR_USAGE,
                "%s would keep colltune's library from the job; set the variable in the environment instead",
                *given);
        CT_APPEND(*words, clashes ? joint_preload(all, *given) : ct_format("%s", *given));
        bool needs_flags = !launcher || (launcher->flags_per_program && strcmp(*given, ":") == 0);
        launcher = launcher ? launcher : launcher_of(*given);
        if (needs_flags && launcher)
            has_flags = launcher->add_flags(all, words);
    }
    if (!has_flags)
        export_all(all);
    CT_APPEND(*words, NULL);
    return COLLTUNE_OK;
}

colltune_status ct_preload(const ct_options *options, ct_guests guests, ct_strings *words,
                           colltune_error *error)
{
    ct_variables all = {0};
    colltune_status status = COLLTUNE_OK;
    /* The profiler comes first, so that it times the selector too. */
    extend(&all, CT_PROFILE_VARIABLE, guests.profile_directory);
    if (guests.profile_directory)
        status = add_library("libcolltune_profile.so", &all, error);
    if (status == COLLTUNE_OK && guests.selector)
        status = add_selector(options, &all, error);
    extend(&all, CT_START_MARK_VARIABLE, guests.start_mark);
    add_users_libraries(&all);
    if (status == COLLTUNE_OK)
        status = build_command(options->launcher, &all, words, error);
    for (size_t i = 0; i < all.count; i++)
        free(all.items[i].value);
    free(all.items);
    return status;
}
