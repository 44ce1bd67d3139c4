#include "tuner/measure/preload.h"

#include "src/core/start_mark.h"
#include "src/core/tally.h"
#include "src/guest/agent.h"
#include "src/table/table.h"
#include "tuner/system/paths.h"

#include <errno.h>
#include <string.h>

typedef enum { UNKNOWN, OPEN_MPI, HYDRA, SLURM } launcher_kind;

static launcher_kind kind_by_name(const char *path)
{
    static const struct {
        const char *name;
        launcher_kind kind;
    } launchers[] = {
        {"orterun", OPEN_MPI},         {"prterun", OPEN_MPI},    {"mpirun.openmpi", OPEN_MPI},
        {"mpiexec.openmpi", OPEN_MPI}, {"mpiexec.hydra", HYDRA}, {"mpirun.mpich", HYDRA},
        {"mpiexec.mpich", HYDRA},      {"srun", SLURM},
    };
    for (size_t i = 0; i < CT_LENGTH(launchers); i++)
        if (strcmp(basename(path), launchers[i].name) == 0)
            return launchers[i].kind;
    return UNKNOWN;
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
static launcher_kind kind_of(const char *word)
{
    if (strcmp(basename(word), "mpirun") != 0 && strcmp(basename(word), "mpiexec") != 0)
        return kind_by_name(word);
    char *program = real_program(word);
    char *own = real_program(CT_MPIRUN);
    launcher_kind kind = program ? kind_by_name(program) : UNKNOWN;
    if (kind == UNKNOWN && program && own && strcmp(program, own) == 0)
        kind = CT_BUILT_FOR_OPEN_MPI ? OPEN_MPI : HYDRA;
    free(program);
    free(own);
    return kind;
}

typedef struct {
    const char *name;
    char *value;
} setting;

typedef CT_LIST(setting) settings;

/* Adds to a list with colons, if there is anything to add. */
static void extend(settings *all, const char *name, const char *addition)
{
    if (!addition || !*addition)
        return;
    size_t i = 0;
    while (i < all->count && strcmp(all->items[i].name, name) != 0)
        i++;
    if (i == all->count)
        CT_APPEND(*all, (setting){name, NULL});
    char *before = all->items[i].value;
    all->items[i].value = ct_format("%s%s%s", before ? before : "", before ? ":" : "", addition);
    free(before);
}

static colltune_status add_library(const char *name, settings *all, colltune_error *error)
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

static colltune_status add_selector(const ct_options *options, settings *all, colltune_error *error)
{
    char *directory = realpath(options->directory, NULL);
    char *table = ct_format("%s/" CT_TABLE_FILE, directory ? directory : options->directory);
    free(directory);
    CT_APPEND(*all, (setting){"COLLTUNE_TABLE", table});
    if (options->summary)
        CT_APPEND(*all, (setting){"COLLTUNE_SUMMARY", ct_format("1")});
    if (options->host_buffers)
        CT_APPEND(*all, (setting){"COLLTUNE_HOST_BUFFERS", ct_format("1")});
    return add_library("libcolltune_mpi.so", all, error);
}

/* A tool goes from MPI_ straight to PMPI_, so only what comes before it is called at all. The
 * libraries calm AddressSanitizer themselves, unless the program has default options of its own. */
static void add_users_libraries(settings *all)
{
    extend(all, "LD_PRELOAD", getenv("LD_PRELOAD"));
    extend(all, "ASAN_OPTIONS", "verify_asan_link_order=0");
    extend(all, "ASAN_OPTIONS", getenv("ASAN_OPTIONS"));
}

/* A user's list of what Open MPI's mpirun passes on. Version 4 refuses it together with -x. */
#define USERS_LIST "OMPI_MCA_mca_base_env_list"

/* What is already in srun's environment would beat its --export. */
static bool takes_values_as_flags(launcher_kind kind)
{
    return kind == HYDRA || (kind == OPEN_MPI && !getenv(USERS_LIST));
}

static void add_flags(launcher_kind kind, const settings *all, ct_strings *words)
{
    if (kind == SLURM)
        CT_APPEND(*words, ct_format("--export=ALL"));
    for (size_t i = 0; takes_values_as_flags(kind) && i < all->count; i++) {
        const setting *s = &all->items[i];
        if (kind == OPEN_MPI) {
            CT_APPEND(*words, ct_format("-x"));
            CT_APPEND(*words, ct_format("%s=%s", s->name, s->value));
        } else {
            CT_APPEND(*words, ct_format("-genv"));
            CT_APPEND(*words, ct_format("%s", s->name));
            CT_APPEND(*words, ct_format("%s", s->value));
        }
    }
}

/* `word` comes after the launcher's name. */
static bool sets_preload(launcher_kind kind, char *const *word)
{
    if (kind == SLURM)
        return !strcmp(*word, "--export") || !strncmp(*word, "--export=", 9) ||
               !strncmp(*word, "--export-file", 13);
    const char *flag = word[-1] + strspn(word[-1], "-");
    bool sets = kind == HYDRA ? !strcmp(flag, "genv") || !strcmp(flag, "env") : !strcmp(flag, "x");
    return sets && strcspn(*word, "=") == 10 && strncmp(*word, "LD_PRELOAD", 10) == 0;
}

/* In place of the word after Open MPI's -x, with or without a value. */
static char *joint_preload(const settings *all, const char *word)
{
    const setting *own = all->items;
    while (strcmp(own->name, "LD_PRELOAD") != 0)
        own++;
    const char *users = strchr(word, '=');
    return ct_format("LD_PRELOAD=%s%s%s", own->value, users ? ":" : "", users ? users + 1 : "");
}

/* `start` is what the list holds while its variable is not set. */
static void add_to_list(const char *list, const char *start, char separator, const char *name)
{
    const char *set = getenv(list);
    const char *before = set ? set : start;
    char *longer = *before ? ct_format("%s%c%s", before, separator, name) : ct_format("%s", name);
    setenv(list, longer, 1);
    free(longer);
}

/* For Open MPI 4. False if the agent's path would fall apart on its way to other nodes. */
static bool employ_agent(void)
{
    static const char variable[] = "OMPI_MCA_orte_fork_agent";
    char *own = ct_own_path(CT_PROGRAMS, CT_AGENT_FILE);
    char *agent = realpath(own, NULL);
    bool usable = agent && !strpbrk(agent, " \"$`\\");
    if (usable) {
        const char *users = getenv(variable);
        char *both = ct_format("%s%s%s", agent, users ? " " : "", users ? users : "");
        setenv(variable, both, 1);
        free(both);
    }
    free(agent);
    free(own);
    return usable;
}

/* Other launchers pass their own environment on, but a script may call Open MPI's mpirun. */
static void export_all(const settings *all)
{
    bool has_agent = employ_agent();
    for (const setting *s = all->items; s < all->items + all->count; s++) {
        setenv(s->name, s->value, 1);
        char *carrier = ct_format(CT_AGENT_PREFIX "%s", s->name);
        if (has_agent)
            setenv(carrier, s->value, 1);
        else /* The second is where version 4 keeps the -x lines of its files. */
            add_to_list(getenv(USERS_LIST) ? USERS_LIST : USERS_LIST "_internal", "", ';', s->name);
        free(carrier);
        /* From version 5 on, these are always passed on. */
        add_to_list("PMIX_MCA_pmdl_ompi_include_envars", "OMPI_*,OPAL_*", ',', s->name);
    }
}

/* A job in which only some ranks have a library would hang, so each program of a job gets it. */
static colltune_status build_command(char *const *given, const settings *all, ct_strings *words,
                                     colltune_error *error)
{
    launcher_kind kind = UNKNOWN;
    for (; *given; given++) {
        bool clashes = kind != UNKNOWN && sets_preload(kind, given);
        if (clashes && kind != OPEN_MPI)
            return CT_FAIL(
                error, COLLTUNE_ERR_USAGE,
                "%s would keep colltune's library from the job; set the variable in the environment instead",
                *given);
        CT_APPEND(*words, clashes ? joint_preload(all, *given) : ct_format("%s", *given));
        bool needs_flags = kind == UNKNOWN || (kind != HYDRA && strcmp(*given, ":") == 0);
        kind = kind == UNKNOWN ? kind_of(*given) : kind;
        if (needs_flags)
            add_flags(kind, all, words);
    }
    if (!takes_values_as_flags(kind))
        export_all(all);
    CT_APPEND(*words, NULL);
    return COLLTUNE_OK;
}

colltune_status ct_preload(const ct_options *options, ct_guests guests, ct_strings *words,
                           colltune_error *error)
{
    settings all = {0};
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
