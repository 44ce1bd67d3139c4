#include "src/table/ruleset.h"
#include "tests/unit/suite.h"
#include "tuner/plan/rounds.h"
#include "tuner/plan/verify.h"

static ct_ruleset rules;
static ct_races races;

/* One rule for 4 to 8 ranks, at every size. */
static void start_with(colltune_choice choice, bool verified)
{
    ct_ruleset_clear(&rules);
    races.count = 0;
    ct_ruleset_add_block(&rules, 1, 1);
    ct_block_add_rule(ct_ruleset_add_block(&rules, 1, 4), 0,
                      &(colltune_decision){choice, COLLTUNE_MEASURED, verified});
    ct_ruleset_add_block(&rules, 1, 9);
}

static double normal(void)
{
    return sqrt(-2 * log(1 - ct_random_share())) * cos(2 * M_PI * ct_random_share());
}

static const colltune_decision *at(int ranks, uint64_t bytes)
{
    return ct_ruleset_lookup(&rules, &(colltune_call){COLLTUNE_BCAST, {ranks, 1}, bytes});
}

static void race(int ranks, uint64_t bytes, double gain, double noise)
{
    ct_race added = {{COLLTUNE_BCAST, {ranks, 1}, bytes},
                     at(ranks, bytes)->choice,
                     .expected_s = {bytes == 64 ? 2 : 1, 1},
                     .rounds = {3, 3}};
    for (int round = 0; round < 3; round++) {
        added.samples[CT_DEFAULT_SIDE][round].time_s = gain * exp(noise * normal());
        added.samples[CT_TUNED_SIDE][round].time_s = exp(noise * normal());
    }
    CT_APPEND(races, added);
}

static ct_verdict judge(bool one_rule)
{
    return ct_judge(&rules, COLLTUNE_TARGET_LIBRARY, COLLTUNE_BCAST, one_rule, &races, INT32_MAX);
}

START_TEST(a_rule_that_holds_is_verified_with_its_gain)
{
    start_with(ct_choice_named("chain"), false);
    race(8, 64, 2, 0.01);
    race(8, 4096, 8, 0.01);
    ct_verdict verdict = judge(false);
    ck_assert(at(5, 100)->verified);
    ck_assert_uint_eq(verdict.calls, 2);
    ck_assert_double_eq_tol(verdict.gain.mean, 4, 0.1);
}

START_TEST(a_slow_call_loses_its_part_of_the_rule)
{
    bool one_rule = _i;
    start_with(ct_choice_named("chain"), false);
    race(8, 64, 2, 0.01);
    race(8, 1024, 0.5, 0.01);
    race(8, 4096, 2, 0.01);
    race(4, 1024, 2, 0.01);
    ct_verdict verdict = judge(one_rule);
    ck_assert_uint_eq(verdict.harmed, 1);
    ck_assert_str_eq(at(8, 65)->choice.algorithm, CT_DEFAULT);
    ck_assert_str_eq(at(5, 4095)->choice.algorithm, CT_DEFAULT);
    ck_assert_str_eq(at(4, 1024)->choice.algorithm, "chain");
    /* Where thresholds are unsafe, a withdrawal must not make one. */
    ck_assert_str_eq(at(8, 4096)->choice.algorithm, one_rule ? CT_DEFAULT : "chain");
}

START_TEST(a_narrow_gain_that_was_expected_outlives_the_rest_of_its_rule)
{
    uint64_t lucky_bytes = _i ? 64 : 1024;
    ct_seed(1);
    start_with(ct_choice_named("chain"), false);
    for (uint64_t bytes = 64; bytes <= 1 << 20; bytes *= 4)
        race(8, bytes, bytes == lucky_bytes ? 1.5 : 0.96, 0.08);
    ck_assert_uint_eq(judge(false).calls, _i);
    ck_assert_int_eq(at(8, 64)->verified, _i);
    ck_assert_str_eq(at(8, 1024)->choice.algorithm, CT_DEFAULT);
}

START_TEST(calls_that_keep_a_rule_all_count_against_it)
{
    start_with(ct_choice_named("chain"), _i);
    race(8, 256, 1.03, 0);
    for (uint64_t bytes = 1024; bytes <= 16384; bytes *= 4)
        race(8, bytes, 0.96, 0);
    ck_assert_uint_eq(judge(false).calls, 0);
    ck_assert_uint_eq(rules.block_count, 0);
}

