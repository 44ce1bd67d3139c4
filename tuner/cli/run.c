#include "src/core/start_mark.h"
#include "src/table/choose.h"
#include "tuner/cli/command.h"
#include "tuner/measure/launch.h"
#include "tuner/measure/preload.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static bool any_hardware;

static const ct_option OPTIONS[] = {
    {"any-hardware", NULL, &any_hardware, ct_read_flag, NULL,
     "use the table even if it was made on other hardware"},
    {0},
};

/* In the first writable place of those that a job's nodes usually share. NULL if there is none. */
static char *make_start_mark(const ct_options *options)
{
    const char *const places[] = {options->directory, ".", getenv("HOME")};
    for (size_t i = 0; i < CT_LENGTH(places); i++) {
        char *place = places[i] ? realpath(places[i], NULL) : NULL;
        char *mark = place ? ct_format("%s" CT_START_MARK_PREFIX "XXXXXX", place) : NULL;
        free(place);
        int file = mark ? mkstemp(mark) : -1;
        if (file >= 0) {
            close(file);
            return mark;
        }
        free(mark);
    }
    return NULL;
}

__attribute__((noreturn)) static void end_like(int outcome)
{
    if (WIFSIGNALED(outcome)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(outcome), SIG_DFL);
        raise(WTERMSIG(outcome));
    }
    _exit(WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome));
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    if (!options->launcher)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "run needs -- LAUNCHER... PROGRAM");
    if (any_hardware)
        setenv(CT_ANY_HARDWARE_VARIABLE, "1", 1);
    /* This command may itself be what a launcher starts on every rank. */
    char *mark = ct_is_first_rank() ? make_start_mark(options) : NULL;
    ct_strings words = {0};
    int outcome = 0;
    colltune_status status = ct_preload(options, (ct_guests){true, mark, NULL}, &words, error);
    if (status == COLLTUNE_OK)
        status = ct_run_to_end(words.items, false, &outcome, error);
    bool never_started = mark && unlink(mark) == 0;
    ct_strings_free(&words);
    free(mark);
    CT_TRY(status);
    if (never_started && WIFEXITED(outcome))
        fputs(
            "colltune: the selector never started, so nothing was tuned; it needs a program that calls MPI_Init by name in a shared library\n",
            stderr);
    end_like(outcome);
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
    .own_options = OPTIONS,
    .run = run,
};
