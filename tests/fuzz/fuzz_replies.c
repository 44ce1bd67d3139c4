/* What other programs answer: a probe through its launcher, squeue and scontrol. The text stands in
 * for the process. */
#include "src/core/lines.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/measure/probe.h"
#include "tuner/measure/scheduler.h"
#include "tuner/measure/slurm_topology.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static ct_lines output;

colltune_status ct_process_start(char *const *argv, ct_process **process, colltune_error *error)
{
    return COLLTUNE_OK;
}

void ct_process_say(ct_process *process, const char *line)
{
}

ct_response ct_process_listen(ct_process *process, double deadline_s, char **line)
{
    *line = ct_lines_next(&output);
    return *line ? CT_ANSWERED : CT_ENDED;
}

const char *ct_process_complaints(ct_process *process)
{
    return "";
}

void ct_process_stop(ct_process *process, double patience_s)
{
}

/* NOLINTEND(misc-unused-parameters) */

void ct_fuzz(char *text)
{
    double seconds = 0;
    if (ct_parse_slurm_time(text, &seconds))
        REQUIRE(seconds >= 0);
    char *listing = ct_format("%s", text);
    REQUIRE(ct_leaf_nodes_in_topology(listing, "top.leaf.node") >= 0);
    free(listing);
    output = ct_lines_of("", text);
    ct_probe probe = {0};
    ct_sample samples[2];
    ct_step step = {.count = CT_LENGTH(samples)};
    if (ct_probe_time(&probe, "bcast", &step, &(ct_options){0}, 1, 1, samples) == CT_ANSWERED)
        for (int i = 0; i < step.count; i++)
            REQUIRE(samples[i].time_s > 0 && samples[i].repeats > 0);
    ct_probe_close(&probe);
}