START_TEST(wrong_data_or_no_race_withdraws_a_rule)
{
    start_with(ct_choice_named("chain"), true);
    race(8, 64, 2, 0.01);
    races.items[0].wrong = true;
    ck_assert(judge(false).wrong);
    ck_assert_uint_eq(rules.block_count, 0);

    start_with(ct_choice_named("chain"), false);
    ck_assert_uint_eq(judge(false).unraced, 1);
    ck_assert_uint_eq(rules.block_count, 0);

    start_with(ct_choice_named("chain"), true);
    judge(false);
    ck_assert(at(8, 64)->verified);
}

START_TEST(a_radix_that_slows_the_default_is_withdrawn)
{
    start_with((colltune_choice){"knomial", .radix = 8}, false);
    race(8, 64, 2, 0.01);
    race(3, 64, _i ? 0.7 : 1, 0.01);
    judge(false);
    ck_assert_int_eq(at(8, 64)->choice.radix, _i ? 0 : 8);
}

START_TEST(intervals_cover_the_truth_and_noise_rarely_passes_for_a_gain)
{
    enum { TRIALS = 2000 };
    ct_seed(1);
    int covered = 0;
    int passed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        start_with(ct_choice_named("chain"), false);
        for (uint64_t bytes = 64; bytes <= 4096; bytes *= 4)
            race(8, bytes, 1, 0.1);
        if (_i)
            races.items[0].rounds[CT_TUNED_SIDE] = 2;
        ct_gain gain =
            ct_gain_of(&(ct_race_set){(const ct_race *[]){races.items, races.items + 1}, 2});
        covered += gain.low <= 1 && gain.high >= 1;
        passed += judge(false).calls > 0;
    }
    ck_assert_double_gt((double)covered / TRIALS, 0.93);
    ck_assert_double_lt((double)covered / TRIALS, _i ? 0.99 : 0.97);
    ck_assert_double_lt((double)passed / TRIALS, 0.05);
}

START_TEST(spare_time_goes_to_the_undecided_races)
{
    start_with(ct_choice_named("chain"), false);
    race(8, 64, 2, 0);
    race(8, 256, 1, 0);
    race(8, 1024, 1.6, 0);
    races.items[2].samples[CT_TUNED_SIDE][1].time_s *= 2;
    for (size_t i = 0; i < races.count; i++)
        races.items[i].price_s = 1 + (double)i;
    ck_assert_uint_eq(ct_pick_for_round(&races, 3, 3, (ct_race_budget){9, 1}), 1);
    ck_assert_uint_eq(races.items[0].call.bytes, 1024);
    ck_assert_uint_eq(ct_pick_for_round(&races, 3, 3, (ct_race_budget){20, 1}), 3);
    ck_assert_uint_eq(ct_pick_for_round(&races, 3, 3, (ct_race_budget){1, 1}), 0);
}

START_TEST(proof_passes_only_to_a_rule_that_lies_within_a_proved_one)
{
    static const struct {
        const char *algorithm;
        int from_ranks, end_ranks;
        bool proved;
    } cases[] = {{"chain", 4, 9, true},
                 {"chain", 5, 7, true},
                 {"chain", 3, 9, false},
                 {"chain", 4, 10, false},
                 {"pipeline", 4, 9, false}};
    start_with(ct_choice_named("chain"), true);
    ct_ruleset fresh = {0};
    ct_ruleset_add_block(&fresh, 1, 1);
    ct_block_add_rule(ct_ruleset_add_block(&fresh, 1, cases[_i].from_ranks), 64,
                      &(colltune_decision){.choice = ct_choice_named(cases[_i].algorithm)});
    ct_ruleset_add_block(&fresh, 1, cases[_i].end_ranks);
    ct_ruleset_inherit_proof(&fresh, &rules);
    ck_assert_int_eq(ct_ruleset_count_rules(&fresh, true), !cases[_i].proved);
    ct_ruleset_clear(&fresh);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_rule_that_holds_is_verified_with_its_gain);
    tcase_add_loop_test(tests, a_slow_call_loses_its_part_of_the_rule, 0, 2);
    tcase_add_loop_test(tests, proof_passes_only_to_a_rule_that_lies_within_a_proved_one, 0, 5);
    tcase_add_loop_test(tests, a_narrow_gain_that_was_expected_outlives_the_rest_of_its_rule, 0, 2);
    tcase_add_loop_test(tests, calls_that_keep_a_rule_all_count_against_it, 0, 2);
    tcase_add_test(tests, wrong_data_or_no_race_withdraws_a_rule);
    tcase_add_loop_test(tests, a_radix_that_slows_the_default_is_withdrawn, 0, 2);
    tcase_add_loop_test(tests, intervals_cover_the_truth_and_noise_rarely_passes_for_a_gain, 0, 2);
    tcase_add_test(tests, spare_time_goes_to_the_undecided_races);
}
