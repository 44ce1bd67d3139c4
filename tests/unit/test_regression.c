/* The statistics, on made-up timings whose truth is known. */
#include "models/regression/default_model.h"
#include "models/regression/model.h"
#include "models/regression/pooling.h"
#include "models/regression/residual.h"
#include "tests/unit/suite.h"
#include "tuner/mpi/adapter.h"

static ct_catalog catalog;
static ct_common common;
static ct_measurements timings;

static double normal(void)
{
    return sqrt(-2 * log(1 - ct_random_share())) * cos(2 * M_PI * ct_random_share());
}

static double alpha_s, beta_s;

static double ring_s(int nodes, uint64_t bytes)
{
    return (nodes - 1) * (alpha_s + beta_s * (double)bytes);
}

static void time_ring(colltune_collective collective, int nodes, uint64_t bytes, double factor,
                      double spread)
{
    CT_APPEND(timings, (ct_measurement){{collective, {nodes, 1}, bytes},
                                        ct_choice_named("ring"),
                                        factor * ring_s(nodes, bytes) * exp(spread * normal()),
                                        spread});
}

static void make_machine(int seed)
{
    ct_seed(seed);
    alpha_s = 1e-6 * exp2(ct_random(0, 6));
    beta_s = 1e-10 * exp2(ct_random(0, 6));
}

static ct_estimate predict_ring(colltune_layout layout, uint64_t bytes)
{
    catalog =
        ct_catalog_of(ct_adapter_for_mpi("openmpi-4.1.4"), &(ct_records){.mpi = "openmpi-4.1.4"});
    common = (ct_common){.catalog = &catalog};
    ct_common_fit(&common, &timings);
    ct_model *model = ct_model_fit(&common, COLLTUNE_ALLGATHER, &timings);
    colltune_choice ring = ct_choice_named("ring");
    ct_estimate time =
        ct_model_predict(model, ct_catalog_find(&catalog, COLLTUNE_ALLGATHER, "ring"), &ring,
                         &(colltune_call){COLLTUNE_ALLGATHER, layout, bytes});
    ct_model_free(model);
    free(catalog.items);
    return time;
}

static void time_small_layouts(double spread)
{
    for (int nodes = 2; nodes <= 16; nodes *= 2)
        for (uint64_t bytes = 8; bytes <= 1 << 22; bytes *= 8)
            time_ring(COLLTUNE_ALLGATHER, nodes, bytes, 1, spread);
}

START_TEST(the_closed_forms_match_the_density)
{
    ct_seed(_i);
    ct_estimate quantity = {normal(), exp(normal())};
    double limit = normal();
    double chance = 0;
    double excess = 0;
    for (int i = 0; i < 200000; i++) {
        double beyond = (i + 0.5) * 1e-3;
        chance += 1e-3 * ct_density_at(quantity, limit + beyond);
        excess += 1e-3 * beyond * ct_density_at(quantity, limit + beyond);
    }
    ck_assert_double_eq_tol(ct_chance_above(quantity, limit), chance, 1e-4);
    ck_assert_double_eq_tol(ct_excess_over(quantity, limit), excess, 1e-3);
    ck_assert_double_eq_tol(ct_chance_above(quantity, quantity.mean + ct_half_interval(quantity)),
                            0.05, 1e-4);
}

START_TEST(a_refit_predicts_sixteen_times_beyond_its_layouts)
{
    make_machine(_i);
    time_small_layouts(0.02);
    ct_estimate far = predict_ring((colltune_layout){256, 1}, 30000);
    ck_assert_double_eq_tol(far.mean, log(ring_s(256, 30000)), 0.12);
}

START_TEST(uncertainty_grows_with_the_distance_in_nodes_and_in_ranks_per_node)
{
    make_machine(_i);
    time_small_layouts(0.02);
    double last_by_nodes = 0;
    double last_by_ppn = 0;
    for (int factor = 1; factor <= 64; factor *= 4) {
        double by_nodes = predict_ring((colltune_layout){16 * factor, 1}, 4096).variance;
        double by_ppn = predict_ring((colltune_layout){16, factor}, 4096).variance;
        ck_assert_double_gt(by_nodes, 1.2 * last_by_nodes);
        ck_assert_double_gt(by_ppn, 1.2 * last_by_ppn);
        last_by_nodes = by_nodes;
        last_by_ppn = by_ppn;
    }
}

START_TEST(a_disturbed_timing_hardly_moves_its_neighbours)
{
    make_machine(_i);
    time_small_layouts(0.05);
    double before = predict_ring((colltune_layout){8, 1}, 1400).mean;
    time_ring(COLLTUNE_ALLGATHER, 8, 1024, 4, 0.05);
    ck_assert_double_eq_tol(predict_ring((colltune_layout){8, 1}, 1400).mean, before, 0.1);
}

START_TEST(a_disturbed_repeat_hardly_counts)
{
    const ct_estimate repeats[] = {{1.2, 4e-4}, {0, 4e-4}, {0.02, 4e-4}};
    ck_assert_double_eq_tol(ct_merge_repeats(repeats, 2).mean, 0, 0.02);
    ck_assert_double_eq_tol(ct_merge_repeats(repeats, 3).mean, 0.01, 0.01);
    ck_assert_double_lt(ct_merge_repeats(repeats + 1, 2).variance, 4e-4);
}

START_TEST(a_layout_that_is_slow_for_others_is_slow_for_an_algorithm_never_timed_there)
{
    make_machine(_i);
    time_small_layouts(0);
    static const colltune_collective OTHERS[] = {COLLTUNE_ALLGATHERV, COLLTUNE_REDUCE_SCATTER,
                                                 COLLTUNE_ALLREDUCE};
    for (size_t i = 0; i < CT_LENGTH(OTHERS); i++)
        for (int nodes = 4; nodes <= 16; nodes += 4)
            for (uint64_t bytes = 128; bytes <= 256; bytes *= 2)
                time_ring(OTHERS[i], nodes, bytes, nodes == 12 ? 1.5 : 1, 0);
    ck_assert_double_gt(predict_ring((colltune_layout){12, 1}, 128).mean,
                        log(1.3 * ring_s(12, 128)));
}

