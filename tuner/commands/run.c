#include "src/table.h"
#include "tuner/commands/command.h"
#include "tuner/paths.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "libcolltune_mpi.so"

typedef enum { UNKNOWN, OPEN_MPI, SLURM } launcher_kind;

static launcher_kind kind_of(const char *word)
{
    static const char *const open_mpi[] = {"mpirun",  "mpiexec",        "orterun",
                                           "prterun", "mpirun.openmpi", "mpiexec.openmpi"};
    for (size_t i = 0; i < CT_LENGTH(open_mpi); i++)
        if (strcmp(basename(word), open_mpi[i]) == 0)
            return OPEN_MPI;
    return strcmp(basename(word), "srun") == 0 ? SLURM : UNKNOWN;
}

/* What the user has set stays: in front for a preload, since a sanitizer must come first. */
static char *extended(const char *variable, const char *addition)
{
    const char *before = getenv(variable);
    return ct_format("%s=%s%s%s", variable, before ? before : "", before && *before ? ":" : "",
                     addition);
}

static colltune_status add_settings(const ct_options *options, ct_strings *settings,
                                    colltune_error *error)
{
    char *own = ct_own_path(CT_LIBRARIES, LIBRARY);
    char *library = realpath(own, NULL);
    free(own);
    if (!library)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot find " LIBRARY " beside colltune: %s",
                       strerror(errno));
    /* LD_PRELOAD has no way to quote a space, but the search path has no need to. */
    CT_APPEND(*settings, extended("LD_PRELOAD", strchr(library, ' ') ? LIBRARY : library));
    if (strchr(library, ' ')) {
        *strrchr(library, '/') = '\0';
        CT_APPEND(*settings, extended("LD_LIBRARY_PATH", library));
    }
    free(library);
    char *directory = realpath(options->directory, NULL);
    CT_APPEND(*settings, ct_format("COLLTUNE_TABLE=%s/" CT_TABLE_FILE,
                                   directory ? directory : options->directory));
    free(directory);
    if (options->summary)
        CT_APPEND(*settings, ct_format("COLLTUNE_SUMMARY=1"));
    if (options->host_buffers)
        CT_APPEND(*settings, ct_format("COLLTUNE_HOST_BUFFERS=1"));
    return COLLTUNE_OK;
}

static void add_flags(launcher_kind kind, const ct_strings *settings, ct_strings *words)
{
    for (size_t i = 0; kind == OPEN_MPI && i < settings->count; i++) {
        CT_APPEND(*words, ct_format("-x"));
        CT_APPEND(*words, ct_format("%s", settings->items[i]));
    }
    if (kind != SLURM)
        return;
    char *flag = NULL;
    FILE *out = ct_text_stream(&flag);
    fputs("--export=ALL", out);
    for (size_t i = 0; i < settings->count; i++)
        fprintf(out, ",%s", settings->items[i]);
    fclose(out);
    CT_APPEND(*words, flag);
}

/* A job in which only some ranks have the selector would hang, so each program of a job gets it. */
static colltune_status build_command(char *const *given, const ct_strings *settings,
                                     ct_strings *words, colltune_error *error)
{
    launcher_kind kind = UNKNOWN;
    for (; *given; given++) {
        bool overrides = kind == SLURM ? strncmp(*given, "--export", 8) == 0
                                       : kind == OPEN_MPI && !strcmp(given[-1], "-x") &&
                                             !strncmp(*given, "LD_PRELOAD", 10);
        if (overrides)
            return CT_FAIL(
                error, COLLTUNE_ERR_USAGE,
                "%s would keep the selector from the job; set the variable in the environment instead",
                *given);
        CT_APPEND(*words, ct_format("%s", *given));
        bool starts_program = kind == UNKNOWN || strcmp(*given, ":") == 0;
        kind = kind == UNKNOWN ? kind_of(*given) : kind;
        if (starts_program)
            add_flags(kind, settings, words);
    }
    /* Other launchers pass their own environment on. */
    for (size_t i = 0; kind == UNKNOWN && i < settings->count; i++)
        putenv(settings->items[i]);
    CT_APPEND(*words, NULL);
    return COLLTUNE_OK;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    if (!options->launcher)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "run needs -- LAUNCHER... PROGRAM");
    ct_strings settings = {0};
    ct_strings words = {0};
    colltune_status status = add_settings(options, &settings, error);
    if (status == COLLTUNE_OK)
        status = build_command(options->launcher, &settings, &words, error);
    if (status == COLLTUNE_OK) {
        execvp(options->launcher[0], words.items);
        status = CT_FAIL(error, COLLTUNE_ERR_RUN, "cannot run %s: %s", options->launcher[0],
                         strerror(errno));
        clearenv();
    }
    ct_strings_free(&words);
    ct_strings_free(&settings);
    return status;
}

const ct_command ct_run_command = {
    .name = "run",
    .synopsis = " -- LAUNCHER... PROGRAM",
    .purpose = "Run an unmodified MPI program with the selector",
    .details =
        "The selector looks each collective call up in the table, and runs one of colltune's own\n"
        "algorithms or the MPI's. The exit status is the launcher's.\n",
    .examples = "  colltune run -- mpirun -np 64 ./program\n"
                "  colltune run --summary -- srun ./program input.dat\n",
    .groups = CT_TAKES_RUN | CT_TAKES_LAUNCHER,
    .run = run,
};
