#include "models/network/machine.h"
#include "src/algorithms/formulas.h"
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
    ct_cost flat = ct_flat_tree_cost(&(ct_shape){{8, 1}, 8, .bytes = 1000});
    ck_assert_double_eq_tol(ct_machine_time_s(&machine, CT_HOCKNEY, &flat), 7 * 2.1e-6, 1e-11);
    ck_assert_double_eq_tol(ct_machine_time_s(&machine, CT_LOGGP, &flat), 2e-6 + 6 * 4e-7 + 7e-7,
                            1e-11);
    free(samples.items);
}

START_TEST(one_sided_timings_get_their_own_fit_and_change_no_other)
{
    ct_link_samples samples = {0};
    for (uint64_t bytes = 8; bytes <= 1 << 24; bytes *= 2) {
        double wire_s = 1e-10 * (double)bytes;
        const double aspects_s[] = {9e-6 + 3 * wire_s, 1e-6, 2e-6 + 3 * wire_s};
        for (ct_aspect each = 0; each < CT_ASPECT_COUNT; each++)
            CT_APPEND(samples,
                      (ct_link_sample){ct_one_sided_quantity((ct_one_sided){CT_GET, CT_LOCK, each}),
                                       {2, 1},
                                       bytes,
                                       aspects_s[each]});
        /* Only the ping-pong goes on to the largest sizes, where it has a switch. */
        for (ct_quantity each = 0; each <= (bytes <= 4096 ? CT_GAP : CT_HALF_ROUND_TRIP); each++)
            CT_APPEND(samples, (ct_link_sample){
                                   each, {2, 1}, bytes, (bytes > 1 << 18 ? 1e-3 : 2e-6) + wire_s});
    }
    ck_assert_str_eq(ct_quantity_names[samples.items[2].quantity], "get_lock_gap");
    ct_machine machine = ct_machine_fit(&samples);
    ct_loggp get =
        ct_loggp_of(&machine.one_sided[CT_BETWEEN_NODES][CT_GET][CT_LOCK].loggp.pieces[0]);
    ck_assert_double_eq_tol(get.latency_s, 8e-6, 1e-11);
    ck_assert_double_eq_tol(get.gap_s, 2e-6, 1e-11);
    ck_assert_double_eq_tol(get.gap_s_per_byte, 3e-10, 1e-15);
    ck_assert_int_eq(machine.one_sided[CT_BETWEEN_NODES][CT_PUT][CT_LOCK].hockney.count, 0);
    ct_loggp plain = ct_loggp_of(ct_piecewise_at(&machine.links[CT_BETWEEN_NODES].loggp, 1e7));
    ck_assert_double_eq_tol(plain.gap_s_per_byte, 1e-10, 1e-15);
    free(samples.items);
}

START_TEST(uneven_blocks_cost_what_their_busiest_path_carries)
{
    const double blocks[] = {100, 0, 100, 100, 100, 100, 100, 7400};
    ct_shape shape = {{8, 1}, 8, 1000, .blocks = blocks};
    ct_cost flat =
        ct_own_algorithms[ct_own_algorithm_find(COLLTUNE_GATHERV, "colltune.linear")]->cost(&shape);
    ck_assert_double_eq(flat.terms[CT_LINK_BYTES], 7900);
    ck_assert_double_eq(flat.sent_messages, 6);
    ct_cost tree =
        ct_own_algorithms[ct_own_algorithm_find(COLLTUNE_GATHERV, "colltune.binomial")]->cost(
            &shape);
    ck_assert_double_eq_tol(tree.terms[CT_LINK_BYTES], 7900 + 7 * 4, 1e-9);
    ck_assert_double_eq(tree.terms[CT_HOPS], 3 + 1);
    ck_assert_double_eq(ct_ring_allgather_cost(&shape).terms[CT_LINK_BYTES], 7 * 7400);
    ck_assert_double_eq(ct_bruck_allgather_cost(&shape).terms[CT_LINK_BYTES], 7400 + 7500 + 7700);
    ck_assert_double_eq(ct_flat_alltoall_cost(&shape).terms[CT_LINK_BYTES], 7 * 7400);
}

START_TEST(factors_keep_the_mean_and_their_proportions)
{
    ct_seed(_i);
    int ranks = ct_random(3, 200);
    int mean = ct_random(1, 1 << 20);
    ct_factors factors;
    char *text = ct_format("%d; 0, %g", ct_random(1, 9), ct_random_share());
    ck_assert(ct_factors_parse(text, &factors));
    int64_t elements[200];
    ct_factors_apply(&factors, ranks, mean, elements);
    int64_t total = 0;
    for (int rank = 0; rank < ranks; total += elements[rank++])
        ck_assert_double_eq_tol((double)elements[rank],
                                (double)elements[0] * factors.values[rank % 3] / factors.values[0],
                                2);
    ck_assert_int_eq(total, (int64_t)mean * ranks);
    free(text);
}

