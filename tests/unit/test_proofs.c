/* The sequential tests, and the rules that ship by them. */
#include "tests/unit/suite.h"
#include "tuner/decide/coverage.h"
#include "tuner/decide/shipping.h"
#include "tuner/decide/tuning.h"

#include <math.h>
#include <string.h>

static ct_site site;
static int launch = 1;

static colltune_call bcast(int nodes, uint64_t bytes)
{
    return (colltune_call){COLLTUNE_BCAST, {nodes, 1}, bytes};
}

static void add_pairs(ct_pairs *pairs, colltune_call call, colltune_choice choice, double gain,
                      int count)
{
    for (int i = 0; i < count; i++)
        CT_APPEND(*pairs, (ct_pair){call, choice, launch, 1e-4 * gain, 1e-4, .at_s = 0});
}

/* Heavy tails, with a median of 0. */
static double cauchy(double scale)
{
    return fmax(-5, fmin(5, scale * tan(M_PI * (ct_random_share() - 0.5))));
}

/* The tester looks after every batch, and goes on for as long as it might succeed. */
START_TEST(luck_passes_for_a_gain_in_at_most_one_run_of_twenty)
{
    enum { RUNS = 200, ALGORITHMS = 30, BATCHES = 5, BATCH = 9 };
    ct_seed(_i);
    int fooled = 0;
    for (int run = 0; run < RUNS; run++) {
        ct_pairs pairs = {0};
        for (int i = 0; i < ALGORITHMS * BATCHES * BATCH; i++) {
            colltune_choice choice = {0};
            snprintf(choice.algorithm, sizeof choice.algorithm, "a%d", i / BATCH % ALGORITHMS);
            add_pairs(&pairs, bcast(4, 64), choice, exp(CT_CLEAR_GAIN + cauchy(_i ? 0.5 : 0.01)),
                      1);
        }
        ct_proofs proofs = ct_proofs_of(&pairs);
        bool any = false;
        for (size_t i = 0; i < proofs.hypotheses.count; i++)
            any |= proofs.hypotheses.items[i].proved;
        fooled += any;
        ct_proofs_free(&proofs);
        free(pairs.items);
    }
    ck_assert_int_le(fooled, RUNS / 20);
}

START_TEST(outliers_neither_hide_a_gain_nor_make_one)
{
    colltune_choice choice = ct_choice_named("binomial");
    ct_pairs pairs = {0};
    add_pairs(&pairs, bcast(4, 64), choice, 1.5, 9);
    add_pairs(&pairs, bcast(4, 64), choice, 0.001, 1);
    add_pairs(&pairs, bcast(4, 64), choice, 1.5, 8);
    add_pairs(&pairs, bcast(4, 256), choice, 0.9, 8);
    add_pairs(&pairs, bcast(4, 256), choice, 1000, 1);
    ct_proofs proofs = ct_proofs_of(&pairs);
    ck_assert(proofs.comparisons.items[0].faster && proofs.comparisons.items[1].harmful);
    ck_assert_double_eq_tol(exp(proofs.comparisons.items[0].gain), 1.5, 1e-9);
    ck_assert(ct_proofs_have_algorithm(&proofs, COLLTUNE_BCAST, &choice));
    ct_proofs_free(&proofs);
    free(pairs.items);
}

/* The call alone is twice as fast in each case. With computation it gains, ties, and loses. */
START_TEST(a_choice_that_loses_overlap_is_harmful)
{
    const double overlapped_s[] = {3e-4, 4.1e-4, 4.4e-4};
    colltune_call call = {COLLTUNE_IBCAST, {4, 1}, 64};
    colltune_choice choice = ct_choice_named("chain");
    ct_pairs pairs = {0};
    for (int i = 0; i < 12; i++)
        CT_APPEND(pairs, (ct_pair){call, choice, launch, 2e-4, 1e-4, 0, 4e-4, overlapped_s[_i]});
    ct_proofs proofs = ct_proofs_of(&pairs);
    const ct_comparison *c = ct_proofs_find(&proofs, &call, &choice);
    bool loses = _i == 2;
    ck_assert(c->harmful == loses && c->faster == !loses);
    ck_assert_int_eq(c->pairs_losing_overlap, loses ? 12 : 0);
    ck_assert(ct_proofs_have_algorithm(&proofs, COLLTUNE_IBCAST, &choice) == !loses);
    ck_assert(loses || fabs(exp(c->gain) - 2) < 1e-9);
    ct_proofs_free(&proofs);
    free(pairs.items);
}

