/* The CUSUM chart on synthetic histories, each run judged as it arrives. */
#include "db/dashboard/drift.h"
#include "tests/unit/suite.h"

#include <math.h>

enum { SEEDS = 100, MOST_RUNS = 300 };

typedef struct {
    const ct_figure *figure;
    ct_point points[MOST_RUNS];
    size_t count;
} history;

static history start(const char *figure, int seed)
{
    ct_seed(seed);
    return (history){.figure = ct_figure_named(figure)};
}

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - ct_random_share()));
    return radius * cos(2 * M_PI * ct_random_share());
}

static void add_ramp(history *h, size_t runs, double level, double factor, double noise)
{
    for (size_t i = 1; i <= runs; i++)
        h->points[h->count++].log = log(level) + (double)i * log(factor) + noise * normal();
}

static void add(history *h, size_t runs, double level, double noise)
{
    add_ramp(h, runs, level, 1, noise);
}

static void learn(history *h)
{
    size_t head = h->count < CT_NOISE_RUNS ? h->count : CT_NOISE_RUNS;
    ct_learn_baselines(h->figure, h->points, 0, head);
    for (size_t i = head; i < h->count; i++)
        h->points[i].baseline = h->points[head - 1].baseline;
}

static bool is_flagged(const history *h, size_t at)
{
    return ct_is_flagged(ct_judge_drift(h->points, at, at + 1));
}

/* Within `runs` of the change at `from`, and then to the end. */
static bool is_flagged_for_good(history *h, size_t from, size_t runs)
{
    learn(h);
    size_t at = from;
    while (at < from + runs && !is_flagged(h, at))
        at++;
    if (at == from + runs)
        return false;
    while (at < h->count && is_flagged(h, at))
        at++;
    return at == h->count;
}

typedef struct {
    const char *figure;
    double from, to, factor; /* the levels before and after, and the latter's growth in each run */
    size_t within_runs;
} change;

static const change CHANGES[] = {
    {"latency_us", 2, 3, 1, 15},     {"bandwidth_mb_per_s", 9000, 6000, 1, 15},
    {"latency_us", 2, 2, 1.03, 20},  {"bandwidth_mb_per_s", 9000, 9000, 1 / 1.03, 20},
    {"library_gain", 1.5, 1, 1, 15},
};

START_TEST(a_step_a_ramp_and_a_lost_gain_are_flagged_and_stay_flagged)
{
    static const size_t lengths[] = {3, 10, 60};
    static const double noises[] = {0, 0.02, 0.05};
    const change *c = &CHANGES[_i];
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
        size_t before = lengths[seed % 3];
        history h = start(c->figure, seed);
        add(&h, before, c->from, noises[seed / 3 % 3]);
        add_ramp(&h, seed < 9 ? 200 : 30, c->to, c->factor, noises[seed / 3 % 3]);
        ck_assert_msg(is_flagged_for_good(&h, before, c->within_runs), "seed %d", seed);
    }
}
END_TEST

START_TEST(on_a_quiet_cluster_the_first_run_of_a_change_is_flagged)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        history h = start(seed % 2 ? "latency_us" : "library_gain", seed);
        add(&h, 10, 1.4, 0.02);
        add(&h, 5, seed % 2 ? 2 : 1, 0.02);
        ck_assert_msg(is_flagged_for_good(&h, 10, 1), "seed %d", seed);
    }
}
END_TEST

START_TEST(a_change_at_the_second_run_is_not_taken_for_the_baseline)
{
    history h = start("library_gain", 1);
    add(&h, 1, 1.3, 0);
    add(&h, 60, 1, 0);
    ck_assert(is_flagged_for_good(&h, 1, 3));
}
END_TEST

START_TEST(a_hundred_runs_of_noise_raise_at_most_one_flag)
{
    static const double noises[] = {0.01, 0.03, 0.05, 0.1};
    int with_a_flag = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        history h = start(seed % 2 ? "latency_us" : "selector_gain", seed);
        add(&h, 100, 1.7, noises[_i]);
        learn(&h);
        int raised = 0;
        for (size_t at = 1; at < h.count; at++)
            raised += is_flagged(&h, at) && !is_flagged(&h, at - 1);
        ck_assert_msg(raised <= 1, "seed %d raised %d", seed, raised);
        with_a_flag += raised;
    }
    ck_assert_int_le(with_a_flag, SEEDS / 20);
}
END_TEST

START_TEST(an_outlier_neither_leaves_a_flag_nor_lowers_one)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        history h = start("latency_us", seed);
        add(&h, 40, 2, 0.02);
        add(&h, 30, 3, 0.02);
        h.points[seed % 38].log += log(3);
        h.points[45 + seed % 20].log = log(2);
        ck_assert_msg(is_flagged_for_good(&h, 40, 1), "seed %d", seed);
        for (size_t at = 0; at < 40; at++)
            ck_assert_msg(!ct_is_flagged(ct_judge_drift(h.points, at, h.count)), "seed %d", seed);
    }
}
END_TEST

START_TEST(a_flag_comes_down_when_the_figure_is_back_and_not_before)
{
    int down_by_the_third = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        history h = start("latency_us", seed);
        add(&h, 20, 2, 0.02);
        add(&h, 10, 4, 0.02);
        add(&h, 130, 2.25, 0.02);
        ck_assert_msg(is_flagged_for_good(&h, 20, 1), "seed %d", seed);
        add(&h, 10, 2, 0.02);
        learn(&h);
        down_by_the_third += !is_flagged(&h, 162);
        ck_assert_msg(!is_flagged(&h, 169), "seed %d", seed);
    }
    ck_assert_int_ge(down_by_the_third, SEEDS * 4 / 5);
}
END_TEST

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_step_a_ramp_and_a_lost_gain_are_flagged_and_stay_flagged, 0,
                        CT_LENGTH(CHANGES));
    tcase_add_test(tests, on_a_quiet_cluster_the_first_run_of_a_change_is_flagged);
    tcase_add_test(tests, a_change_at_the_second_run_is_not_taken_for_the_baseline);
    tcase_add_loop_test(tests, a_hundred_runs_of_noise_raise_at_most_one_flag, 0, 4);
    tcase_add_test(tests, an_outlier_neither_leaves_a_flag_nor_lowers_one);
    tcase_add_test(tests, a_flag_comes_down_when_the_figure_is_back_and_not_before);
}
