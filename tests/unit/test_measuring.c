#include "tests/unit/suite.h"
#include "tuner/measure/set_up.h"
#include "tuner/measure/simulation_price.h"
#include "tuner/measure/steps.h"

#include <math.h>

enum { SWEPT_SIZES = 18, EAGER_BYTES = 12000 };

static ct_sweep_point timed(double bytes, double handshake_s, double noise)
{
    double time_s = 2e-6 + 1e-10 * bytes + (bytes >= EAGER_BYTES ? handshake_s : 0);
    return (ct_sweep_point){bytes, time_s * (1 + noise * sqrt(3) * (2 * ct_random_share() - 1)),
                            noise};
}

static ct_sweep_points bisected(double handshake_s, double noise)
{
    ct_sweep_points points = {0};
    for (int i = 0; i < SWEPT_SIZES; i++)
        CT_APPEND(points, timed(8 << i, handshake_s, noise));
    for (uint64_t bytes; (bytes = ct_size_to_bisect(&points)) > 0;)
        CT_APPEND(points, timed((double)bytes, handshake_s, noise));
    return points;
}

START_TEST(a_protocol_switch_is_located_in_a_few_timings)
{
    ct_sweep_points points = bisected(4e-6, 0);
    ck_assert_uint_le(points.count, SWEPT_SIZES + 6);
    const ct_sweep_point *above = points.items;
    while (above->bytes < EAGER_BYTES)
        above++;
    ck_assert_double_lt(above->bytes / above[-1].bytes, 1.03);
    free(points.items);
}

START_TEST(noise_alone_is_seldom_bisected)
{
    enum { SWEEPS = 100 };
    size_t added = 0;
    ct_seed(1);
    for (int i = 0; i < SWEEPS; i++) {
        ct_sweep_points points = bisected(0, 0.1);
        added += points.count - SWEPT_SIZES;
        free(points.items);
    }
    ck_assert_uint_lt(added, SWEEPS);
}

START_TEST(a_simulation_is_priced_by_its_blocks)
{
    ct_simulation_price price = {0};
    colltune_call large = {COLLTUNE_ALLTOALL, {64, 1}, 2000};
    ck_assert_double_eq_tol(ct_simulation_price_s(&price, &large, 1e-3), 4.096, 1e-9);
    ct_simulation_price_learn(&price, &(colltune_call){COLLTUNE_ALLTOALL, {4, 1}, 0}, 16e-4);
    ct_simulation_price_learn(&price, &(colltune_call){COLLTUNE_ALLTOALL, {2, 1}, 1000}, 8e-4);
    ck_assert_double_eq_tol(ct_simulation_price_s(&price, &large, 1e-3), 4096 * 3e-4, 1e-9);
    ct_simulation_price_free(&price);
}

START_TEST(a_call_has_the_set_up_of_the_nearest_timed_size)
{
    ct_records records = {0};
    colltune_call call = {COLLTUNE_BCAST, {8, 1}, 64};
    for (; call.bytes <= 4096; call.bytes *= 64) {
        CT_APPEND(records.measurements,
                  (ct_measurement){call, ct_choice_named(CT_DEFAULT), 1e-5, 0});
        ct_set_up_note(&records.facts, &call, call.bytes == 64 ? 5e-5 : 1e-5, 1e-5);
    }
    call.bytes = 400;
    ck_assert_double_eq_tol(ct_set_up_s(&records, &call), 4e-5, 1e-12);
    ck_assert_double_eq(ct_set_up_s(&records, &(colltune_call){COLLTUNE_BCAST, {8, 1}, 600}), 0);
    ck_assert_double_eq(ct_set_up_s(&records, &(colltune_call){COLLTUNE_BCAST, {4, 1}, 64}), 0);
    ct_records_free(&records);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_protocol_switch_is_located_in_a_few_timings);
    tcase_add_test(tests, noise_alone_is_seldom_bisected);
    tcase_add_test(tests, a_simulation_is_priced_by_its_blocks);
    tcase_add_test(tests, a_call_has_the_set_up_of_the_nearest_timed_size);
}
