#include "probes/own.h"

#include "probes/report.h"
#include "src/algorithms/algorithm.h"
#include "src/core/memory.h"
#include "src/selector/selector.h"

#include <string.h>

void ct_own_prepare(const ct_mode *mode)
{
    ct_selector_is_forced = true;
    unsetenv("COLLTUNE_SUMMARY");
    unsetenv("COLLTUNE_TABLE");
    if (mode->table_directory) {
        char *path = ct_format("%s/" CT_TABLE_FILE, mode->table_directory);
        setenv("COLLTUNE_TABLE", path, 1);
        free(path);
    }
}

void ct_own_start(void)
{
    if (!ct_selector.active)
        ct_give_up("a node cannot load the table; use a --dir that all nodes share");
    char mpi[COLLTUNE_NAME_SIZE];
    ct_mpi_name(mpi);
    ct_reply("fact mpi %s", mpi);
    if (ct_may_have_gpu_buffers())
        ct_reply("fact " CT_FACT_WARNINGS
                 " These nodes have GPUs, so the selector gains nothing unless "
                 "colltune run is given --host-buffers.");
    for (const ct_algorithm *const *each = ct_own_algorithms; *each; each++)
        ct_reply("algorithm %s %s 1", ct_collectives[(*each)->collective].name, (*each)->name);
}

bool ct_is_own(const colltune_choice *choice)
{
    return strncmp(choice->algorithm, CT_OWN_PREFIX, strlen(CT_OWN_PREFIX)) == 0;
}

void ct_own_steer(MPI_Comm comm, colltune_collective collective, const colltune_choice *choice)
{
    if (strcmp(choice->algorithm, CT_BY_TABLE) != 0 &&
        !ct_selector_force(comm, collective,
                           ct_is_own(choice) ? choice : &ct_default_decision.choice))
        ct_give_up("colltune has no %s algorithm %s", ct_collectives[collective].name,
                   choice->algorithm);
}
