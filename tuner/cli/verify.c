#include "src/core/mpi_name.h"
#include "src/core/units.h"
#include "src/table/ruleset.h"
#include "src/table/write.h"
#include "tuner/cli/command.h"
#include "tuner/cli/outcome.h"
#include "tuner/decide/admission.h"
#include "tuner/decide/demands.h"
#include "tuner/measure/links.h"
#include "tuner/measure/live.h"
#include "tuner/mpi/ucc/ucc.h"
#include "tuner/plan/campaign.h"
#include "tuner/plan/conformance.h"
#include "tuner/publish/sending.h"
#include "tuner/system/progress.h"

#include <string.h>

typedef struct {
    const ct_options *options;
    ct_site *site;
    ct_cluster cluster;
    ct_probe probe;
    ct_source *source;
    colltune_table *table; /* as it was found */
    int first_launch;
    size_t earlier_pairs, earlier_checks;
    ct_setback setbacks[COLLTUNE_TARGET_COUNT][COLLTUNE_COLLECTIVE_COUNT];
} verification;

/* After an upgrade the rules are tried all the same, since jobs may still be using them. Nothing
 * that was proved before counts. */
static colltune_status prepare_health_check(verification *v, colltune_error *error)
{
    ct_site *site = v->site;
    const ct_allocation *found = &v->probe.allocation;
    if (ct_adapter_for_mpi(found->mpi) != ct_adapter_for_mpi(site->records.mpi))
        return COLLTUNE_ERR_INPUT;
    if (ct_ucc_is_in_charge(&site->records.facts) && !ct_ucc_is_in_charge(&found->facts))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "the tuning is for UCC, which does not come first in this launch. Set "
                       "coll_ucc_enable and coll_ucc_priority as for the calibration");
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
    ct_records *records = &site->records;
    site->detached = true;
    records->conformance.count = records->pairs.count = records->checkpoints.count = 0;
    records->file_checks.count = records->campaigns.count = 0;
    size_t dropped = 0;
    for (int each = 0; strcmp(found->mpi, records->mpi) != 0 && each < COLLTUNE_COLLECTIVE_COUNT;
         each++) {
        dropped +=
            ct_ruleset_count_rules(&v->table->rulesets[COLLTUNE_TARGET_SELECTOR][each], false);
        ct_ruleset_clear(&v->table->rulesets[COLLTUNE_TARGET_SELECTOR][each]);
    }
    if (dropped > 0)
        ct_note("the selector will not use a table for %s under %s", records->mpi, found->mpi);
    snprintf(records->mpi, sizeof records->mpi, "%s", found->mpi);
    ct_site_refresh(site);
    return COLLTUNE_OK;
}

/* A command that wrote no tuning may have been the last to use the store, under another release. */
static colltune_status turn_to_tables_release(ct_site *site, colltune_error *error)
{
    if (site->carried.releases.count == 0)
        return COLLTUNE_OK;
    colltune_table *table = NULL;
    CT_TRY(ct_table_load_from(site->directory, &table, error));
    colltune_status status = ct_site_turn_to(site, table->mpi, error);
    colltune_table_free(table);
    return status;
}

/* What the probe finds may change what the files should be, so they are checked before. */
static colltune_status load_table(verification *v, colltune_error *error)
{
    ct_tuning tuning = {0};
    bool moved = false;
    colltune_status status = ct_tuning_load(v->site, &tuning, error);
    v->table = tuning.table;
    CT_TRY(status);
    CT_TRY(ct_tuning_check_files(&tuning, &moved, error));
    if (moved) {
        CT_TRY(ct_tuning_write(&tuning, v->site->directory, error));
        ct_note("the directory has moved; its files now name %s", v->site->directory);
    }
    return COLLTUNE_OK;
}

/* Only calibrate moves a directory on to a patch release, since jobs may still use the old one. */
static colltune_status enrol(verification *v, colltune_error *error)
{
    const char *found = v->probe.allocation.mpi;
    const char *tuned = v->site->records.mpi;
    if (strcmp(found, tuned) != 0 && ct_mpi_is_of_same_series(found, tuned)) {
        CT_TRY(prepare_health_check(v, error));
        ct_note("colltune calibrate in this directory carries the tuning over to %s", found);
        return COLLTUNE_OK;
    }
    colltune_status status = ct_check_network(&v->cluster, &v->probe, v->site, error);
    if (status == COLLTUNE_OK)
        status = ct_cluster_enrol(&v->cluster, &v->probe, v->site, error);
    return status == COLLTUNE_ERR_INPUT ? prepare_health_check(v, error) : status;
}

static colltune_status meet(verification *v, colltune_error *error)
{
    CT_TRY(ct_cluster_start(v->options, &v->cluster, &v->probe, error));
    CT_TRY(enrol(v, error));
    CT_TRY(ct_site_load_application(v->site, v->options->workload, v->table->assumptions, error));
    ct_weigh_application(v->site, v->cluster.layout.ppn);
    v->first_launch = v->cluster.launch_id;
    v->earlier_pairs = v->site->records.pairs.count;
    v->earlier_checks = v->site->records.file_checks.count;
    return COLLTUNE_OK;
}

/* The battery needs few ranks, so it reaches even the rules that the allocation does not. */
static colltune_status test_rules(verification *v, colltune_error *error)
{
    ct_testing testing = {v->site, &v->cluster, &v->probe, .end_s = v->cluster.end_s};
    colltune_status status = COLLTUNE_OK;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_patches rules = ct_patches_of(&v->table->rulesets[COLLTUNE_TARGET_LIBRARY][each]);
        for (size_t i = 0; i < rules.count && status == COLLTUNE_OK; i++)
            status =
                ct_test_choices(&testing, each, &(ct_choices){&rules.items[i].decision.choice, 1},
                                v->table->assumptions, error);
        free(rules.items);
    }
    return status;
}

