#include "tuner/measure/cluster.h"

#include "src/core/mpi_name.h"
#include "tuner/measure/grid.h"
#include "tuner/measure/links.h"
#include "tuner/measure/scheduler.h"
#include "tuner/site/hardware.h"
#include "tuner/system/progress.h"

#include <math.h>
#include <string.h>

/* A longer budget also buys more repeats of the slow calls. */
static const double TIMINGS_PER_BUDGET = 2000;
static const double MOST_SECONDS_EACH = 0.5;

static const double FIRST_OVERHEAD_S = 1e-4;
static const double LEARNING_RATE = 0.2;

/* Ending a launch takes a part of the time that starting it does. */
static const double LAUNCH_PER_START_UP = 1.3;

/* A launch may fail for a node that is away for a moment. */
enum { MOST_LAUNCH_TRIES = 3 };

/* A step has hung once it has taken this many times as long as expected, plus a launch's time
 * for the connections that its first call may have to make. */
static const double HANG_FACTOR = 20;
static const double HANG_FLOOR_S = 3;

static colltune_status start_with(char *const *launcher, ct_cluster *cluster, ct_probe *probe,
                                  colltune_error *error)
{
    cluster->launch.launcher = launcher;
    cluster->launch.adapter = ct_adapter_for_launcher(launcher);
    CT_TRY(ct_probe_start(&cluster->launch, cluster->end_s, probe, error));
    if (ct_layout_ranks(probe->allocation.layout) < 2)
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "%s started one rank, and a collective needs at least two. Ask for more, as "
                       "in mpirun -np 8; if you did, the launcher may not belong to %s, which the "
                       "probe was built with",
                       launcher[0], probe->allocation.mpi);
    return COLLTUNE_OK;
}

static colltune_status start_here(ct_cluster *cluster, ct_probe *probe, colltune_error *error)
{
    const ct_launcher *launchers = NULL;
    int count = ct_usual_launchers(&launchers);
    for (const ct_launcher *launcher = launchers;; launcher++) {
        colltune_status status = start_with(launcher->words, cluster, probe, error);
        if (status == COLLTUNE_OK && probe->allocation.layout.nodes < launcher->least_nodes)
            status =
                CT_FAIL(error, COLLTUNE_ERR_RUN,
                        "%s used %d of the job's %d nodes; name a launcher after --",
                        launcher->words[0], probe->allocation.layout.nodes, launcher->least_nodes);
        if (status == COLLTUNE_OK || launcher + 1 == launchers + count || ct_check_interrupt(NULL))
            return status;
        ct_note("%s", error->message);
        ct_note("trying %s %s instead", launcher[1].words[0], launcher[1].words[1]);
        ct_probe_close(probe);
    }
}

colltune_status ct_cluster_start(const ct_options *options, ct_cluster *cluster, ct_probe *probe,
                                 colltune_error *error)
{
    *cluster = (ct_cluster){
        .options = options,
        .launch = {options->launcher, .mode = CT_MODE_SEARCH,
                   .choice = ct_choice_named(CT_DEFAULT)},
        .launch_id = 1,
        .end_s = ct_clock_s() + options->budget_s,
        .quiet = ct_quiet_start(options->budget_s),
        .seconds_each = fmin(MOST_SECONDS_EACH, options->budget_s / TIMINGS_PER_BUDGET),
    };
    ct_catch_interrupts();
    ct_progress_start(cluster->end_s);
    ct_progress("launching the probe");
    CT_TRY(options->launcher ? start_with(options->launcher, cluster, probe, error)
                             : start_here(cluster, probe, error));
    const ct_allocation *found = &probe->allocation;
    if (ct_layout_ranks(found->layout) < found->ranks)
        ct_note("the %d ranks are spread unevenly, so %d on each node are used", found->ranks,
                found->layout.ppn);
    cluster->layout = found->layout;
    cluster->memory_bytes = found->memory_bytes;
    cluster->launch_s = LAUNCH_PER_START_UP * probe->start_up_s;
    return COLLTUNE_OK;
}

/* Sentences that are alike up to their "is" differ only in a figure. */
static void add_caveats(const char *found, const char *known, ct_facts *news)
{
    char *all = NULL;
    FILE *out = ct_text_stream(&all);
    fputs(known, out);
    for (size_t length = 0; *found; found += length + (found[length] == '\n')) {
        length = strcspn(found, "\n");
        const char *figure = memmem(found, length, " is ", 4);
        if (!memmem(known, strlen(known), found, figure ? (size_t)(figure - found) : length))
            fprintf(out, "%.*s\n", (int)length, found);
    }
    fclose(out);
    if (strcmp(all, known) != 0)
        ct_facts_add(news, CT_FACT_CAVEATS, all);
    free(all);
}

/* Adds the facts that the site lacks. Warnings come and go, caveats add up, and the rest describe
 * the hardware and the install. */
