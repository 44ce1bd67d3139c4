#include "models/model.h"
#include "models/patterns.h"
#include "tests/unit/suite.h"
#include "tuner/mpi/adapter.h"

static double jitter(double share)
{
    return 1 + share * (2 * ct_random_share() - 1);
}

START_TEST(a_piecewise_fit_finds_the_protocol_switch)
{
    ct_seed(_i);
    double switch_bytes = exp2(ct_random(9, 15));
    ct_timed_size points[80];
    for (size_t i = 0; i < CT_LENGTH(points); i++) {
        double bytes = exp2((double)i / 4);
        double time_s = bytes < switch_bytes ? 1e-6 + 2e-10 * bytes : 2e-5 + 1e-10 * bytes;
        points[i] = (ct_timed_size){0, bytes, time_s * jitter(0.03)};
    }
    ct_piecewise fit = ct_piecewise_fit(points, CT_LENGTH(points));
    ck_assert_int_eq(fit.count, 2);
    ck_assert_double_eq(fit.pieces[1].from_bytes, switch_bytes);
    ck_assert_double_eq_tol(fit.pieces[0].lines[0].start_s, 1e-6, 3e-8);
    ck_assert_double_eq_tol(fit.pieces[1].lines[0].s_per_byte, 1e-10, 6e-12);
    ck_assert_double_lt(fit.error, 0.03);
}

START_TEST(loggp_is_recovered_from_its_four_quantities)
{
    ct_link_samples samples = {0};
    for (uint64_t bytes = 8; bytes <= 1 << 20; bytes *= 2) {
        double wire_s = 1e-10 * (double)bytes;
        CT_APPEND(samples, (ct_link_sample){CT_HALF_ROUND_TRIP, {2, 1}, bytes, 2e-6 + wire_s});
        CT_APPEND(samples, (ct_link_sample){CT_SEND_OVERHEAD, {2, 1}, bytes, 2e-7});
        CT_APPEND(samples, (ct_link_sample){CT_RECEIVE_OVERHEAD, {2, 1}, bytes, 3e-7});
        CT_APPEND(samples, (ct_link_sample){CT_GAP, {2, 1}, bytes, 4e-7 + wire_s});
    }
    ct_machine machine = ct_machine_fit(&samples);
    ct_loggp fitted = ct_loggp_of(&machine.links[CT_BETWEEN_NODES].loggp.pieces[0]);
    ck_assert_double_eq_tol(fitted.latency_s, 1.5e-6, 1e-12);
    ck_assert_double_eq_tol(fitted.gap_s, 4e-7, 1e-12);
    ck_assert_double_eq_tol(fitted.gap_s_per_byte, 1e-10, 1e-15);

    /* Seven messages from one root: Hockney waits for each, LogGP only for the gap. */
    ct_cost flat = ct_flat_tree(&(ct_shape){{8, 1}, 8, .bytes = 1000});
    ck_assert_double_eq_tol(ct_machine_time_s(&machine, CT_HOCKNEY, &flat), 7 * 2.1e-6, 1e-11);
    ck_assert_double_eq_tol(ct_machine_time_s(&machine, CT_LOGGP, &flat), 2e-6 + 6 * 4e-7 + 7e-7,
                            1e-11);
    free(samples.items);
}

START_TEST(patterns_give_the_textbook_costs)
{
    ct_shape shape = {{16, 1}, 16, 16384, .reduces = true};
    ct_cost ring = ct_ring_allreduce(&shape);
    ck_assert_double_eq(ring.terms[CT_HOPS], 30);
    ck_assert_double_eq(ring.terms[CT_LINK_BYTES], 30 * 1024);
    ck_assert_double_eq(ring.terms[CT_REDUCED_BYTES], 15 * 1024);
    ct_cost halving = ct_rabenseifner_allreduce(&shape);
    ck_assert_double_eq(halving.terms[CT_HOPS], 8);
    ck_assert_double_eq(halving.terms[CT_LINK_BYTES], 30 * 1024);
    shape.segment_bytes = 1024;
    ck_assert_double_eq(ct_pipeline(&shape).terms[CT_LINK_BYTES], (16 - 2 + 16) * 1024);

    /* With four ranks on a node, two of four doublings stay inside it and two share its link. */
    ct_cost doubling = ct_doubling_allreduce(&(ct_shape){{4, 4}, 16, .bytes = 100});
    ck_assert_double_eq(doubling.terms[CT_LOCAL_HOPS], 2);
    ck_assert_double_eq(doubling.terms[CT_LINK_BYTES] + doubling.terms[CT_SHARED_BYTES], 800);
}

static ct_catalog catalog_of(const char *mpi)
{
    ct_records records = {0};
    ct_records_name_mpi(&records, mpi, NULL);
    return ct_catalog_of(ct_adapter_for_mpi(mpi), &records);
}

