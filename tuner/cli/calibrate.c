#include "src/core/units.h"
#include "tuner/cli/command.h"
#include "tuner/cli/dry_run.h"
#include "tuner/cli/outcome.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/demands.h"
#include "tuner/measure/links.h"
#include "tuner/measure/live.h"
#include "tuner/measure/recording.h"
#include "tuner/plan/campaign.h"
#include "tuner/plan/search.h"
#include "tuner/publish/publish.h"
#include "tuner/system/progress.h"

#include <math.h>

/* A first calibration needs about this long beside its launches. */
static const double USUAL_MEASURING_S = 25;

typedef struct {
    ct_options *options;
    ct_site *site;
    ct_cluster cluster;
    ct_probe probe;
    ct_source *source;
    bool settled;
} calibration;

static colltune_status refuse_budget(const calibration *c, colltune_error *error)
{
    return CT_FAIL(
        error, COLLTUNE_ERR_RUN,
        "no collective was timed: a launch takes %s here, which leaves too little of a budget of %s. Give --budget %.0fs or more",
        ct_say_time(c->cluster.launch_s).text, ct_say_time(c->options->budget_s).text,
        ceil(fmax(3 * c->cluster.launch_s + USUAL_MEASURING_S, 2 * c->options->budget_s)));
}

static colltune_status open_live(calibration *c, colltune_error *error)
{
    const ct_options *options = c->options;
    CT_TRY(ct_cluster_open(options, c->site, &c->cluster, &c->probe, error));
    CT_TRY(ct_live_check_memory(&c->cluster, c->site, error));
    CT_TRY(options->dry_run ? COLLTUNE_OK : ct_check_directory(c->site, error));
    colltune_status status = options->dry_run ? COLLTUNE_OK
                                              : ct_measure_links(&c->cluster, &c->probe, c->site,
                                                                 ct_live_max_bytes(options), error);
    if (ct_campaign_measuring_s(&c->cluster, c->site) <= 0)
        return refuse_budget(c, error);
    CT_TRY(status);
    ct_weigh_application(c->site, c->cluster.layout.ppn);
    c->source = ct_live_open(&c->cluster, &c->probe, c->site);
    ct_live_allow(c->source, ct_clock_s() + ct_campaign_measuring_s(&c->cluster, c->site));
    return options->dry_run
               ? COLLTUNE_OK
               : ct_store_coverage(c->site, &c->source->scope, c->cluster.layout, error);
}

static colltune_status search_recording(calibration *c, colltune_error *error)
{
    CT_TRY(ct_check_directory(c->site, error));
    ct_search *search = ct_search_open(c->site, c->source, c->options->assumptions);
    colltune_status status = ct_search_run(search, false, &c->settled, error);
    ct_search_close(search);
    return status;
}

static colltune_status measure_live(calibration *c, colltune_error *error)
{
    const ct_options *options = c->options;
    size_t earlier_pairs = c->site->records.pairs.count;
    ct_campaign campaign = {c->site,   &c->cluster,          &c->probe,
                            c->source, options->collectives, .assumptions = options->assumptions};
    colltune_status status = c->site->adapter->simulates ? ct_campaign_simulate(&campaign, error)
                                                         : ct_campaign_run(&campaign, error);
    c->settled = campaign.settled;
    if (status != COLLTUNE_OK)
        ct_salvage(c->site, options->assumptions, options->max_nodes, earlier_pairs);
    CT_TRY(status);
    if (ct_records_timed_collectives(&c->site->records) & options->collectives)
        return COLLTUNE_OK;
    return c->settled
               ? CT_FAIL(
                     error, COLLTUNE_ERR_RUN,
                     "no collective was timed: none of the calls that were asked for can run here")
               : refuse_budget(c, error);
}