START_TEST(the_scales_are_learnt_from_how_rough_the_timings_are)
{
    double variances[2];
    for (int rough = 0; rough < 2; rough++) {
        make_machine(_i);
        timings.count = 0;
        time_small_layouts(rough ? 0.3 : 0.003);
        for (size_t i = 0; i < timings.count; i++)
            timings.items[i].spread = 0;
        variances[rough] = predict_ring((colltune_layout){6, 1}, 1400).variance;
    }
    ck_assert_double_gt(variances[1], 20 * variances[0]);
}

static ct_place place_at(int index)
{
    int row = index / 50;
    return (ct_place){
        .axes = {[CT_AXIS_BUFFER_BYTES] = index % 50 * 0.2, [CT_AXIS_NODES] = row * 0.2}};
}

static double surface(const ct_place *place)
{
    return 0.3 * sin(place->axes[CT_AXIS_BUFFER_BYTES]) * cos(place->axes[CT_AXIS_NODES]);
}

static ct_estimate residual_at(const ct_residual *residual, const ct_place *place)
{
    ct_query query;
    return ct_gp_at(ct_residual_tile(residual, place), place, &query);
}

START_TEST(a_residual_in_many_tiles_is_exact_where_observed_and_close_between)
{
    enum { COUNT = 2000 };
    ct_observation *observations = ct_allocate(COUNT, sizeof *observations);
    for (int i = 0; i < COUNT; i++) {
        observations[i] = (ct_observation){place_at(i), .stray = 1};
        observations[i].value = surface(&observations[i].place);
    }
    ct_kernel kernel = {.scales = {[CT_BY_BOTH] = 0.05, [CT_BY_CHANCE] = 1e-4}};
    for (int axis = 0; axis < CT_AXIS_COUNT; axis++)
        kernel.scales[CT_DECAYS + axis] = 1.0 / 3;
    ct_residual *residual = ct_residual_fit(observations, COUNT, &kernel);
    for (int i = 0; i < COUNT; i++) {
        ct_place place = place_at(i);
        ct_estimate at = residual_at(residual, &place);
        ck_assert_double_eq_tol(at.mean, surface(&place), 1e-5);
        place.axes[CT_AXIS_BUFFER_BYTES] += 0.1;
        ct_estimate between = residual_at(residual, &place);
        ck_assert_double_eq_tol(between.mean, surface(&place), 0.05);
        ck_assert_double_gt(between.variance, 100 * at.variance);
    }
    ct_residual_free(residual);
    free(observations);
}

enum { LATENT, STREAMING, SWITCH_BYTES = 1 << 16 };

/* They cross at 1,000 bytes, and the default switches far too late. */
static void two_algorithms(uint64_t bytes, ct_estimate times[2])
{
    times[LATENT] = (ct_estimate){log(1e-6 + 4e-9 * (double)bytes), 1e-4};
    times[STREAMING] = (ct_estimate){log(4e-6 + 1e-9 * (double)bytes), 1e-4};
}

START_TEST(the_default_is_found_to_follow_one_algorithm_and_then_another)
{
    ct_default_model *model = ct_default_make(2);
    ct_estimate times[2];
    for (uint64_t bytes = 16; bytes <= 1 << 24; bytes *= 4) {
        two_algorithms(bytes, times);
        ct_default_add(model, &(colltune_call){COLLTUNE_BCAST, {8, 1}, bytes},
                       (ct_estimate){times[bytes >= SWITCH_BYTES].mean, 0}, times);
    }
    ct_default_fit(model);
    ct_default_part parts[4];
    ct_default_forecast untuned = {parts, 0};
    static const uint64_t SIZES[] = {40, 256, 8000, 1 << 19};
    uint64_t bytes = SIZES[_i];
    two_algorithms(bytes, times);
    ct_default_at(model, &(colltune_call){COLLTUNE_BCAST, {8, 1}, bytes}, times, &untuned);
    ck_assert_double_eq_tol(ct_default_time(&untuned).mean, times[bytes >= SWITCH_BYTES].mean,
                            0.02);
    ct_contrast streaming = ct_contrast_with(&untuned, times[STREAMING]);
    ck_assert_int_eq(streaming.change.mean < -0.5, bytes == 8000);
    ck_assert_int_eq(streaming.chance_of_harm > 0.5, bytes < 1000);
    ct_default_free(model);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_closed_forms_match_the_density, 0, 4);
    tcase_add_loop_test(tests, a_refit_predicts_sixteen_times_beyond_its_layouts, 0, 8);
    tcase_add_loop_test(tests, uncertainty_grows_with_the_distance_in_nodes_and_in_ranks_per_node,
                        0, 2);
    tcase_add_loop_test(tests, a_disturbed_timing_hardly_moves_its_neighbours, 0, 4);
    tcase_add_test(tests, a_disturbed_repeat_hardly_counts);
    tcase_add_loop_test(
        tests, a_layout_that_is_slow_for_others_is_slow_for_an_algorithm_never_timed_there, 0, 2);
    tcase_add_loop_test(tests, the_scales_are_learnt_from_how_rough_the_timings_are, 0, 2);
    tcase_add_test(tests, a_residual_in_many_tiles_is_exact_where_observed_and_close_between);
    tcase_add_loop_test(tests, the_default_is_found_to_follow_one_algorithm_and_then_another, 0, 4);
}
