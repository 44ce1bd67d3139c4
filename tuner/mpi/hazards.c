#include "tuner/mpi/hazards.h"

#include <string.h>

#define DESCRIPTION(constant, name, excuses, calls) {name, excuses, calls},
const ct_trial_description ct_trials[CT_TRIAL_COUNT] = {CT_TRIALS(DESCRIPTION)};

/* In a reduction, only a user-defined operation can have such datatypes. */
static unsigned excuses_for(colltune_collective collective, ct_trial trial)
{
    unsigned misplaced = CT_FAILS_NEGATIVE_STRIDE | CT_FAILS_NEGATIVE_EXTENT | CT_FAILS_OFFSET;
    bool needs_user_op = ct_collectives[collective].reduces && misplaced >> trial & 1;
    return needs_user_op ? CT_IF_COMMUTATIVE : ct_trials[trial].excuses;
}

unsigned ct_assumptions_lacking(colltune_collective collective, unsigned failed,
                                unsigned assumptions)
{
    unsigned lacking = 0;
    for (ct_trial trial = 0; trial < CT_TRIAL_HUGE; trial++) {
        unsigned excuses = excuses_for(collective, trial) | CT_NO_EXCUSE;
        if (failed >> trial & 1 && !(excuses & (assumptions | lacking)))
            lacking |= 1U << __builtin_ctz(excuses);
    }
    return lacking & CT_NO_EXCUSE ? CT_NO_EXCUSE : lacking;
}

static bool has_one_rule(const ct_adapter *adapter, colltune_collective collective,
                         unsigned assumptions)
{
    return ct_adapter_sizing(adapter, COLLTUNE_TARGET_LIBRARY, collective, assumptions).one_rule;
}

unsigned ct_threshold_needs(const ct_adapter *adapter, colltune_collective collective)
{
    if (has_one_rule(adapter, collective, CT_ALL_ASSUMPTIONS))
        return CT_NO_EXCUSE;
    unsigned needs = 0;
    for (int bit = 0; bit < CT_ASSUMPTION_COUNT; bit++)
        if (has_one_rule(adapter, collective, CT_ALL_ASSUMPTIONS & ~(1U << bit)))
            needs |= 1U << bit;
    return needs;
}

unsigned ct_choice_lacks(const ct_adapter *adapter, const ct_algorithm *algorithm,
                         const colltune_choice *choice, unsigned assumptions)
{
    unsigned failed = ct_algorithm_hazards(algorithm, choice);
    /* The selector serves programs of every kind, whatever was assumed for the files. */
    if (algorithm->target == COLLTUNE_TARGET_SELECTOR)
        return failed & CT_BATTERY ? CT_NO_EXCUSE : 0;
    unsigned lacking = ct_assumptions_lacking(algorithm->collective, failed, assumptions);
    if (failed & CT_FAILS_HUGE)
        lacking |= ct_threshold_needs(adapter, algorithm->collective) & ~assumptions;
    return lacking & CT_NO_EXCUSE ? CT_NO_EXCUSE : lacking;
}

colltune_status ct_check_file_choice(const ct_adapter *adapter, const ct_catalog *catalog,
                                     colltune_collective collective, const colltune_choice *choice,
                                     unsigned assumptions, colltune_error *error)
{
    const ct_algorithm *algorithm = ct_catalog_find(catalog, collective, choice->algorithm);
    if (!algorithm || algorithm->target != COLLTUNE_TARGET_LIBRARY ||
        (algorithm->id == 0 && !ct_choice_is_default(choice)) ||
        ct_choice_lacks(adapter, algorithm, choice, assumptions))
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "the table's %s algorithm %s is unknown or unsafe",
                       ct_collectives[collective].name, choice->algorithm);
    return COLLTUNE_OK;
}

uint64_t ct_least_huge_key(colltune_collective collective, bool times_ranks, int64_t ranks)
{
    bool is_one_block = ct_collectives[collective].sized_by_block && !times_ranks;
    return (UINT64_C(1) << 31) / (uint64_t)(is_one_block ? ranks : 1);
}

ct_trial ct_trial_named(const char *name)
{
    ct_trial trial = 0;
    while (trial < CT_TRIAL_COUNT && strcmp(ct_trials[trial].name, name) != 0)
        trial++;
    return trial;
}

void ct_add_site_hazards(ct_catalog *catalog, const ct_trial_outcomes *outcomes)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        const ct_trial_outcome *outcome = &outcomes->items[i];
        const ct_algorithm *found = outcome->passed ? NULL
                                                    : ct_catalog_find(catalog, outcome->collective,
                                                                      outcome->choice.algorithm);
        if (!found)
            continue;
        ct_algorithm *algorithm = &catalog->items[found - catalog->items];
        /* A trial that only a later release knows has no known excuse. */
        ct_trial trial = ct_trial_named(outcome->trial);
        *(outcome->choice.segment_bytes ? &algorithm->segment_hazards : &algorithm->hazards) |=
            trial < CT_TRIAL_COUNT ? 1U << trial : CT_FAILS_PLAIN;
    }
}