static colltune_status compare_facts(const ct_facts *found, const ct_site *site, ct_facts *news,
                                     colltune_error *error)
{
    const ct_facts *known = &site->records.facts;
    const char *warnings = ct_fact_text(found, CT_FACT_WARNINGS);
    if (strcmp(warnings, ct_fact_text(known, CT_FACT_WARNINGS)) != 0)
        ct_facts_add(news, CT_FACT_WARNINGS, warnings);
    add_caveats(ct_fact_text(found, CT_FACT_CAVEATS), ct_fact_text(known, CT_FACT_CAVEATS), news);
    for (const ct_fact *fact = found->items; fact < found->items + found->count; fact++) {
        const char *before = ct_fact_text(known, fact->name);
        if (!strcmp(fact->name, CT_FACT_WARNINGS) || !strcmp(fact->name, CT_FACT_CAVEATS) ||
            ct_fact_is_hardware(fact->name) || !strcmp(before, fact->text))
            continue;
        if (*before)
            return CT_FAIL(
                error, COLLTUNE_ERR_INPUT,
                "%s holds results from an MPI with another %s: \"%.40s\", where this has "
                "\"%.40s\". Use another --dir",
                site->directory, fact->name, before, fact->text);
        ct_facts_add(news, fact->name, fact->text);
    }
    return COLLTUNE_OK;
}

colltune_status ct_cluster_enrol(ct_cluster *cluster, const ct_probe *probe, ct_site *site,
                                 colltune_error *error)
{
    ct_provenance provenance = ct_probe_provenance(probe);
    ct_records batch = {.listings = probe->allocation.listings};
    colltune_status status =
        ct_compare_hardware(&probe->allocation.facts, site, &batch.facts, error);
    if (status == COLLTUNE_OK)
        status = ct_site_begin_run(site, &provenance, error);
    if (status == COLLTUNE_OK)
        status = compare_facts(&probe->allocation.facts, site, &batch.facts, error);
    if (status == COLLTUNE_OK)
        status = ct_site_add(site, &batch, error);
    ct_facts_free(&batch.facts);
    ct_site_prepare(site);
    cluster->launch_id = site->proofs.last_launch + 1;
    return status;
}

colltune_status ct_cluster_open(const ct_options *options, ct_site *site, ct_cluster *cluster,
                                ct_probe *probe, colltune_error *error)
{
    CT_TRY(ct_cluster_start(options, cluster, probe, error));
    /* Only their timings tell whether earlier results are of the network that is about to be named,
     * or of the one on which another release is about to build on them. */
    bool is_new_release = strcmp(probe->allocation.mpi, site->records.mpi) != 0 &&
                          ct_mpi_is_of_same_series(probe->allocation.mpi, site->records.mpi);
    if (is_new_release || (*ct_fact_text(&probe->allocation.facts, CT_FACT_NETWORKS) &&
                           !*ct_fact_text(&site->records.facts, CT_FACT_NETWORKS)))
        CT_TRY(ct_check_network(cluster, probe, site, error));
    return ct_cluster_enrol(cluster, probe, site, error);
}

void ct_cluster_close(ct_cluster *cluster)
{
    free(cluster->overheads.items);
    free(cluster->quiet.pulses.items);
}

colltune_status ct_cluster_relaunch(ct_cluster *cluster, ct_probe *probe, double end_s,
                                    colltune_error *error)
{
    for (int tries = 1; !probe->process && ct_clock_s() + cluster->launch_s < end_s; tries++) {
        ct_probe_close(probe);
        cluster->launch_id++;
        colltune_status status = ct_probe_start(&cluster->launch, cluster->end_s, probe, error);
        CT_TRY(ct_check_interrupt(error));
        if (status != COLLTUNE_OK && tries == MOST_LAUNCH_TRIES && ct_clock_s() < cluster->end_s)
            return status;
        if (status != COLLTUNE_OK)
            ct_note("%s", error->message);
    }
    return COLLTUNE_OK;
}

void ct_cluster_switch(ct_cluster *cluster, ct_probe *probe, const char *directory)
{
    ct_probe_close(probe);
    cluster->launch.mode = directory ? CT_MODE_TUNED : CT_MODE_SEARCH;
    cluster->launch.tuning_directory = directory;
}

bool ct_cluster_can_run(const ct_cluster *cluster, const colltune_call *call)
{
    return call->layout.nodes <= cluster->layout.nodes && call->layout.ppn <= cluster->layout.ppn &&
           ct_layout_ranks(call->layout) > 1 && ct_call_fits(call, cluster->memory_bytes);
}