static ct_setback setback_of(const verification *v, colltune_target target,
                             colltune_collective collective)
{
    const ct_site *site = v->site;
    const ct_ruleset *ruleset = &v->table->rulesets[target][collective];
    ct_setback setback = {0};
    ct_patches rules = ct_patches_of(ruleset);
    for (size_t i = 0; i < rules.count; i++) {
        const colltune_choice *choice = &rules.items[i].decision.choice;
        const ct_algorithm *algorithm =
            ct_catalog_find(&site->catalog, collective, choice->algorithm);
        setback.wrong |=
            algorithm && (ct_is_barred(&site->records.faults, algorithm) ||
                          ct_choice_lacks(site->adapter, algorithm, choice, v->table->assumptions));
    }
    free(rules.items);
    for (size_t i = 0; i < site->proofs.comparisons.count; i++) {
        const ct_comparison *c = &site->proofs.comparisons.items[i];
        setback.harmed +=
            c->call.collective == collective && c->harmful && c->launch >= v->first_launch &&
            !ct_choice_compare(&ct_ruleset_lookup(ruleset, &c->call)->choice, &c->choice);
    }
    for (size_t i = v->earlier_checks; i < site->records.file_checks.count; i++) {
        const ct_file_check *check = &site->records.file_checks.items[i];
        setback.harmed += target == COLLTUNE_TARGET_LIBRARY &&
                          check->call.collective == collective && !check->passed;
    }
    return setback;
}

static colltune_status judge(const verification *v, colltune_error *error)
{
    size_t rules = 0;
    for (int i = 0; i < COLLTUNE_TARGET_COUNT * COLLTUNE_COLLECTIVE_COUNT; i++) {
        int target = i / COLLTUNE_COLLECTIVE_COUNT;
        int collective = i % COLLTUNE_COLLECTIVE_COUNT;
        const ct_setback *setback = &v->setbacks[target][collective];
        rules += ct_ruleset_count_rules(&v->table->rulesets[target][collective], false);
        if (setback->wrong || setback->harmed > 0)
            return CT_FAIL(error, COLLTUNE_ERR_RUN, "the tuning made %s %s; %s",
                           ct_collectives[collective].name,
                           setback->wrong ? "wrong, or crash or hang" : "slower",
                           v->site->detached ? "uninstall it, and calibrate anew in another --dir"
                                             : "the rules at fault are withdrawn");
    }
    if (rules == 0 || v->site->records.pairs.count > v->earlier_pairs)
        return COLLTUNE_OK;
    return CT_FAIL(
        error, COLLTUNE_ERR_RUN,
        "no rule could be tried: none is for %d x %d ranks or fewer, or the budget is too short for launches of %s",
        v->cluster.layout.nodes, v->cluster.layout.ppn, ct_say_time(v->cluster.launch_s).text);
}

static colltune_status verify(verification *v, colltune_error *error)
{
    ct_site *site = v->site;
    CT_TRY(ct_site_open(v->options->directory, CT_UPDATE, site, error));
    CT_TRY(ct_site_require_timings(site, error));
    if (site->adapter->simulates || !site->adapter->probe)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT, "%s holds no tuning files to verify",
                       site->directory);
    CT_TRY(turn_to_tables_release(site, error));
    CT_TRY(load_table(v, error));
    CT_TRY(meet(v, error));
    CT_TRY(test_rules(v, error));
    v->source = ct_live_open(&v->cluster, &v->probe, site);
    const colltune_table *table = v->table;
    unsigned collectives = ct_records_timed_collectives(&site->records);
    ct_campaign campaign = {site,
                            &v->cluster,
                            &v->probe,
                            v->source,
                            collectives & ct_application_collectives(&site->application),
                            table->assumptions,
                            .verified = table};
    colltune_status status = ct_campaign_run(&campaign, error);
    if (status != COLLTUNE_OK)
        ct_salvage(site, table->assumptions, table->max_nodes, v->earlier_pairs);
    CT_TRY(status);
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
            v->setbacks[target][each] = setback_of(v, target, each);
    const verification *done = v;
    CT_TRY(ct_conclude(site, table->assumptions, table->max_nodes,
                       (ct_summary){.setbacks = done->setbacks}, v->options->json, error));
    return judge(v, error);
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    ct_withhold_token();
    verification v = {.options = options, .site = site};
    colltune_status status = verify(&v, error);
    ct_source_close(v.source);
    ct_probe_close(&v.probe);
    ct_cluster_close(&v.cluster);
    colltune_table_free(v.table);
    return status;
}

const ct_command ct_verify_command = {
    .name = "verify",
    .synopsis = " [-- LAUNCHER...]",
    .purpose = "Try the tuning against the default in fresh runs",
    .details =
        "Rules that do not hold are withdrawn. Exits with 1 if the tuning made a call clearly\n"
        "slower or its result wrong. After an upgrade of the MPI or the machine it is a health\n"
        "check, which changes no file. After a patch release, calibrate proves the rules again.\n",
    .examples = "  colltune verify --budget 2m -- mpirun -np 64\n",
    .groups = CT_TAKES_JSON | CT_TAKES_BUDGET | CT_TAKES_WORKLOAD | CT_TAKES_LAUNCHER,
    .run = run,
};
