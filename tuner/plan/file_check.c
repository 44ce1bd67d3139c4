/* Under the files, a call takes turns with the same call forced to the table's choice. If the MPI
 * has dropped the files or reads them otherwise, the first lacks the gain that was proved. */
#include "tuner/plan/file_check.h"

#include "src/core/units.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/curves.h"
#include "tuner/decide/shipping.h"
#include "tuner/measure/blame.h"
#include "tuner/plan/controls.h"
#include "tuner/plan/stakes.h"
#include "tuner/system/progress.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Beside the outputs, where every node can read it, and out of the way of running jobs. */
#define TRIAL_DIRECTORY ".trial"

/* Two runs of one algorithm differ by less than this, in log time. */
static const double SAME_SPEED = 0.1;

/* The e-value that fails a call, and the pairs after which one that has not failed passes. */
static const double FAILING = 100;
enum { MOST_PAIRS = 27 };

typedef struct {
    ct_comparison proof;
    bool is_first; /* of its choice */
    double price_s;
} witness;

typedef CT_LIST(witness) witnesses;

bool ct_file_check_is_due(const ct_tuning *tuning)
{
    bool due = false;
    for (colltune_collective each = 0; !due && each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_ruleset proved = ct_proved_rules(&tuning->candidates[each], COLLTUNE_TARGET_LIBRARY);
        ct_patches rules = ct_patches_of(&proved);
        for (size_t i = 0; i < rules.count; i++) {
            const ct_file_check *check =
                ct_file_check_of(&tuning->site->records, each, &rules.items[i].decision.choice);
            due |= !check || !check->passed;
        }
        for (int usual = 0; usual < 2; usual++) {
            const ct_file_check *check = ct_file_check_of(&tuning->site->records, each,
                                                          usual ? &ct_default_with_usual_radix
                                                                : &ct_default_decision.choice);
            due |= check && !check->passed;
        }
        free(rules.items);
        ct_ruleset_clear(&proved);
    }
    return due;
}

/* A larger gain shows its absence sooner. */
static double price_of(const ct_cluster *cluster, const ct_comparison *proof)
{
    return (proof->default_s + ct_cluster_overhead_s(cluster, proof->call.layout)) /
           pow(fmin(1, 2 * proof->gain), 2);
}

/* For each rule, the call that shows its gain most cheaply. */
static void add_witnesses(const ct_proofs *proofs, colltune_collective collective,
                          const ct_ruleset *ruleset, const ct_cluster *cluster, witnesses *all)
{
    ct_patches rules = ct_patches_of(ruleset);
    size_t first = all->count;
    for (const ct_patch *rule = rules.items; rule < rules.items + rules.count; rule++) {
        witness best = {.is_first = true, .price_s = INFINITY};
        for (size_t i = ct_proofs_from(proofs, &(colltune_call){.collective = collective});
             i < proofs->comparisons.count &&
             proofs->comparisons.items[i].call.collective == collective;
             i++) {
            const ct_comparison *c = &proofs->comparisons.items[i];
            if (c->faster && ct_region_has_call(&rule->region, ruleset->times_ranks, &c->call) &&
                !ct_choice_compare(&c->choice, &rule->decision.choice) &&
                ct_cluster_can_run(cluster, &c->call) && price_of(cluster, c) < best.price_s)
                best = (witness){*c, true, price_of(cluster, c)};
        }
        for (witness *other = all->items + first;
             best.proof.pairs > 0 && other < all->items + all->count; other++)
            if (!ct_choice_compare(&other->proof.choice, &best.proof.choice))
                (other->price_s <= best.price_s ? &best : other)->is_first = false;
        if (best.proof.pairs > 0)
            CT_APPEND(*all, best);
    }
    free(rules.items);
}

/* Another radix also changes the calls that are left to the MPI. */
static void add_untuned_calls(const ct_candidates *candidates, const ct_ruleset *rules,
                              const ct_cluster *cluster, witnesses *all)
{
    if (!candidates->sizings[COLLTUNE_TARGET_LIBRARY].one_radix ||
        !ct_ruleset_sets_radix(rules, CT_USUAL_RADIX))
        return;
    ct_calls calls = ct_headline_calls(candidates);
    for (const colltune_call *call = calls.items; call < calls.items + calls.count; call++) {
        double time_s = exp(ct_candidates_predict(candidates, candidates->list.items, call).mean);
        if (ct_choice_is_default(&ct_ruleset_lookup(rules, call)->choice) &&
            ct_cluster_can_run(cluster, call))
            CT_APPEND(
                *all,
                (witness){{*call, ct_default_with_usual_radix, .default_s = time_s}, true, time_s});
    }
    free(calls.items);
}

static int by_need(const void *a, const void *b)
{
    const witness *left = a;
    const witness *right = b;
    int order = CT_COMPARE(right->is_first, left->is_first);
    order = order ? order : ct_layout_compare(right->proof.call.layout, left->proof.call.layout);
    return order ? order : CT_COMPARE(left->price_s, right->price_s);
}

