#include "probes/own.h"

#include "probes/report.h"
#include "src/algorithms/algorithm.h"
#include "src/runtime/running_mpi.h"
#include "src/selector/selector.h"

#include <stdlib.h>
#include <string.h>

void ct_own_prepare(void)
{
    ct_selector_is_forced = true;
    unsetenv("COLLTUNE_SUMMARY");
    unsetenv(CT_TABLE_VARIABLE);
}

static void report_hardware(const ct_job_nodes *job)
{
    const ct_hardware *hardware = &job->hardware;
    for (int i = 0; i < hardware->processors.count; i++)
        ct_reply("fact " CT_FACT_PROCESSORS " %s", hardware->processors.names[i]);
    for (int i = 0; job->spans_nodes && i < hardware->networks.count; i++)
        ct_reply("fact " CT_FACT_NETWORKS " %s", hardware->networks.names[i]);
    if (*hardware->partition)
        ct_reply("fact " CT_FACT_PARTITION " %s", hardware->partition);
}

void ct_own_start(void)
{
    char mpi[COLLTUNE_NAME_SIZE];
    ct_mpi_name(mpi);
    ct_reply("fact mpi %s", mpi);
    report_hardware(&ct_selector.job);
    if (ct_selector.has_gpus)
        ct_reply("fact " CT_FACT_WARNINGS
                 " These nodes have GPUs. The selector gains nothing for a program that is linked "
                 "with their runtime, unless colltune run is given --host-buffers.");
    for (const ct_algorithm *const *each = ct_own_algorithms; *each; each++)
        ct_reply("algorithm %s %s 1", ct_collectives[(*each)->collective].name, (*each)->name);
}

bool ct_is_own(const colltune_choice *choice)
{
    return strncmp(choice->algorithm, CT_OWN_PREFIX, strlen(CT_OWN_PREFIX)) == 0;
}

void ct_own_steer(MPI_Comm comm, colltune_collective collective, const colltune_choice *choice)
{
    if (!ct_selector_force(comm, collective,
                           ct_is_own(choice) ? choice : &ct_default_decision.choice))
        ct_give_up("colltune has no %s algorithm %s", ct_collectives[collective].name,
                   choice->algorithm);
}
