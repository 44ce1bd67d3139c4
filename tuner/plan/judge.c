/* What the races mean for the rules. */
#include "tuner/plan/verify.h"

#include "src/table/ruleset.h"

#include <math.h>

typedef struct {
    ct_ruleset *ruleset;
    bool one_rule;
    ct_race_set races;
    CT_LIST(ct_region) withdrawals; /* carried out once all rules have been read */
    ct_verdict verdict;
} judgement;

static ct_race_set races_in(const judgement *c, const ct_region *region)
{
    ct_race_set set = {0};
    for (size_t i = 0; i < c->races.count; i++) {
        const colltune_call *call = &c->races.items[i]->call;
        uint64_t key = ct_ruleset_key(c->ruleset, call);
        int ranks = ct_layout_ranks(call->layout);
        if (ranks >= region->from_ranks && ranks <= region->to_ranks && key >= region->from_key &&
            key <= region->to_key &&
            ct_ruleset_block(c->ruleset, call->layout)->from_ppn == region->from_ppn)
            CT_APPEND(set, c->races.items[i]);
    }
    return set;
}

/* The part of a rule around a slow call, out to the nearest races that went well. */
static ct_region around(const judgement *c, ct_region region, const ct_race *slow,
                        const ct_race_set *good)
{
    int ranks = ct_layout_ranks(slow->call.layout);
    uint64_t key = ct_ruleset_key(c->ruleset, &slow->call);
    for (size_t i = 0; i < good->count; i++) {
        int other_ranks = ct_layout_ranks(good->items[i]->call.layout);
        uint64_t other_key = ct_ruleset_key(c->ruleset, &good->items[i]->call);
        if (other_ranks < ranks && other_ranks >= region.from_ranks)
            region.from_ranks = other_ranks + 1;
        if (other_ranks > ranks && other_ranks <= region.to_ranks)
            region.to_ranks = other_ranks - 1;
        if (other_ranks != ranks || c->one_rule)
            continue;
        if (other_key < key && other_key >= region.from_key)
            region.from_key = other_key + 1;
        if (other_key > key && other_key <= region.to_key)
            region.to_key = other_key - 1;
    }
    return region;
}

static void withdraw(judgement *c, ct_region region)
{
    CT_APPEND(c->withdrawals, region);
}

/* Whether a call may keep a rule that holds. */
static bool is_tolerable(const ct_race *race, bool proved_before)
{
    ct_gain gain = ct_gain_of_one(race);
    return (proved_before ? gain.high : gain.mean) >= CT_TOLERABLE_GAIN;
}

/* A new rule must show its gain. One that has been proved before must only not contradict it.
 * Every call that would keep the rule counts. Of those that lose it, only the surely slower are
 * left out: dropping the unlucky ones would let noise pass for a gain. */
static bool holds(const ct_race_set *races, bool proved_before)
{
    ct_race_set counted = {0};
    for (size_t i = 0; i < races->count; i++)
        if (is_tolerable(races->items[i], proved_before) ||
            ct_gain_of_one(races->items[i]).high >= 1)
            CT_APPEND(counted, races->items[i]);
    ct_gain gain = counted.count ? ct_gain_of(&counted) : (ct_gain){0};
    free(counted.items);
    return (proved_before ? gain.mean : gain.low) > 1;
}

/* A narrow gain drowns among the calls that a rule covers only to save a threshold. The calls that
 * it was made for are picked by what was expected before the races, and so not by their luck. */
static double least_promise_of_core(const ct_race_set *races)
{
    double most = 0;
    for (size_t i = 0; i < races->count; i++)
        most = fmax(most, ct_race_promise(races->items[i]));
    return most / 2;
}

static void judge_rule(judgement *c, const ct_region *region, colltune_decision *decision,
                       const ct_race_set *races)
{
    double core_promise = least_promise_of_core(races);
    ct_race_set core = {0};
    for (size_t i = 0; i < races->count; i++)
        if (ct_race_promise(races->items[i]) >= core_promise)
            CT_APPEND(core, races->items[i]);
    bool whole_holds = holds(races, decision->verified);
    bool core_holds = holds(&core, decision->verified);
    ct_race_set good = {0};
    ct_race_set failed = {0};
    for (size_t i = 0; i < races->count; i++) {
        const ct_race *race = races->items[i];
        c->verdict.harmed += ct_gain_of_one(race).high < CT_TOLERABLE_GAIN;
        if (is_tolerable(race, decision->verified) &&
            (whole_holds || (core_holds && ct_race_promise(race) >= core_promise)))
            CT_APPEND(good, race);
        else
            CT_APPEND(failed, race);
    }
    decision->verified = good.count > 0;
    if (!decision->verified)
        withdraw(c, *region);
    for (size_t i = 0; decision->verified && i < failed.count; i++)
        withdraw(c, around(c, *region, failed.items[i], &good));
    c->verdict.withdrawn += failed.count > 0;
    free(core.items);
    free(good.items);
    free(failed.items);
}

/* The calls left to the MPI are raced only where another radix changes them. */
static bool radix_does_harm(const judgement *c)
{
    for (size_t i = 0; i < c->races.count; i++)
        if (ct_choice_is_default(&c->races.items[i]->choice) &&
            ct_gain_of_one(c->races.items[i]).high < CT_TOLERABLE_GAIN)
            return true;
    return false;
}

static void judge_rules(judgement *c, int unprovable_ranks)
{
    bool radix_barred = !c->verdict.wrong && radix_does_harm(c);
    for (size_t b = 0; b < c->ruleset->block_count; b++) {
        for (size_t r = 0; r < c->ruleset->blocks[b].rule_count; r++) {
            colltune_decision *decision = &c->ruleset->blocks[b].rules[r].decision;
            if (ct_choice_is_default(&decision->choice))
                continue;
            ct_region region = ct_rule_region(c->ruleset, b, r);
            ct_race_set races = races_in(c, &region);
            if (c->verdict.wrong || (radix_barred && decision->choice.radix)) {
                withdraw(c, region);
                c->verdict.withdrawn++;
            } else if (races.count > 0) {
                judge_rule(c, &region, decision, &races);
            } else if (!decision->verified) {
                c->verdict.unraced++;
                if (region.from_ranks < unprovable_ranks)
                    withdraw(c, region);
            }
            free(races.items);
        }
    }
}

ct_verdict ct_judge(ct_ruleset *ruleset, colltune_target target, colltune_collective collective,
                    bool one_rule, const ct_races *races, int unprovable_ranks)
{
    judgement c = {.ruleset = ruleset, .one_rule = one_rule};
    for (size_t i = 0; i < races->count; i++) {
        if (races->items[i].call.collective == collective && races->items[i].target == target) {
            CT_APPEND(c.races, &races->items[i]);
            c.verdict.wrong |= races->items[i].wrong;
        }
    }
    judge_rules(&c, unprovable_ranks);
    for (size_t i = 0; i < c.withdrawals.count; i++)
        ct_ruleset_paint(ruleset, &c.withdrawals.items[i], &ct_default_decision);
    ct_ruleset_tidy(ruleset);

    size_t kept = 0;
    for (size_t i = 0; i < c.races.count; i++)
        if (!ct_choice_is_default(&ct_ruleset_lookup(ruleset, &c.races.items[i]->call)->choice))
            c.races.items[kept++] = c.races.items[i];
    c.races.count = c.verdict.calls = kept;
    if (kept > 0)
        c.verdict.gain = ct_gain_of(&c.races);
    free(c.races.items);
    free(c.withdrawals.items);
    return c.verdict;
}
