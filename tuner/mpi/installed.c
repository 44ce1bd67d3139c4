#include "tuner/mpi/installed.h"

#include "src/core/lines.h"
#include "src/core/memory.h"
#include "tuner/system/process.h"
#include "tuner/system/progress.h"

#include <string.h>

/* ompi_info opens every component, which is slow on a busy file system. */
static const double PATIENCE_S = 120;

colltune_status ct_ask_mpi(const char *prefix, const char *program, char **words, const char *label,
                           char **answer, colltune_error *error)
{
    words[0] = prefix ? ct_format("%s/bin/%s", prefix, program) : ct_format("%s", program);
    ct_process *process = NULL;
    *answer = NULL;
    bool started = ct_process_start(words, &process, NULL) == COLLTUNE_OK;
    double deadline_s = ct_clock_s() + PATIENCE_S;
    for (char *line; started && ct_process_listen(process, deadline_s, &line) == CT_ANSWERED;)
        if (!*answer && ct_starts_with(line, label))
            *answer = ct_format("%s", ct_trim(line + strlen(label)));
    if (!started)
        ct_error_set(error, "cannot run %s%s", words[0],
                     prefix ? "; --prefix is the directory above the MPI's bin"
                            : "; is the MPI on the PATH?");
    else if (!*answer)
        ct_error_set(error, "%s printed no \"%s\". %s", words[0], label,
                     ct_process_complaints(process));
    ct_process_stop(process, 1);
    free(words[0]);
    return *answer ? COLLTUNE_OK : COLLTUNE_ERR_RUN;
}

colltune_status ct_installed_mpi(const ct_flavour *flavour, const char *prefix,
                                 char mpi[COLLTUNE_NAME_SIZE], colltune_error *error)
{
    char *line = NULL;
    CT_TRY(ct_ask_mpi(prefix, flavour->program, (char *[]){NULL, "--version", NULL},
                      flavour->version_label, &line, error));
    snprintf(mpi, COLLTUNE_NAME_SIZE, "%s-%.*s", flavour->name, (int)strspn(line, "0123456789."),
             line);
    free(line);
    return COLLTUNE_OK;
}
