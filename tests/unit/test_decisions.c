#include "src/table/ruleset.h"
#include "tests/unit/suite.h"
#include "tuner/decide/decide.h"
#include "tuner/decide/thresholds.h"

START_TEST(thresholds_match_an_exhaustive_search)
{
    enum { KEYS = 6, CANDIDATES = 3, ASSIGNMENTS = 729 };
    ct_seed(_i);
    uint64_t keys[KEYS] = {0, 8, 16, 32, 64, 128};
    double losses[KEYS * CANDIDATES] = {0};
    for (int i = 0; i < KEYS * CANDIDATES; i++)
        losses[i] = i % CANDIDATES == 0 ? 0 : ct_random(0, 5) ? ct_random_share() - 0.6 : INFINITY;
    double price = 0.3 * ct_random_share();
    double least = INFINITY;
    for (int assignment = 0; assignment < ASSIGNMENTS; assignment++) {
        double total = 0;
        for (int key = 0, rest = assignment, last = assignment % CANDIDATES; key < KEYS;
             key++, rest /= CANDIDATES) {
            total += losses[key * CANDIDATES + rest % CANDIDATES] +
                     (rest % CANDIDATES != last ? price : 0);
            last = rest % CANDIDATES;
        }
        least = fmin(least, total);
    }
    ct_loss_table table = {{keys, KEYS}, CANDIDATES, losses};
    ct_picks picks = ct_best_picks(&table, price);
    ck_assert_double_eq_tol(ct_picks_loss(&picks, &table) + price * (double)(picks.count - 1),
                            least, 1e-12);
    free(picks.items);
}

static ct_records timings;
static ct_ruleset decided;

static void time_all_sizes(colltune_layout layout, const char *algorithm, double factor,
                           double spread)
{
    for (uint64_t bytes = 64; bytes <= 65536; bytes *= 4) {
        double time_s = factor * (1e-5 + 1e-9 * (double)bytes) * log2(ct_layout_ranks(layout));
        CT_APPEND(timings.measurements,
                  (ct_measurement){{COLLTUNE_BCAST, layout, bytes},
                                   ct_choice_named(algorithm),
                                   time_s * exp(spread * (2 * ct_random_share() - 1)),
                                   spread});
    }
}

static void decide(const char *mpi, int max_nodes)
{
    ct_site site;
    colltune_error error;
    ASSERT_OK(ct_site_open(NULL, CT_SCRATCH, &site, &error), error);
    ASSERT_OK(ct_site_begin_run(&site, &(ct_provenance){.source = "import", .mpi = mpi}, &error),
              error);
    ASSERT_OK(ct_site_add(&site, &timings, &error), error);
    ct_site_refresh(&site);
    ct_candidates candidates = ct_candidates_make(&site, COLLTUNE_BCAST, 0, NULL);
    ct_ruleset_clear(&decided);
    decided = ct_decide(&candidates, COLLTUNE_TARGET_LIBRARY, max_nodes);
    ct_candidates_free(&candidates);
    ct_site_close(&site);
}

static const colltune_decision *at(int nodes, int ppn, uint64_t bytes)
{
    return ct_ruleset_lookup(&decided, &(colltune_call){COLLTUNE_BCAST, {nodes, ppn}, bytes});
}

START_TEST(a_gain_within_the_noise_keeps_the_default)
{
    ct_seed(_i);
    time_all_sizes((colltune_layout){8, 1}, CT_DEFAULT, 1, 0.08);
    time_all_sizes((colltune_layout){8, 1}, "binomial", 0.98, 0.08);
    decide("openmpi-4.1.4", 0);
    ck_assert_uint_eq(decided.block_count, 0);
}