static char *remark_on(const calibration *c)
{
    const char *ending = c->settled ? "The search ended with nothing left to gain."
                                    : "The budget ended the search; a second call refines it.";
    double waited_s = c->cluster.quiet.waited_s;
    const ct_stored_releases *earlier = &c->site->carried.releases;
    char *remark = NULL;
    FILE *out = ct_text_stream(&remark);
    fputs(ending, out);
    if (waited_s >= 1)
        fprintf(out, " It waited %.0f s for other work on the nodes to pause.", waited_s);
    if (c->site->priors.count > 0)
        fprintf(out, " The models also rest on %zu timings of %s%s.", c->site->priors.count,
                earlier->items[earlier->count - 1].mpi,
                earlier->count > 1 ? " and other releases" : "");
    fclose(out);
    return remark;
}

static colltune_status calibrate(calibration *c, colltune_error *error)
{
    const ct_options *options = c->options;
    if (options->recording && options->launcher)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "give either --recording or a launcher");
    CT_TRY(ct_check_publish_options(error));
    CT_TRY(ct_site_open(options->directory, options->dry_run ? CT_SCRATCH : CT_CREATE, c->site,
                        error));
    CT_TRY(ct_site_load_application(c->site, options->workload, options->assumptions, error));
    /* "all" takes in a non-blocking collective only where the input or the store shows a need for
     * it. */
    if (options->collectives == CT_BLOCKING_COLLECTIVES)
        c->options->collectives |= options->workload || options->recording
                                       ? CT_ALL_COLLECTIVES
                                       : ct_records_timed_collectives(&c->site->records);
    c->options->collectives &= ct_application_collectives(&c->site->application);
    CT_TRY(options->recording ? ct_recording_open(options, c->site, &c->source, error)
                              : open_live(c, error));
    ct_site_prepare(c->site);
    if (options->dry_run) {
        ct_progress_stop();
        ct_print_plan(options, c->site, c->source);
        return COLLTUNE_OK;
    }
    CT_TRY(options->recording ? search_recording(c, error) : measure_live(c, error));
    if (!(ct_records_timed_collectives(&c->site->records) & options->collectives))
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "no collective was timed: the budget buys no row of the recording");
    ct_source_close(c->source);
    c->source = NULL;
    ct_probe_close(&c->probe);
    ct_progress("writing the tuning");
    char *remark = remark_on(c);
    colltune_status status =
        ct_conclude(c->site, options->assumptions, options->max_nodes,
                    (ct_summary){.with_parameters = true, .remark = remark}, options->json, error);
    free(remark);
    if (status == COLLTUNE_OK)
        ct_upload_if_asked(c->site);
    return status;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    ct_options narrowed = *options;
    calibration c = {.options = &narrowed, .site = site};
    colltune_status status = calibrate(&c, error);
    ct_source_close(c.source);
    ct_probe_close(&c.probe);
    ct_cluster_close(&c.cluster);
    return status;
}

const ct_command ct_calibrate_command = {
    .name = "calibrate",
    .synopsis = " [-- LAUNCHER...]",
    .purpose = "Measure, prove and write a tuning",
    .details =
        "LAUNCHER starts an MPI program, as in mpirun -np 8. Without one, mpirun uses the\n"
        "allocation that it is in, or this machine. A second call resumes and refines.\n"
        "After a patch release of the MPI, it builds on the old timings and proves the rules again.\n",
    .examples = "  colltune calibrate -- mpirun -np 64\n"
                "  colltune calibrate --config standard --collectives bcast,allreduce -- srun\n"
                "  colltune calibrate --workload colltune-out/workload.json -- mpirun -np 64\n"
                "  colltune calibrate --dir planned -- smpirun -np 32 -platform fat-tree.xml\n"
                "  colltune calibrate --recording sweep.csv --budget 12.5s\n",
    .groups = CT_TAKES_JSON | CT_TAKES_BUDGET | CT_TAKES_SEARCH | CT_TAKES_DECISION |
              CT_TAKES_WORKLOAD | CT_TAKES_LAUNCHER,
    .own_options = ct_publish_options,
    .run = run,
};
