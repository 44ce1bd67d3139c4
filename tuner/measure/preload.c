#include "tuner/measure/preload.h"

#include "src/core/start_mark.h"
#include "src/core/tally.h"
#include "src/guest/agent.h"
#include "src/table/choose.h"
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

/* LD_PRELOAD has no way to quote a space, but the search path has no need to. */
static void add_preload(const char *folder, const char *name, const char *search_first,
                        ct_variables *all)
{
    char *path = ct_format("%s/%s", folder, name);
    extend(all, "LD_PRELOAD", strchr(path, ' ') ? name : path);
    if (strchr(path, ' ')) {
        extend(all, "LD_LIBRARY_PATH", search_first);
        extend(all, "LD_LIBRARY_PATH", folder);
    }
    free(path);
}

static colltune_status add_library(const char *name, ct_variables *all, colltune_error *error)
{
    char *own = ct_own_path(CT_LIBRARIES, name);
    char *library = realpath(own, NULL);
    free(own);
    if (!library)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot find %s beside colltune: %s", name,
                       strerror(errno));
    char *file = strrchr(library, '/');
    *file++ = '\0';
    add_preload(library, file, getenv("LD_LIBRARY_PATH"), all);
    free(library);
    return COLLTUNE_OK;
}

static colltune_status add_selector(const ct_options *options, ct_variables *all,
                                    colltune_error *error)
{
    char *directory = realpath(options->directory, NULL);
    char *table = ct_format("%s/" CT_TABLE_FILE, directory ? directory : options->directory);
    free(directory);
    CT_APPEND(*all, (ct_variable){CT_TABLE_VARIABLE, table});
    if (options->summary)
        CT_APPEND(*all, (ct_variable){"COLLTUNE_SUMMARY", ct_format("1")});
    if (options->host_buffers)
        CT_APPEND(*all, (ct_variable){"COLLTUNE_HOST_BUFFERS", ct_format("1")});
    if (ct_switch_is_on(CT_ANY_HARDWARE_VARIABLE))
        CT_APPEND(*all, (ct_variable){CT_ANY_HARDWARE_VARIABLE, ct_format("1")});
    return add_library(CT_SELECTOR_LIBRARY, all, error);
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
static void add_forwarding(const ct_variables *all, const char *agent, ct_edits *edits)
{
    for (const ct_adapter *const *each = ct_adapters; *each; each++)
        if ((*each)->launching && (*each)->launching->forward)
            (*each)->launching->forward(all, agent, edits);
}

static void make_edit(const ct_edit *edit)
{
    const char *rest = edit->separator ? getenv(edit->name) : NULL;
    char *value = rest && *rest ? ct_format("%s%c%s", edit->value, edit->separator, rest)
                                : ct_format("%s", edit->value);
    setenv(edit->name, value, 1);
    free(value);
}

static void export_all(const ct_variables *all)
{
    ct_edits edits = {0};
    for (size_t i = 0; i < all->count; i++)
        ct_edits_add(&edits, all->items[i].name, all->items[i].value, 0);
    char *own = ct_own_path(CT_PROGRAMS, CT_AGENT_FILE);
    char *agent = realpath(own, NULL);
    add_forwarding(all, agent, &edits);
    for (size_t i = 0; i < edits.count; i++)
        make_edit(&edits.items[i]);
    ct_edits_free(&edits);
    free(agent);
    free(own);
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

static void free_variables(ct_variables *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].value);
    free(all->items);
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
    free_variables(&all);
    return status;
}

ct_edits ct_selector_edits(const char *folder, const char *tables)
{
    ct_variables all = {0};
    ct_edits edits = {0};
    add_preload(folder, CT_SELECTOR_LIBRARY, NULL, &all);
    for (size_t i = 0; i < all.count; i++)
        ct_edits_add(&edits, all.items[i].name, all.items[i].value, ':');
    extend(&all, CT_TABLE_VARIABLE, tables);
    ct_edits_add(&edits, CT_TABLE_VARIABLE, tables, 0);
    char *agent = ct_format("%s/" CT_AGENT_FILE, folder);
    add_forwarding(&all, agent, &edits);
    free(agent);
    free_variables(&all);
    return edits;
}
