#include "tuner/applications/preload.h"
#include "tuner/commands/command.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    if (!options->launcher)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "run needs -- LAUNCHER... PROGRAM");
    ct_strings words = {0};
    colltune_status status = ct_preload(options, true, NULL, &words, error);
    if (status == COLLTUNE_OK) {
        execvp(words.items[0], words.items);
        status = CT_FAIL(error, COLLTUNE_ERR_RUN, "cannot run %s: %s", options->launcher[0],
                         strerror(errno));
    }
    ct_strings_free(&words);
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
