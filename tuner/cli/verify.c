#include "src/core/units.h"
#include "tuner/cli/command.h"
#include "tuner/decide/demands.h"
#include "tuner/measure/links.h"
#include "tuner/mpi/surveys.h"
#include "tuner/plan/conformance.h"
#include "tuner/publish/publish.h"
#include "tuner/publish/sending.h"
#include "tuner/publish/summary.h"
#include "tuner/system/progress.h"

#include <string.h>

static colltune_status conclude(const ct_verdicts *verdicts, size_t rules,
                                const ct_cluster *cluster, colltune_error *error)
{
    bool raced = rules == 0;
    for (int i = 0; i < COLLTUNE_TARGET_COUNT * COLLTUNE_COLLECTIVE_COUNT; i++) {
        int collective = i % COLLTUNE_COLLECTIVE_COUNT;
        const ct_verdict *verdict = &verdicts->of[i / COLLTUNE_COLLECTIVE_COUNT][collective];
        raced |= verdict->calls + verdict->withdrawn > 0;
        if (verdict->wrong || verdict->harmed > 0)
            return CT_FAIL(error, COLLTUNE_ERR_RUN, "the tuning made %s %s; %s",
                           ct_collectives[collective].name,
                           verdict->wrong ? "wrong, or crash or hang" : "slower",
                           cluster->enrolled ? "the rules at fault are withdrawn"
                                             : "uninstall it, and calibrate anew in another --dir");
    }
    return raced ? COLLTUNE_OK
                 : CT_FAIL(error, COLLTUNE_ERR_RUN,
                           "no rule could be raced: none is for %d x %d ranks or fewer, or the "
                           "budget is too short for launches of %s",
                           cluster->layout.nodes, cluster->layout.ppn,
                           ct_say_time(cluster->launch_s).text);
}

/* After an upgrade the files are raced all the same, since jobs may still be using them. */
static colltune_status prepare_health_check(ct_site *site, const ct_allocation *found,
                                            ct_tuning *tuning, colltune_error *error)
{
    if (ct_adapter_for_mpi(found->mpi) != ct_adapter_for_mpi(site->records.mpi))
        return COLLTUNE_ERR_INPUT;
    const char *const *trees = site->adapter->base_facts;
    for (size_t i = 0; i < CT_LENGTH(site->adapter->base_facts) && trees[i]; i++)
        if (strcmp(ct_fact_text(&found->facts, trees[i]),
                   ct_fact_text(&site->records.facts, trees[i])) != 0)
            return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                           "the tuning is built on the decision tree of %s, and can break jobs "
                           "under %s. Uninstall it, and calibrate anew in another --dir",
                           site->records.mpi, found->mpi);
    ct_note(
        "the MPI, the processor or the network has changed since the calibration, so this is only a health "
        "check: no file is changed");
    site->records.conformance.count = 0;
    if (strcmp(found->mpi, site->records.mpi) == 0)
        return COLLTUNE_OK;
    ct_add_known_hazards(&site->catalog, found->mpi);
    if (ct_tuning_count_rules(tuning, COLLTUNE_TARGET_SELECTOR, false) > 0)
        ct_note("the selector will not use a table for %s under %s", site->records.mpi, found->mpi);
    snprintf(tuning->table->mpi, sizeof tuning->table->mpi, "%s", found->mpi);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        ct_ruleset_clear(ct_tuning_rules(tuning, COLLTUNE_TARGET_SELECTOR, each));
    return COLLTUNE_OK;
}

static colltune_status meet(const ct_options *options, ct_site *site, ct_cluster *cluster,
                            ct_probe *probe, ct_tuning *tuning, colltune_error *error)
{
    /* What the probe finds may change what the files should be, so they are checked before. */
    CT_TRY(ct_tuning_load(site, tuning, error));
    bool moved = false;
    CT_TRY(ct_tuning_check_files(tuning, &moved, error));
    if (moved) {
        CT_TRY(ct_tuning_write(tuning, site->directory, error));
        ct_note("the directory has moved; its files now name %s", site->directory);
    }
    ct_tuning_free(tuning);
    CT_TRY(ct_cluster_start(options, cluster, probe, error));
    colltune_status status = ct_check_network(cluster, probe, site, error);
    if (status == COLLTUNE_OK)
        status = ct_cluster_enrol(cluster, probe, site, error);
    if (status != COLLTUNE_OK && status != COLLTUNE_ERR_INPUT)
        return status;
    CT_TRY(ct_tuning_load(site, tuning, error));
    CT_TRY(ct_site_load_application(site, options->workload, tuning->table->assumptions, error));
    ct_weigh_application(site, cluster->layout.ppn);
    return cluster->enrolled ? COLLTUNE_OK
                             : prepare_health_check(site, &probe->allocation, tuning, error);
}

static colltune_status verify(const ct_options *options, ct_site *site, ct_cluster *cluster,
                              ct_tuning *tuning, ct_verdicts *verdicts, colltune_error *error)
{
    CT_TRY(ct_site_open(options->directory, CT_UPDATE, site, error));
    CT_TRY(ct_site_require_timings(site, error));
    if (!site->adapter->add_files)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s holds no tuning files to verify",
                       site->directory);
    ct_probe probe = {0};
    colltune_status status = meet(options, site, cluster, &probe, tuning, error);
    ct_testing testing = {site, cluster, &probe, .end_s = cluster->end_s};
    if (status == COLLTUNE_OK)
        status = ct_test_rules(&testing, tuning, CT_ALL_COLLECTIVES, error);
    ct_probe_close(&probe);
    CT_TRY(status);

    size_t rules = testing.untested_rules +
                   ct_tuning_count_rules(tuning, COLLTUNE_TARGET_LIBRARY, false) +
                   ct_tuning_count_rules(tuning, COLLTUNE_TARGET_SELECTOR, false);
    unsigned collectives = ct_application_collectives(&site->application);
    CT_TRY(ct_verify(site, tuning, collectives, cluster, false, verdicts, error));
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        verdicts->of[COLLTUNE_TARGET_LIBRARY][each].wrong |= testing.failed >> each & 1;
    ct_summary summary = {tuning, collectives, verdicts, .changed_nothing = !cluster->enrolled};
    if (cluster->enrolled) {
        CT_TRY(ct_tuning_write(tuning, site->directory, error));
        CT_TRY(ct_publish(&summary, error));
    }
    ct_progress_stop();
    ct_print_summary(&summary, options->json);
    return conclude(verdicts, rules, cluster, error);
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    ct_withhold_token();
    ct_cluster cluster = {0};
    ct_tuning tuning = {0};
    ct_verdicts verdicts = {0};
    colltune_status status = verify(options, site, &cluster, &tuning, &verdicts, error);
    free(verdicts.races.items);
    ct_tuning_free(&tuning);
    ct_cluster_close(&cluster);
    return status;
}

const ct_command ct_verify_command = {
    .name = "verify",
    .synopsis = " [-- LAUNCHER...]",
    .purpose = "Race the tuning against the default in fresh runs",
    .details =
        "Rules that do not hold are withdrawn. Exits with 1 if the tuning made a call clearly\n"
        "slower or its result wrong. After an upgrade of the MPI or the machine it is a health\n"
        "check, which changes no file.\n",
    .examples = "  colltune verify --budget 2m -- mpirun -np 64\n",
    .groups = CT_TAKES_JSON | CT_TAKES_BUDGET | CT_TAKES_WORKLOAD | CT_TAKES_LAUNCHER,
    .run = run,
};
