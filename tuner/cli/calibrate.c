#include "src/core/units.h"
#include "tuner/cli/command.h"
#include "tuner/cli/dry_run.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/demands.h"
#include "tuner/measure/links.h"
#include "tuner/measure/live.h"
#include "tuner/measure/recording.h"
#include "tuner/plan/confirm.h"
#include "tuner/plan/conformance.h"
#include "tuner/plan/search.h"
#include "tuner/publish/publish.h"
#include "tuner/publish/summary.h"
#include "tuner/system/progress.h"

#include <math.h>

/* Of the budget: what the races get beside their launches, and the most that is ever kept back
 * from the search. A simulation keeps back only enough to decide and write. */
static const double RACING_SHARE = 0.27;
static const double MOST_KEPT_BACK = 0.65;
static const double DECIDING_SHARE = 0.05;

/* Of the budget: the most that the conformance battery takes before the search. */
static const double TESTING_SHARE = 0.08;

typedef struct {
    ct_options *options;
    ct_site *site;
    ct_cluster cluster;
    ct_probe probe;
    ct_source *source;
    ct_tuning tuning;
    ct_verdicts verdicts;
} calibration;

static colltune_status plan_search(const calibration *c, double *end_s, colltune_error *error)
{
    double budget_s = c->options->budget_s;
    double round_s = CT_SIDE_COUNT * c->cluster.launch_s;
    if (!c->site->adapter->add_files) {
        *end_s = c->cluster.end_s - DECIDING_SHARE * budget_s;
        return COLLTUNE_OK;
    }
    double least_s = CT_MIN_ROUNDS * round_s / (MOST_KEPT_BACK - DECIDING_SHARE);
    if (budget_s < least_s)
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "a launch takes %s here, so %s is too short to measure and verify. Give "
                       "--budget %.0fs or more",
                       ct_say_time(c->cluster.launch_s).text, ct_say_time(budget_s).text,
                       ceil(2 * least_s));
    *end_s = c->cluster.end_s -
             fmin(MOST_KEPT_BACK * budget_s, CT_USUAL_ROUNDS * round_s + RACING_SHARE * budget_s);
    return COLLTUNE_OK;
}

/* A choice that there is no time for is tested later, if it wins. */
static colltune_status test_candidates(calibration *c, colltune_error *error)
{
    ct_testing testing = {c->site, &c->cluster, &c->probe,
                          .end_s = ct_clock_s() + TESTING_SHARE * c->options->budget_s};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        CT_TRY(ct_test_choices(&testing, each, &c->source->choices[each], c->options->assumptions,
                               error));
    return COLLTUNE_OK;
}

static colltune_status prove(calibration *c, colltune_error *error)
{
    unsigned collectives = c->options->collectives;
    ct_testing testing = {c->site, &c->cluster, &c->probe, .end_s = c->cluster.end_s};
    CT_TRY(ct_test_rules(&testing, &c->tuning, collectives, error));
    ct_probe_close(&c->probe);
    return ct_verify(c->site, &c->tuning, collectives, &c->cluster, true, &c->verdicts, error);
}

static colltune_status open_live(calibration *c, colltune_error *error)
{
    const ct_options *options = c->options;
    double end_s = 0;
    CT_TRY(ct_cluster_open(options, c->site, &c->cluster, &c->probe, error));
    CT_TRY(plan_search(c, &end_s, error));
    CT_TRY(ct_live_check_memory(&c->cluster, c->site, error));
    if (!options->dry_run)
        CT_TRY(
            ct_measure_links(&c->cluster, &c->probe, c->site, ct_live_max_bytes(options), error));
    ct_weigh_application(c->site, c->cluster.layout.ppn);
    end_s -= ct_confirming_share(c->cluster.layout) * options->budget_s;
    c->source = ct_live_open(&c->cluster, c->site, end_s);
    if (!options->dry_run)
        CT_TRY(ct_store_coverage(c->site, &c->source->scope, c->cluster.layout, error));
    if (!options->dry_run && c->site->adapter->add_files)
        CT_TRY(test_candidates(c, error));
    ct_live_swap_probe(c->source, &c->probe);
    return COLLTUNE_OK;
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
    c->options->collectives &= ct_application_collectives(&c->site->application);
    CT_TRY(options->recording ? ct_recording_open(options, c->site, &c->source, error)
                              : open_live(c, error));
    ct_site_refresh(c->site);
    if (options->dry_run) {
        ct_progress_stop();
        ct_print_plan(options, c->site, c->source);
        return COLLTUNE_OK;
    }
    CT_TRY(ct_check_directory(c->site, error));
    bool settled = false;
    CT_TRY(ct_search(c->site, c->source, options->assumptions, &settled, error));
    if (!options->recording) {
        ct_live_extend(c->source, ct_confirming_share(c->cluster.layout) * options->budget_s);
        CT_TRY(ct_confirm(c->site, c->source, options->assumptions, error));
        ct_live_swap_probe(c->source, &c->probe);
    }
    ct_source_close(c->source);
    c->source = NULL;

    ct_progress("deciding");
    ct_weigh_application(c->site, 0);
    c->tuning =
        ct_tuning_decide(c->site, options->collectives, options->assumptions, options->max_nodes);
    bool races = !options->recording && c->site->adapter->add_files;
    if (races)
        CT_TRY(prove(c, error));
    CT_TRY(ct_tuning_write(&c->tuning, c->site->directory, error));
    ct_progress_stop();
    ct_summary summary = {&c->tuning, options->collectives, races ? &c->verdicts : NULL, true,
                          .remark = settled
                                        ? "The search ended with nothing left to gain."
                                        : "The budget ended the search; a second call refines it."};
    CT_TRY(ct_publish(&summary, error));
    ct_print_summary(&summary, options->json);
    ct_upload_if_asked(c->site);
    return COLLTUNE_OK;
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    ct_options narrowed = *options;
    calibration c = {.options = &narrowed, .site = site};
    colltune_status status = calibrate(&c, error);
    free(c.verdicts.races.items);
    ct_tuning_free(&c.tuning);
    ct_source_close(c.source);
    ct_probe_close(&c.probe);
    ct_cluster_close(&c.cluster);
    return status;
}

const ct_command ct_calibrate_command = {
    .name = "calibrate",
    .synopsis = " [-- LAUNCHER...]",
    .purpose = "Measure, decide, verify and write a tuning",
    .details = "LAUNCHER starts an MPI program, as in mpirun -np 8. Without one, mpirun uses the\n"
               "allocation that it is in, or this machine. A second call resumes and refines.\n",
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