/* A probe that stops once may have lost a node. */
static colltune_status examine(const ct_site *site, ct_cluster *cluster, ct_probe *probe,
                               const ct_comparison *proof, ct_run_outcome *outcome,
                               colltune_error *error)
{
    double tuned_s = proof->default_s * exp(-proof->gain);
    ct_step step = ct_paired_step(
        site, cluster, &(ct_sampling){proof->call, proof->choice, proof->default_s, tuned_s});
    ct_signs lags = {0};
    for (int stops = 0;
         ct_evidence_below(lags) < CT_DECISIVE && lags.above + lags.below < MOST_PAIRS;) {
        *outcome = CT_RUN_OUT_OF_TIME;
        CT_TRY(ct_cluster_relaunch(cluster, probe, cluster->end_s, error));
        if (!probe->process ||
            ct_clock_s() + ct_cluster_paired_price_s(cluster, &step) > cluster->end_s)
            return COLLTUNE_OK;
        ct_sample samples[2] = {0};
        ct_response response =
            ct_cluster_time(cluster, probe, &step, cluster->end_s, cluster->end_s, samples);
        CT_TRY(ct_check_interrupt(error));
        *outcome = ct_outcome_of(response, samples, cluster->end_s);
        if (*outcome == CT_RUN_WRONG || (*outcome != CT_RUN_PASSED && ++stops == 2))
            return COLLTUNE_OK;
        for (int k = 0; response == CT_ANSWERED && k < samples[0].repeats; k++)
            ct_signs_add(&lags, log(samples[0].rounds_s[k] / samples[1].rounds_s[k]),
                         fmax(SAME_SPEED, proof->gain / 2));
        step.first_round += step.rounds;
        if (ct_evidence_above(lags) >= FAILING) {
            *outcome = CT_RUN_WRONG;
            return COLLTUNE_OK;
        }
    }
    return COLLTUNE_OK;
}

/* A choice passes only if none of its calls fails. */
static colltune_status examine_all(const ct_tuning *trial, ct_cluster *cluster, ct_probe *probe,
                                   ct_records *outcomes, colltune_error *error)
{
    const ct_site *site = trial->site;
    witnesses all = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_ruleset *rules = ct_tuning_rules(trial, COLLTUNE_TARGET_LIBRARY, each);
        add_witnesses(&site->proofs, each, rules, cluster, &all);
        add_untuned_calls(&trial->candidates[each], rules, cluster, &all);
    }
    CT_SORT(all, by_need);
    colltune_status status = COLLTUNE_OK;
    for (size_t i = 0; i < all.count && status == COLLTUNE_OK; i++) {
        const ct_comparison *proof = &all.items[i].proof;
        const ct_file_check *earlier =
            ct_file_check_of(outcomes, proof->call.collective, &proof->choice);
        ct_run_outcome outcome = CT_RUN_OUT_OF_TIME;
        if (!earlier || earlier->passed)
            status = examine(site, cluster, probe, proof, &outcome, error);
        if (status != COLLTUNE_OK || outcome == CT_RUN_OUT_OF_TIME ||
            (earlier && outcome == CT_RUN_PASSED))
            continue;
        CT_APPEND(outcomes->file_checks,
                  (ct_file_check){proof->call, proof->choice, outcome == CT_RUN_PASSED});
        if (outcome != CT_RUN_PASSED)
            ct_note(
                "under the tuning files, %s does not run as it does with %s, so the rules at fault are withdrawn",
                ct_say_call(&proof->call).text, ct_say_choice(&proof->choice).text);
    }
    free(all.items);
    return status;
}

static void remove_trial(const char *directory)
{
    DIR *entries = opendir(directory);
    if (!entries)
        return;
    for (struct dirent *entry; (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
    rmdir(directory);
}

static colltune_status launch_and_check(ct_site *site, const ct_tuning *trial,
                                        const char *directory, ct_cluster *cluster, ct_probe *probe,
                                        colltune_error *error)
{
    if (mkdir(directory, 0777) != 0 && errno != EEXIST)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot create %s: %s", directory, strerror(errno));
    CT_TRY(ct_tuning_write(trial, directory, error));
    ct_progress("checking the tuning files");
    ct_controls controls = ct_controls_of(trial, cluster);
    ct_records outcomes = {0};
    colltune_status status = ct_time_controls(&controls, cluster, probe, error);
    ct_cluster_switch(cluster, probe, directory);
    if (status == COLLTUNE_OK)
        status = ct_time_controls(&controls, cluster, probe, error);
    if (status == COLLTUNE_OK)
        status = examine_all(trial, cluster, probe, &outcomes, error);
    if (status == COLLTUNE_OK)
        status = ct_judge_controls(&controls, cluster, probe, &outcomes, error);
    ct_cluster_switch(cluster, probe, NULL);
    if (status == COLLTUNE_OK)
        status = ct_site_add(site, &outcomes, error);
    ct_records_free(&outcomes);
    free(controls.items);
    return status;
}

colltune_status ct_check_files(ct_site *site, const ct_tuning *tuning, ct_cluster *cluster,
                               ct_probe *probe, colltune_error *error)
{
    ct_tuning trial = *tuning;
    trial.table = ct_allocate(1, sizeof(colltune_table));
    *trial.table = (colltune_table){.assumptions = tuning->table->assumptions};
    memcpy(trial.table->mpi, tuning->table->mpi, sizeof trial.table->mpi);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_ruleset *rules = ct_tuning_rules(&trial, COLLTUNE_TARGET_LIBRARY, each);
        *rules = ct_proved_rules(&tuning->candidates[each], COLLTUNE_TARGET_LIBRARY);
        ct_lay_out_curves(&tuning->candidates[each], COLLTUNE_TARGET_LIBRARY, 0, rules);
    }
    char *directory = ct_format("%s/" TRIAL_DIRECTORY, site->directory);
    colltune_status status = COLLTUNE_OK;
    if (ct_tuning_count_rules(&trial, COLLTUNE_TARGET_LIBRARY, false) > 0)
        status = launch_and_check(site, &trial, directory, cluster, probe, error);
    remove_trial(directory);
    free(directory);
    colltune_table_free(trial.table);
    return status;
}
