#include "tuner/measure/switches.h"

#include "tuner/measure/slurm_topology.h"
#include "tuner/system/progress.h"

#include <math.h>
#include <string.h>

/* Of the budget, what a controller that is slow to answer may take. */
static const double ASKING_SHARE = 0.05;

static void ask_slurm(const ct_cluster *cluster, const ct_site *site, ct_facts *news)
{
    int nodes = ct_slurm_leaf_nodes(ct_clock_s() + ASKING_SHARE * cluster->options->budget_s);
    char *text = ct_format("%d", nodes);
    if (nodes > 0 && strcmp(text, ct_fact_text(&site->records.facts, CT_FACT_LEAF_NODES)) != 0)
        ct_facts_add(news, CT_FACT_LEAF_NODES, text);
    free(text);
}

static void time_distances(const ct_cluster *cluster, ct_probe *probe, ct_link_samples *links)
{
    int nodes = cluster->layout.nodes;
    ct_sample samples[CT_MAX_DISTANCES];
    ct_progress("timing plain messages across %d nodes", nodes);
    if (ct_probe_time_distances(probe, nodes, cluster->end_s, samples) != CT_ANSWERED)
        return;
    for (int rung = 0; rung < ct_distances_within(nodes); rung++)
        if (samples[rung].repeats > 0)
            CT_APPEND(*links, (ct_link_sample){CT_DISTANT_HOP,
                                               {ct_distance_at(rung) + 1, 1},
                                               CT_DISTANT_HOP_BYTES,
                                               samples[rung].time_s});
}

colltune_status ct_measure_switches(ct_cluster *cluster, ct_probe *probe, const ct_site *site,
                                    ct_records *results, colltune_error *error)
{
    if (!cluster->launch.adapter->simulates)
        ask_slurm(cluster, site, &results->facts);
    /* The first distance alone is the ping-pong again. */
    int known = ct_distances_within(site->common.machine.switches.timed_nodes);
    if (probe->process && ct_distances_within(cluster->layout.nodes) > fmax(1, known))
        time_distances(cluster, probe, &results->links);
    CT_TRY(ct_check_interrupt(error));
    CT_TRY(ct_cluster_relaunch(cluster, probe, cluster->end_s, error));
    return probe->process
               ? COLLTUNE_OK
               : CT_FAIL(error, COLLTUNE_ERR_RUN,
                         "the budget ended while timing plain messages; give a longer --budget");
}
