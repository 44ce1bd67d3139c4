/* The waiting that the profiler finds, in made-up runs where it is known exactly. */
#include "src/profiler/arrivals.h"
#include "tests/unit/suite.h"

#include <math.h>

enum { RANKS = 4 };

static const double COST_S = 1e-5;

static struct {
    double now_s; /* by a true clock */
    double rate;  /* of its own */
    double in_calls_s, waited_s;
    ct_pace pace;
    ct_arrivals arrivals;
} ranks[RANKS];

static ct_arrivals all;

/* Clocks differ by up to 100 parts in a million. */
static void begin(int seed)
{
    ct_seed(seed);
    memset(ranks, 0, sizeof ranks);
    all.count = 0;
    all.threshold_s = 0;
    for (int r = 0; r < RANKS; r++)
        ranks[r].rate = 1 + 1e-4 * ct_random_share();
}

static double latest_s(void)
{
    double last_s = 0;
    for (int r = 0; r < RANKS; r++)
        last_s = fmax(last_s, ranks[r].now_s);
    return last_s;
}

/* The rank waits until `ready_s`, and then works for `cost_s`. */
static void pass(int r, double ready_s, double cost_s, bool synchronises)
{
    double waited_s = fmax(0, ready_s - ranks[r].now_s);
    ranks[r].waited_s += waited_s;
    ranks[r].in_calls_s += waited_s + cost_s;
    ranks[r].now_s += waited_s + cost_s;
    ct_pace *pace = &ranks[r].pace;
    ct_arrival arrival = ct_pace_pass(pace, ct_pace_ticket(pace), ranks[r].rate * ranks[r].now_s,
                                      ranks[r].rate * (waited_s + cost_s), synchronises);
    arrival.tunable = true;
    ct_arrivals_add(&ranks[r].arrivals, arrival);
}

static void allreduce(void)
{
    double ready_s = latest_s();
    for (int r = 0; r < RANKS; r++)
        pass(r, ready_s, COST_S, true);
}

static void bcast(int root)
{
    double ready_s = ranks[root].now_s;
    for (int r = 0; r < RANKS; r++)
        pass(r, ready_s, COST_S, false);
}

static void reduce(void)
{
    double ready_s = latest_s();
    for (int r = 0; r < RANKS; r++)
        pass(r, r == 0 ? ready_s : 0, COST_S, false);
}

static void assert_waiting_is_found(double tolerance)
{
    double end_s = latest_s();
    for (int r = 0; r < RANKS; r++) {
        ct_arrivals_close(&ranks[r].arrivals, ranks[r].rate * end_s);
        ct_arrivals_merge(&all, &ranks[r].arrivals);
    }
    for (int r = 0; r < RANKS; r++) {
        ct_shares shares = ct_arrivals_judge(&ranks[r].arrivals, &all, ranks[r].rate * end_s);
        ck_assert_double_eq_tol(shares.waiting, ranks[r].waited_s / ranks[r].in_calls_s, tolerance);
        ck_assert_double_eq_tol(shares.waiting + shares.tunable, 1, 1e-6);
    }
}

START_TEST(a_straggler_is_found_whichever_rank_it_is_and_wherever_it_is_waited_for)
{
    begin(_i);
    for (int step = 0; step < 2000; step++) {
        int late = ct_random(0, RANKS - 1);
        ranks[late].now_s += 10 * COST_S * ct_random_share();
        int pattern = _i % 4 < 3 ? _i % 4 : ct_random(0, 2);
        if (pattern == 0)
            allreduce();
        if (pattern == 1)
            reduce();
        if (pattern > 0)
            bcast(pattern == 1 ? 0 : late);
    }
    assert_waiting_is_found(_i % 4 ? 0.05 : 1e-3);
}

/* A few long waits, many short ones, and far more calls than can be kept. */
START_TEST(a_sample_of_the_calls_finds_the_same)
{
    begin(_i);
    for (int step = 0; step < 10 * CT_MOST_ARRIVALS; step++) {
        double late_s = step % 50000 == 7 ? 0.3 : step % 10 == 0 ? 10 * COST_S : 0;
        ranks[ct_random(0, RANKS - 1)].now_s += late_s;
        allreduce();
    }
    assert_waiting_is_found(0.02);
    ck_assert_double_gt(all.threshold_s, 0);
}

/* The ranks take turns to come last, as when the last to come is the first to leave. */
START_TEST(a_delay_that_the_collectives_hand_on_is_no_waiting)
{
    begin(0);
    for (int step = 0; step < 1000; step++)
        for (int r = 0; r < RANKS; r++)
            pass(r, 0, (step + r) % 2 ? COST_S : 9 * COST_S, _i);
    assert_waiting_is_found(1e-3);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, a_straggler_is_found_whichever_rank_it_is_and_wherever_it_is_waited_for, 0, 8);
    tcase_add_loop_test(tests, a_sample_of_the_calls_finds_the_same, 0, 2);
    tcase_add_loop_test(tests, a_delay_that_the_collectives_hand_on_is_no_waiting, 0, 2);
}