START_TEST(a_steady_gain_needs_one_rule_and_says_what_it_rests_on)
{
    for (int nodes = 4; nodes <= 16; nodes *= 2) {
        time_all_sizes((colltune_layout){nodes, 1}, CT_DEFAULT, 1, 0.01);
        time_all_sizes((colltune_layout){nodes, 1}, "binomial", 0.5, 0.01);
    }
    decide("openmpi-4.1.4", 0);
    ck_assert_uint_eq(ct_ruleset_count_rules(&decided, false), 1);
    ck_assert_str_eq(at(11, 1, 3000)->choice.algorithm, "binomial");
    ck_assert_int_eq(at(8, 1, 1024)->basis, COLLTUNE_MEASURED);
    ck_assert_str_eq(at(17, 1, 1024)->choice.algorithm, CT_DEFAULT);
    ck_assert_str_eq(at(3, 1, 1024)->choice.algorithm, CT_DEFAULT);
    ck_assert_str_eq(at(8, 1, 1 << 20)->choice.algorithm, CT_DEFAULT);

    decide("openmpi-4.1.4", 32);
    ck_assert_str_eq(at(32, 1, 1024)->choice.algorithm, "binomial");
    ck_assert_int_eq(at(32, 1, 1024)->basis, COLLTUNE_EXTRAPOLATED);
    ck_assert_int_eq(at(16, 1, 1024)->basis, COLLTUNE_MEASURED);
    ck_assert_str_eq(at(33, 1, 1024)->choice.algorithm, CT_DEFAULT);
}

START_TEST(a_rule_for_a_rank_count_harms_none_of_its_layouts)
{
    time_all_sizes((colltune_layout){8, 1}, CT_DEFAULT, 1, 0);
    time_all_sizes((colltune_layout){8, 1}, "binomial", 0.1, 0);
    time_all_sizes((colltune_layout){2, 4}, CT_DEFAULT, 1, 0);
    time_all_sizes((colltune_layout){2, 4}, "binomial", 1.3, 0);
    decide("openmpi-4.1.4", 0);
    ck_assert_str_eq(at(8, 1, 1024)->choice.algorithm, CT_DEFAULT);

    /* An MPI that gets no rules file can tell the two apart. */
    decide("other", 0);
    ck_assert_str_eq(at(8, 1, 1024)->choice.algorithm, "binomial");
    ck_assert_str_eq(at(2, 4, 1024)->choice.algorithm, CT_DEFAULT);
}

START_TEST(an_algorithm_that_failed_or_is_unknown_gets_no_rule)
{
    time_all_sizes((colltune_layout){8, 1}, CT_DEFAULT, 1, 0);
    time_all_sizes((colltune_layout){8, 1}, "binomial", 0.2, 0);
    time_all_sizes((colltune_layout){8, 1}, "vendor_special", 0.1, 0);
    time_all_sizes((colltune_layout){8, 1}, "binary_tree", 0.5, 0);
    CT_APPEND(timings.faults,
              (ct_fault){{COLLTUNE_BCAST, {3, 1}, 8}, ct_choice_named("binomial"), CT_WRONG});
    decide("openmpi-4.1.4", 0);
    ck_assert_str_eq(at(8, 1, 1024)->choice.algorithm, "binary_tree");
}

START_TEST(a_few_disturbed_timings_hide_no_gain)
{
    ct_seed(_i);
    for (int repeat = 0; repeat < 2; repeat++) {
        time_all_sizes((colltune_layout){8, 1}, CT_DEFAULT, 1, 0.02);
        time_all_sizes((colltune_layout){8, 1}, "binomial", 0.85, 0.02);
    }
    for (size_t i = 6; i < 12; i += 2)
        timings.measurements.items[i].time_s *= 10;
    decide("openmpi-4.1.4", 0);
    for (uint64_t bytes = 64; bytes <= 65536; bytes *= 4)
        ck_assert_str_eq(at(8, 1, bytes)->choice.algorithm, "binomial");
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, thresholds_match_an_exhaustive_search, 0, 30);
    tcase_add_loop_test(tests, a_gain_within_the_noise_keeps_the_default, 0, 10);
    tcase_add_loop_test(tests, a_few_disturbed_timings_hide_no_gain, 0, 5);
    tcase_add_test(tests, a_steady_gain_needs_one_rule_and_says_what_it_rests_on);
    tcase_add_test(tests, a_rule_for_a_rank_count_harms_none_of_its_layouts);
    tcase_add_test(tests, an_algorithm_that_failed_or_is_unknown_gets_no_rule);
}
