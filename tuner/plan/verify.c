#include "tuner/plan/verify.h"

#include "src/table/ruleset.h"
#include "tuner/decide/curves.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Beside the outputs, where every node can read it, and out of the way of running jobs. */
#define TRIAL_DIRECTORY ".trial"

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

static colltune_status race_files(const ct_tuning *tuning, ct_cluster *cluster, ct_races *races,
                                  colltune_error *error)
{
    char *trial = ct_format("%s/" TRIAL_DIRECTORY, tuning->site->directory);
    colltune_status status = COLLTUNE_OK;
    if (mkdir(trial, 0777) != 0 && errno != EEXIST)
        status = CT_FAIL(error, COLLTUNE_ERR_IO, "cannot create %s: %s", trial, strerror(errno));
    if (status == COLLTUNE_OK)
        status = ct_tuning_write(tuning, trial, error);
    if (status == COLLTUNE_OK)
        status = ct_run_races(cluster, trial, races, error);
    remove_trial(trial);
    free(trial);
    return status;
}

static ct_measurement pooled(const ct_race *race, ct_side side)
{
    ct_measurement m = {race->call,
                        side == CT_TUNED_SIDE ? race->choice : ct_choice_named(CT_DEFAULT), 0, 0};
    double rounds = race->rounds[side];
    double mean = 0;
    double squares = 0;
    for (int round = 0; round < race->rounds[side]; round++) {
        const ct_sample *sample = &race->samples[side][round];
        mean += log(sample->time_s) / rounds;
        squares += (pow(log(sample->time_s), 2) + pow(sample->spread, 2) / rounds) / rounds;
    }
    m.time_s = exp(mean);
    m.spread = sqrt(fmax(1e-6, squares - mean * mean) / (rounds - 1));
    return m;
}

/* The next calibration learns from the races, and so does not propose what failed here. */
static colltune_status remember(ct_site *site, const ct_races *races, colltune_error *error)
{
    ct_records batch = {0};
    for (size_t i = 0; i < races->count; i++) {
        const ct_race *race = &races->items[i];
        if (race->wrong && race->fault != CT_ABSENT && !ct_choice_is_default(&race->choice))
            CT_APPEND(batch.faults, (ct_fault){race->call, race->choice, race->fault});
        for (ct_side side = 0; !race->wrong && side < CT_SIDE_COUNT; side++)
            if (side == CT_DEFAULT_SIDE || !ct_choice_is_default(&race->choice))
                CT_APPEND(batch.measurements, pooled(race, side));
    }
    /* Two targets' races of one call share their default. */
    CT_SORT_UNIQUE(batch.measurements, ct_order_measurements);
    colltune_status status = ct_site_add(site, &batch, error);
    ct_records_free(&batch);
    return status;
}

static void withdraw_rank_count(ct_ruleset *ruleset, int ranks)
{
    for (size_t b = 0; b < ruleset->block_count; b++)
        if (ruleset->blocks[b].from_ranks == 1)
            ct_ruleset_paint(ruleset,
                             &(ct_region){ruleset->blocks[b].from_ppn, ranks, ranks, 0, UINT64_MAX},
                             &ct_default_decision);
    ct_ruleset_tidy(ruleset);
}

/* If a default that is made of smaller collectives got slower, the rules for those go. */
static void protect_nested_defaults(ct_tuning *tuning, const ct_races *races, ct_verdicts *verdicts)
{
    for (const ct_race *race = races->items; race < races->items + races->count; race++) {
        colltune_layout layout = race->call.layout;
        if (race->target != COLLTUNE_TARGET_LIBRARY || !ct_choice_is_default(&race->choice) ||
            !ct_tuning_nests(tuning, race->call.collective) || layout.nodes == 1 ||
            layout.ppn == 1 || (!race->wrong && ct_gain_of_one(race).high >= CT_TOLERABLE_GAIN))
            continue;
        verdicts->of[race->target][race->call.collective].harmed++;
        for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
            ct_ruleset *ruleset = ct_tuning_rules(tuning, race->target, each);
            if (ct_tuning_nests(tuning, each)) {
                withdraw_rank_count(ruleset, layout.nodes);
                withdraw_rank_count(ruleset, layout.ppn);
            }
        }
    }
}

/* Races prove nothing about more ranks than they can have, so rules are cut there. */
static void split_at_reach(ct_ruleset *ruleset, colltune_layout allocation)
{
    for (size_t b = 0; b < ruleset->block_count; b++) {
        size_t next = b;
        while (next < ruleset->block_count &&
               ruleset->blocks[next].from_ppn == ruleset->blocks[b].from_ppn)
            next++;
        int ppn = next < ruleset->block_count && ruleset->blocks[next].from_ppn <= allocation.ppn
                      ? ruleset->blocks[next].from_ppn - 1
                      : allocation.ppn;
        ct_ruleset_split(ruleset, b, allocation.nodes * ppn + 1);
    }
}

colltune_status ct_verify(ct_site *site, ct_tuning *tuning, unsigned collectives,
                          ct_cluster *cluster, bool needs_proof, ct_verdicts *verdicts,
                          colltune_error *error)
{
    ct_races races = ct_plan_races(tuning, collectives, cluster);
    colltune_status status = races.count ? race_files(tuning, cluster, &races, error) : COLLTUNE_OK;
    if (status == COLLTUNE_OK && cluster->enrolled)
        status = remember(site, &races, error);
    if (status == COLLTUNE_OK)
        protect_nested_defaults(tuning, &races, verdicts);
    int unprovable_ranks = !needs_proof                  ? 0
                           : cluster->options->max_nodes ? ct_layout_ranks(cluster->layout) + 1
                                                         : INT32_MAX;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT && !status; each++) {
        const ct_candidates *candidates = &tuning->candidates[each];
        for (colltune_target target = 0; collectives >> each & 1 && target < COLLTUNE_TARGET_COUNT;
             target++) {
            ct_ruleset *rules = ct_tuning_rules(tuning, target, each);
            size_t harmed_defaults = verdicts->of[target][each].harmed;
            split_at_reach(rules, cluster->layout);
            verdicts->of[target][each] =
                ct_judge(rules, target, each, candidates->sizings[target].one_rule, &races,
                         unprovable_ranks);
            verdicts->of[target][each].harmed += harmed_defaults;
            ct_predict_curves(candidates, rules);
        }
    }
    CT_SORT(races, ct_order_calls);
    verdicts->allocation = cluster->layout;
    verdicts->races = races;
    return status;
}

const ct_race *ct_find_race(const ct_verdicts *verdicts, const ct_tuning *tuning,
                            colltune_target target, const colltune_call *call)
{
    const ct_ruleset *ruleset = ct_tuning_rules(tuning, target, call->collective);
    if (!verdicts || ct_choice_is_default(&ct_ruleset_lookup(ruleset, call)->choice))
        return NULL;
    const ct_races *races = &verdicts->races;
    for (size_t i = CT_LOWER_BOUND(*races, call, ct_order_calls);
         i < races->count && ct_call_compare(&races->items[i].call, call) == 0; i++)
        if (races->items[i].target == target && !races->items[i].wrong)
            return &races->items[i];
    return NULL;
}