START_TEST(costs_are_finite_and_never_negative_and_one_node_uses_no_link)
{
    ct_seed(_i);
    ct_catalog catalog = catalog_of(_i % 2 ? "smpi-3.32" : "other");
    for (size_t trial = 0; trial < 5000; trial++) {
        const ct_algorithm *algorithm = &catalog.items[trial % catalog.count];
        int nodes = (int)exp2(13 * ct_random_share() * ct_random_share());
        colltune_call call = {algorithm->collective,
                              {nodes, ct_random(nodes > 1 ? 1 : 2, 9)},
                              (uint64_t)exp2(30 * ct_random_share()) - 1};
        colltune_choice choice = {"", ct_random(0, 1) << ct_random(2, 20), ct_random(0, 32),
                                  ct_random(0, 32)};
        ct_cost cost = ct_algorithm_cost(&catalog, algorithm, &choice, &call);
        bool sound = cost.sent_messages >= 1 &&
                     (nodes > 1 || cost.terms[CT_HOPS] + cost.terms[CT_LINK_BYTES] == 0);
        for (int term = 0; term < CT_TERM_COUNT; term++)
            sound = sound && isfinite(cost.terms[term]) && cost.terms[term] >= 0;
        if (!sound)
            ck_abort_msg("%s on %d x %d", algorithm->name, nodes, call.layout.ppn);
    }
    free(catalog.items);
}

START_TEST(a_refit_predicts_sixteen_times_beyond_its_layouts)
{
    ct_seed(_i);
    ct_catalog catalog = catalog_of("openmpi-4.1.4");
    const ct_algorithm *ring = ct_catalog_find(&catalog, COLLTUNE_ALLGATHER, "ring");
    double alpha_s = 1e-6 * exp2(ct_random(0, 6));
    double beta_s = 1e-10 * exp2(ct_random(0, 6));
    ct_measurements timings = {0};
    for (int nodes = 2; nodes <= 16; nodes *= 2)
        for (uint64_t bytes = 8; bytes <= 1 << 22; bytes *= 8)
            CT_APPEND(timings, (ct_measurement){{COLLTUNE_ALLGATHER, {nodes, 1}, bytes},
                                                ct_choice_named("ring"),
                                                (nodes - 1) * (alpha_s + beta_s * (double)bytes) *
                                                    jitter(0.02),
                                                0.02});
    ct_common common = {.catalog = &catalog};
    ct_common_fit(&common, &timings);
    ct_model *model = ct_model_fit(&common, COLLTUNE_ALLGATHER, &timings);
    colltune_call far = {COLLTUNE_ALLGATHER, {256, 1}, 30000};
    ct_gaussian predicted = ct_model_predict(model, ring, &timings.items[0].choice, &far);
    ck_assert_double_eq_tol(predicted.mean, log(255 * (alpha_s + beta_s * 30000)), 0.12);
    ck_assert_double_gt(
        predicted.variance,
        ct_model_predict(model, ring, &timings.items[0].choice, &timings.items[9].call).variance);
    ct_model_free(model);
    free(timings.items);
    free(catalog.items);
}

static ct_place place_at(int index)
{
    int row = index / 50;
    return (ct_place){.axes = {[CT_AXIS_BYTES] = index % 50 * 0.2, [CT_AXIS_NODES] = row * 0.2}};
}

static double surface(const ct_place *place)
{
    return 0.3 * sin(place->axes[CT_AXIS_BYTES]) * cos(place->axes[CT_AXIS_NODES]);
}

START_TEST(a_residual_in_many_tiles_is_exact_where_observed_and_close_between)
{
    enum { COUNT = 2000 };
    ct_observation *observations = ct_allocate(COUNT, sizeof *observations);
    for (int i = 0; i < COUNT; i++) {
        observations[i].place = place_at(i);
        observations[i].value = surface(&observations[i].place);
    }
    ct_kernel kernel = {{3, 3, 3, 3, 3, 3, 3}, .by_both = 0.05, .by_chance = 1e-4, .conviction = 4};
    ct_residual *residual = ct_residual_fit(observations, COUNT, &kernel, 1);
    for (int i = 0; i < COUNT; i++) {
        ct_place place = place_at(i);
        ct_gaussian at = ct_residual_at(residual, &place, NULL);
        ck_assert_double_eq_tol(at.mean, surface(&place), 1e-5);
        place.axes[CT_AXIS_BYTES] += 0.1;
        ct_gaussian between = ct_residual_at(residual, &place, NULL);
        ck_assert_double_eq_tol(between.mean, surface(&place), 0.05);
        ck_assert_double_gt(between.variance, 100 * at.variance);
    }
    ct_residual_free(residual);
    free(observations);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_piecewise_fit_finds_the_protocol_switch, 0, 10);
    tcase_add_test(tests, loggp_is_recovered_from_its_four_quantities);
    tcase_add_test(tests, patterns_give_the_textbook_costs);
    tcase_add_loop_test(tests, costs_are_finite_and_never_negative_and_one_node_uses_no_link, 0, 4);
    tcase_add_loop_test(tests, a_refit_predicts_sixteen_times_beyond_its_layouts, 0, 8);
    tcase_add_test(tests, a_residual_in_many_tiles_is_exact_where_observed_and_close_between);
}