/* The layout's own, or that of the one with the nearest rank count. NULL before any is known. */
static ct_layout_time *overhead_near(const ct_cluster *cluster, colltune_layout layout)
{
    ct_layout_time *nearest = NULL;
    int least = INT32_MAX;
    for (size_t i = 0; i < cluster->overheads.count; i++) {
        colltune_layout other = cluster->overheads.items[i].layout;
        int apart = 2 * abs(ct_layout_ranks(other) - ct_layout_ranks(layout)) +
                    (other.nodes != layout.nodes);
        nearest = apart < least ? &cluster->overheads.items[i] : nearest;
        least = apart < least ? apart : least;
    }
    return nearest;
}

double ct_cluster_overhead_s(const ct_cluster *cluster, colltune_layout layout)
{
    const ct_layout_time *overhead = overhead_near(cluster, layout);
    return overhead ? overhead->seconds : FIRST_OVERHEAD_S;
}

static int warm_ups(double time_s)
{
    return time_s < CT_LONG_CALL_S;
}

double ct_cluster_price_s(const ct_cluster *cluster, colltune_layout layout, double time_s)
{
    double turn_s = time_s + ct_cluster_overhead_s(cluster, layout);
    double usual = sqrt((double)cluster->options->min_repeats * cluster->options->max_repeats);
    double repeats = fmax(2, fmin(usual, ceil(cluster->seconds_each / turn_s)));
    return (cluster->launch.adapter->simulates ? 2 : warm_ups(time_s) + repeats) * turn_s;
}

double ct_cluster_paired_price_s(const ct_cluster *cluster, const ct_step *step)
{
    double round_s = 0;
    double shortest_s = INFINITY;
    for (int i = 0; i < step->count; i++) {
        round_s += step->expected_s[i] + ct_cluster_overhead_s(cluster, step->call.layout);
        shortest_s = fmin(shortest_s, step->expected_s[i]);
    }
    /* With computation, each choice runs again for up to the default's time and its own. */
    double overlapped_s =
        ct_is_nonblocking(step->call.collective) ? round_s + step->count * step->expected_s[0] : 0;
    return (warm_ups(shortest_s) + step->rounds) * round_s + step->rounds * overlapped_s;
}

/* Long calls hide the overhead in their own noise, so they teach less. */
static void learn_overhead(ct_cluster *cluster, const ct_step *step, const ct_sample *samples,
                           double wall_s)
{
    double turns = 0;
    double spare_s = wall_s;
    for (int i = 0; i < step->count; i++) {
        int runs = warm_ups(samples[i].time_s) + samples[i].repeats;
        turns += runs;
        spare_s -= runs * samples[i].time_s;
        for (int round = 0; round < step->rounds; round++) {
            turns += samples[i].overlapped_s[round] > 0;
            spare_s -= samples[i].overlapped_s[round];
        }
    }
    ct_layout_time seen = {step->call.layout, fmax(0, spare_s) / turns};
    ct_layout_time *known = overhead_near(cluster, seen.layout);
    if (known && ct_layout_compare(known->layout, seen.layout) == 0)
        known->seconds +=
            LEARNING_RATE * fmax(0, spare_s / wall_s) * (seen.seconds - known->seconds);
    else
        CT_APPEND(cluster->overheads, seen);
}

static double hang_deadline_s(const ct_cluster *cluster, const ct_step *step)
{
    /* A simulation takes as long as it likes, and ends by itself if its ranks are stuck. */
    if (cluster->launch.adapter->simulates)
        return INFINITY;
    double price_s = step->rounds > 0 ? ct_cluster_paired_price_s(cluster, step) : 0;
    for (int i = 0; step->rounds == 0 && i < step->count; i++)
        price_s += ct_cluster_price_s(cluster, step->call.layout, step->expected_s[i]);
    return ct_clock_s() + HANG_FLOOR_S + 2 * cluster->launch_s + HANG_FACTOR * price_s;
}

ct_response ct_cluster_time(ct_cluster *cluster, ct_probe *probe, const ct_step *step, double end_s,
                            double deadline_s, ct_sample *samples)
{
    for (;;) {
        double began_s = ct_clock_s();
        ct_response response = ct_probe_time(
            probe, ct_collectives[step->call.collective].name, step, cluster->options,
            cluster->seconds_each, fmin(deadline_s, hang_deadline_s(cluster, step)), samples);
        double shortest_s = INFINITY;
        for (int i = 0; i < step->count; i++) {
            if (response != CT_ANSWERED || !samples[i].right)
                return response;
            shortest_s = fmin(shortest_s, samples[i].time_s);
        }
        if (!ct_is_disturbed(&cluster->quiet, probe->layout, probe->pulse_s, shortest_s)) {
            learn_overhead(cluster, step, samples, ct_clock_s() - began_s);
            return response;
        }
        for (int i = 0; i < step->count; i++)
            samples[i].repeats = 0;
        response = ct_await_quiet(&cluster->quiet, probe, end_s, deadline_s);
        if (response != CT_ANSWERED || ct_clock_s() >= end_s)
            return response;
    }
}
