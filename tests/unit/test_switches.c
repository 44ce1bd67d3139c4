#include "models/network/machine.h"
#include "models/regression/catalog.h"
#include "tests/unit/suite.h"
#include "tuner/measure/slurm_topology.h"

#include <math.h>

static const double HOP_S = 2e-6;

static ct_link_samples hops_of(int nodes, int leaf_nodes, double level_s, double noise)
{
    ct_link_samples samples = {0};
    for (int rung = 0; rung < ct_distances_within(nodes); rung++) {
        int distance = ct_distance_at(rung);
        double time_s = HOP_S + level_s * ct_switch_levels(leaf_nodes, 0, distance);
        CT_APPEND(samples, (ct_link_sample){CT_DISTANT_HOP,
                                            {distance + 1, 1},
                                            8,
                                            time_s * (1 + noise * (2 * ct_random_share() - 1))});
    }
    return samples;
}

START_TEST(the_leaf_is_found_among_noise_slow_nodes_and_higher_levels)
{
    ct_seed(_i);
    int leaf_nodes = ct_random(10, 64);
    double level_s = HOP_S * (0.25 + ct_random_share());
    ct_link_samples samples = hops_of(leaf_nodes * ct_random(2, 12), leaf_nodes, level_s, 0.04);
    samples.items[ct_random(0, leaf_nodes - 5)].time_s *= 2;
    ct_switches found = ct_switches_fit(&samples);
    ck_assert_int_eq(found.leaf_nodes, leaf_nodes);
    ck_assert_double_eq_tol(found.hop_s, HOP_S, 0.04 * HOP_S);
    ck_assert_double_eq_tol(found.level_s, level_s, 0.2 * level_s);
    free(samples.items);
}

START_TEST(noise_alone_is_seldom_a_step)
{
    ct_seed(1);
    int steps = 0;
    for (int trial = 0; trial < 200; trial++) {
        int nodes = ct_random(3, 64);
        ct_link_samples samples = hops_of(nodes, nodes, 0, 0.3 * ct_random_share());
        ct_switches found = ct_switches_fit(&samples);
        steps += found.basis == CT_LEAF_STEP;
        if (found.basis != CT_LEAF_STEP)
            ck_assert_int_eq(found.leaf_nodes, (int)fmax(nodes, CT_USUAL_LEAF_NODES));
        free(samples.items);
    }
    ck_assert_int_le(steps, 4);
}

START_TEST(distant_hops_set_the_rate_of_a_level_and_no_other)
{
    ct_link_samples samples = {0};
    for (uint64_t bytes = 8; bytes <= 1 << 20; bytes *= 2)
        CT_APPEND(samples, (ct_link_sample){
                               CT_HALF_ROUND_TRIP, {2, 1}, bytes, HOP_S + 1e-10 * (double)bytes});
    ct_machine before = ct_machine_fit(&samples);
    ck_assert_int_eq(before.switches.leaf_nodes, CT_USUAL_LEAF_NODES);
    /* The later allocation counts. */
    for (int leaf_nodes = 12; leaf_nodes >= 6; leaf_nodes -= 6) {
        ct_link_samples hops = hops_of(40, leaf_nodes, HOP_S, 0);
        for (size_t i = 0; i < hops.count; i++)
            CT_APPEND(samples, hops.items[i]);
        free(hops.items);
    }
    ct_machine after = ct_machine_fit(&samples);
    ck_assert_int_eq(after.switches.leaf_nodes, 6);
    ct_rates rates = ct_machine_starting_rates(&after, 8);
    ct_rates expected = ct_machine_starting_rates(&before, 8);
    expected.per[CT_SWITCH_LEVELS] = expected.per[CT_HOPS];
    for (int term = 0; term < CT_TERM_COUNT; term++)
        ck_assert_double_eq_tol(rates.per[term], expected.per[term], 1e-9 * expected.per[term]);
    free(samples.items);
}

START_TEST(no_algorithm_counts_a_level_under_one_leaf)
{
    ct_catalog catalog = {0};
    ct_add_own_algorithms(&catalog);
    double levels[2] = {0};
    for (size_t i = 0; i < 2 * catalog.count; i++) {
        const ct_algorithm *algorithm = &catalog.items[i / 2];
        colltune_choice choice = ct_choice_named(algorithm->name);
        colltune_call call = {algorithm->collective, {24, 4}, 1024};
        catalog.leaf_nodes = i % 2 ? 6 : 24;
        levels[i % 2] +=
            ct_algorithm_cost(&catalog, algorithm, &choice, &call).terms[CT_SWITCH_LEVELS];
    }
    ck_assert_double_eq(levels[0], 0);
    ck_assert_double_gt(levels[1], 0);
    free(catalog.items);
}

#define LEAF(name, hosts) "SwitchName=" name " Level=0 LinkSpeed=1 Nodes=" hosts "\n"
#define TREE               \
    LEAF("s1", "n[1-4]")   \
    LEAF("s10", "n[5-10]") \
    LEAF("s2", "n[11-19]") "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-19] Switches=s[1-2,10]\n"

static const struct {
    const char *listing, *address;
    int leaf_nodes;
} TOPOLOGIES[] = {
    {TREE, "top.s1.n2", 4},
    {TREE, "top.s2.n11", 9},
    {TREE, "s1", 6},
    {TREE, NULL, 6},
    {LEAF("s", "login,r[1-2]n[01-08,12],gpu7"), NULL, 20},
    {LEAF("s", "n[4-1]") LEAF("t", "n[1-") LEAF("u", "n[1-99999999999]") LEAF("v", ""), NULL, 0},
    {"BlockName=b1 BlockIndex=0 Nodes=n[1-18] BlockSize=18\n", NULL, 0},
    {"", "n1", 0},
};

START_TEST(slurms_listing_gives_this_nodes_leaf_or_the_median_one)
{
    char *listing = ct_format("%s", TOPOLOGIES[_i].listing);
    ck_assert_int_eq(ct_leaf_nodes_in_topology(listing, TOPOLOGIES[_i].address),
                     TOPOLOGIES[_i].leaf_nodes);
    free(listing);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_leaf_is_found_among_noise_slow_nodes_and_higher_levels, 0, 20);
    tcase_add_test(tests, noise_alone_is_seldom_a_step);
    tcase_add_test(tests, distant_hops_set_the_rate_of_a_level_and_no_other);
    tcase_add_test(tests, no_algorithm_counts_a_level_under_one_leaf);
    tcase_add_loop_test(tests, slurms_listing_gives_this_nodes_leaf_or_the_median_one, 0,
                        CT_LENGTH(TOPOLOGIES));
}