/* Timings in which the default and three algorithms tie, so that the models propose nothing. */
static void open_site(void)
{
    colltune_error error;
    ASSERT_OK(ct_site_open(NULL, CT_SCRATCH, &site, &error), error);
    ASSERT_OK(ct_site_begin_run(&site, &(ct_provenance){.source = "probe", .mpi = "openmpi-4.1.4"},
                                &error),
              error);
    const colltune_choice choices[] = {{CT_DEFAULT, .radix = 0},
                                       {"colltune.binomial", .radix = 0},
                                       {"colltune.pipeline", .radix = 0},
                                       {"binomial", .radix = 0},
                                       {"knomial", .radix = 8}};
    for (size_t i = 0; i < CT_LENGTH(choices); i++)
        CT_APPEND(site.records.measurements,
                  (ct_measurement){bcast(8, 1024), choices[i], 1e-4, 0.01});
}

static void claim(colltune_choice choice, uint64_t from_bytes, uint64_t to_bytes, uint64_t at_bytes,
                  double gain, int pairs)
{
    ct_region region = {1, CT_MAX_RANKS, 4, 8, from_bytes, to_bytes};
    int number = (int)site.records.checkpoints.count + 1;
    CT_APPEND(site.records.checkpoints,
              (ct_checkpoint){bcast(8, at_bytes), choice, region, number});
    add_pairs(&site.records.pairs, bcast(8, at_bytes), choice, gain, pairs);
}

static colltune_decision shipped(colltune_target target, uint64_t bytes)
{
    ct_site_refresh(&site);
    ct_tuning tuning = ct_tuning_decide(&site, 0, 0);
    colltune_call call = bcast(6, bytes);
    colltune_decision decision =
        *ct_ruleset_lookup(ct_tuning_rules(&tuning, target, COLLTUNE_BCAST), &call);
    ct_tuning_free(&tuning);
    return decision;
}

#define BINOMIAL ct_choice_named("colltune.binomial")
#define PIPELINE ct_choice_named("colltune.pipeline")
#define ASSERT_SHIPS(bytes, name)                                              \
    do {                                                                       \
        colltune_decision decision = shipped(COLLTUNE_TARGET_SELECTOR, bytes); \
        ck_assert_str_eq(decision.choice.algorithm, name);                     \
    } while (0)

START_TEST(a_long_call_needs_two_pairs_once_its_algorithm_is_proved)
{
    open_site();
    claim(BINOMIAL, 4096, 16383, 8192, 3, 2);
    ASSERT_SHIPS(8192, CT_DEFAULT);
    claim(BINOMIAL, 0, 4095, 1024, 2, 12);
    ASSERT_SHIPS(8192, "colltune.binomial");
    ASSERT_SHIPS(16384, CT_DEFAULT);
    ck_assert(shipped(COLLTUNE_TARGET_SELECTOR, 8192).verified);
}

START_TEST(every_call_of_a_claim_counts_against_it)
{
    open_site();
    claim(BINOMIAL, 0, 4095, 1024, 2, 12);
    CT_APPEND(site.records.checkpoints, site.records.checkpoints.items[0]);
    site.records.checkpoints.items[1].call = bcast(4, 1024);
    ASSERT_SHIPS(1024, CT_DEFAULT);
    add_pairs(&site.records.pairs, bcast(4, 1024), BINOMIAL, _i ? 1 : 0.9, 5);
    ASSERT_SHIPS(1024, _i ? "colltune.binomial" : CT_DEFAULT);
}

START_TEST(noise_cannot_wear_a_proof_down_but_clear_harm_overturns_it)
{
    ct_seed(_i);
    open_site();
    claim(BINOMIAL, 0, 4095, 1024, 2, 12);
    for (launch = 2; launch < 6; launch++) {
        add_pairs(&site.records.pairs, bcast(8, 1024), BINOMIAL, 0.2, ct_random(0, 3));
        add_pairs(&site.records.pairs, bcast(8, 1024), BINOMIAL, 2, ct_random(2, 3));
        ASSERT_SHIPS(1024, "colltune.binomial");
    }
    add_pairs(&site.records.pairs, bcast(8, 1024), BINOMIAL, 0.8, 5);
    ASSERT_SHIPS(1024, CT_DEFAULT);
    launch++;
    add_pairs(&site.records.pairs, bcast(8, 1024), BINOMIAL, 2, 5);
    ASSERT_SHIPS(1024, "colltune.binomial");
}