/* The depths are those of the usual tables for the sign test. */
START_TEST(an_interval_for_the_median_widens_with_its_confidence)
{
    ck_assert_int_eq(ct_median_interval_depth(5, 0.95), -1);
    ck_assert_int_eq(ct_median_interval_depth(6, 0.95), 0);
    ck_assert_int_eq(ct_median_interval_depth(100, 0.95), 39);
    ck_assert_int_eq(ct_median_interval_depth(100, 0.99), 36);
    ck_assert_int_eq(ct_median_interval_depth(1000, 0.95), 468);
}

START_TEST(patterns_give_the_textbook_costs)
{
    ct_shape shape = {{16, 1}, 16, 16384, .reduces = true};
    ct_cost ring = ct_ring_allreduce_cost(&shape);
    ck_assert_double_eq(ring.terms[CT_HOPS], 30);
    ck_assert_double_eq(ring.terms[CT_LINK_BYTES], 30 * 1024);
    ck_assert_double_eq(ring.terms[CT_REDUCED_BYTES], 15 * 1024);
    ct_cost halving = ct_rabenseifner_allreduce_cost(&shape);
    ck_assert_double_eq(halving.terms[CT_HOPS], 8);
    ck_assert_double_eq(halving.terms[CT_LINK_BYTES], 30 * 1024);
    shape.segment_bytes = 1024;
    ck_assert_double_eq(ct_pipeline_cost(&shape).terms[CT_LINK_BYTES], (16 - 2 + 16) * 1024);

    /* With four ranks on a node, two of four doublings stay inside it and two share its link. */
    ct_cost doubling = ct_doubling_allreduce_cost(&(ct_shape){{4, 4}, 16, .bytes = 100});
    ck_assert_double_eq(doubling.terms[CT_LOCAL_HOPS], 2);
    ck_assert_double_eq(doubling.terms[CT_LINK_BYTES] + doubling.terms[CT_SHARED_BYTES], 800);
}

static ct_catalog catalog_of(const char *mpi)
{
    ct_records records = {0};
    ct_records_name_mpi(&records, mpi, NULL);
    return ct_catalog_of(ct_adapter_for_records(&records), &records);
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

START_TEST(equal_blocks_cost_the_same_whether_listed_or_not)
{
    ct_seed(_i);
    ct_catalog catalog = catalog_of(_i % 2 ? "smpi-3.32" : "openmpi-5.0.3");
    colltune_call call = {0, {ct_random(1, 12), ct_random(2, 4)}, (uint64_t)8 << ct_random(0, 12)};
    double blocks[48];
    for (size_t rank = 0; rank < CT_LENGTH(blocks); rank++)
        blocks[rank] = (double)call.bytes;
    for (const ct_algorithm *a = catalog.items; a < catalog.items + catalog.count; a++) {
        colltune_choice choice = ct_choice_named(a->name);
        call.collective = a->collective;
        ct_cost even = ct_algorithm_cost(&catalog, a, &choice, &call);
        ct_cost listed = ct_algorithm_uneven_cost(&catalog, a, &choice, &call, blocks);
        for (int term = 0; ct_collectives[a->collective].uneven && term < CT_TERM_COUNT; term++)
            ck_assert_double_eq_tol(listed.terms[term], even.terms[term], 1e-6);
    }
    free(catalog.items);
}

START_TEST(a_tree_crosses_a_link_however_many_ranks_a_node_has)
{
    static const ct_formula TREES[] = {ct_binary_tree_cost, ct_near_binomial_tree_cost,
                                       ct_binomial_tree_cost, ct_in_order_tree_cost};
    for (int ppn = 1; ppn <= 70; ppn++) {
        ct_cost cost = TREES[_i](&(ct_shape){{2, ppn}, 2 * ppn, .bytes = 1000});
        ck_assert_double_ge(cost.terms[CT_LINK_BYTES], 1000);
    }
    /* The last full level of 66 ranks leaves the first node almost whole. */
    ct_cost cost = TREES[_i](&(ct_shape){{2, 33}, 66, .bytes = 1000});
    ck_assert_int_eq(cost.terms[CT_SHARED_BYTES] > 20 * 1000, _i < 2);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_piecewise_fit_finds_the_protocol_switch, 0, 10);
    tcase_add_test(tests, loggp_is_recovered_from_its_four_quantities);
    tcase_add_test(tests, one_sided_timings_get_their_own_fit_and_change_no_other);
    tcase_add_test(tests, uneven_blocks_cost_what_their_busiest_path_carries);
    tcase_add_loop_test(tests, equal_blocks_cost_the_same_whether_listed_or_not, 0, 8);
    tcase_add_loop_test(tests, factors_keep_the_mean_and_their_proportions, 0, 8);
    tcase_add_test(tests, an_interval_for_the_median_widens_with_its_confidence);
    tcase_add_test(tests, patterns_give_the_textbook_costs);
    tcase_add_loop_test(tests, costs_are_finite_and_never_negative_and_one_node_uses_no_link, 0, 4);
    tcase_add_loop_test(tests, a_tree_crosses_a_link_however_many_ranks_a_node_has, 0, 4);
}
