/* How `colltune run` learns that the selector has started: it makes an empty file, which the job's
 * first rank removes. */
#ifndef CT_START_MARK_H
#define CT_START_MARK_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CT_START_MARK_VARIABLE "COLLTUNE_START_MARK"
#define CT_START_MARK_PREFIX "/.colltune-run-"

/* By the launcher's word, for where no MPI can be asked. A process outside any job is the first. */
static inline bool ct_is_first_rank(void)
{
    /* Slurm's comes last, since another launcher's ranks may inherit it. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",    "PMI_RANK",
                                            "PALS_RANKID",          "SLURM_PROCID", NULL};
    for (const char *const *variable = variables; *variable; variable++) {
        const char *rank = getenv(*variable);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

static inline void ct_start_mark_remove(void)
{
    const char *path = getenv(CT_START_MARK_VARIABLE);
    if (path && strstr(path, CT_START_MARK_PREFIX))
        unlink(path);
}

#endif