START_TEST(a_rule_keeps_away_from_sizes_beside_it_that_its_choice_harms)
{
    open_site();
    claim(BINOMIAL, 512, 4095, 1024, 2, 12);
    ASSERT_SHIPS(512, "colltune.binomial");
    add_pairs(&site.records.pairs, bcast(8, 256), BINOMIAL, 0.7, 5);
    add_pairs(&site.records.pairs, bcast(8, 4096), BINOMIAL, 0.7, 5);
    ASSERT_SHIPS(512, CT_DEFAULT);
    ASSERT_SHIPS(768, "colltune.binomial");
    ASSERT_SHIPS(1536, "colltune.binomial");
    ASSERT_SHIPS(2048, CT_DEFAULT);
}

START_TEST(a_later_claim_replaces_an_earlier_one_only_if_it_is_faster)
{
    open_site();
    claim(BINOMIAL, 0, 4095, 1024, 2, 12);
    claim(PIPELINE, 512, 2047, 1024, _i ? 3 : 1.5, 12);
    ASSERT_SHIPS(1024, _i ? "colltune.pipeline" : "colltune.binomial");
    ASSERT_SHIPS(256, "colltune.binomial");
}

START_TEST(a_rule_of_the_mpi_is_verified_by_the_check_of_its_files)
{
    colltune_choice knomial = {"knomial", .radix = 8};
    open_site();
    claim(knomial, 0, 4095, 1024, 2, 12);
    colltune_decision decision = shipped(COLLTUNE_TARGET_LIBRARY, 1024);
    ck_assert(decision.choice.radix == 8 && !decision.verified);
    CT_APPEND(site.records.file_checks, (ct_file_check){bcast(8, 1024), knomial, true});
    ck_assert(shipped(COLLTUNE_TARGET_LIBRARY, 1024).verified);
    CT_APPEND(site.records.file_checks,
              (ct_file_check){bcast(8, 1024), _i ? knomial : ct_default_with_usual_radix, false});
    ck_assert_int_eq(shipped(COLLTUNE_TARGET_LIBRARY, 1024).choice.radix, 0);
}

START_TEST(a_rule_that_no_check_of_the_files_could_reach_does_not_ship)
{
    open_site();
    claim((colltune_choice){"knomial", .radix = 8}, 0, 4095, 1024, 2, 12);
    ck_assert_int_eq(shipped(COLLTUNE_TARGET_LIBRARY, 256).choice.radix, 8);
    claim(ct_choice_named("binomial"), 512, 2047, 1024, 3, 12);
    colltune_decision later = shipped(COLLTUNE_TARGET_LIBRARY, 1024);
    colltune_decision rest = shipped(COLLTUNE_TARGET_LIBRARY, 256);
    ck_assert_str_eq(later.choice.algorithm, "binomial");
    ck_assert_str_eq(rest.choice.algorithm, CT_DEFAULT);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, luck_passes_for_a_gain_in_at_most_one_run_of_twenty, 0, 2);
    tcase_add_test(tests, outliers_neither_hide_a_gain_nor_make_one);
    tcase_add_loop_test(tests, a_choice_that_loses_overlap_is_harmful, 0, 3);
    tcase_add_test(tests, a_long_call_needs_two_pairs_once_its_algorithm_is_proved);
    tcase_add_loop_test(tests, every_call_of_a_claim_counts_against_it, 0, 2);
    tcase_add_loop_test(tests, noise_cannot_wear_a_proof_down_but_clear_harm_overturns_it, 0, 5);
    tcase_add_test(tests, a_rule_keeps_away_from_sizes_beside_it_that_its_choice_harms);
    tcase_add_loop_test(tests, a_later_claim_replaces_an_earlier_one_only_if_it_is_faster, 0, 2);
    tcase_add_loop_test(tests, a_rule_of_the_mpi_is_verified_by_the_check_of_its_files, 0, 2);
    tcase_add_test(tests, a_rule_that_no_check_of_the_files_could_reach_does_not_ship);
}
