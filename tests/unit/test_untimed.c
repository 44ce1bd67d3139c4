/* Rules meet layouts, elements and sizes that they were not timed on. */
#include "tests/unit/suite.h"
#include "tuner/decide/decide.h"
#include "tuner/decide/more_nodes.h"
#include "tuner/decide/tuning.h"
#include "tuner/plan/confirm.h"
#include "tuner/plan/nominate.h"

#include <string.h>

#define OPEN_MPI "openmpi-4.1.4"

enum { SMALLEST = 8, LARGEST = 32768 };

static ct_site site;
static ct_tuning tuning;
static colltune_collective collective;

/* The made-up machine. */
static double (*true_time_s)(const colltune_call *call, const char *algorithm);

static void open_site(const char *mpi)
{
    colltune_error error;
    ASSERT_OK(ct_site_open(NULL, CT_SCRATCH, &site, &error), error);
    ASSERT_OK(ct_site_begin_run(&site, &(ct_provenance){.source = "import", .mpi = mpi}, &error),
              error);
}

static ct_measurement timing(colltune_call call, colltune_choice choice)
{
    return (ct_measurement){call, choice, true_time_s(&call, choice.algorithm), 0.01};
}

static void time_sizes(colltune_layout layout, const char *algorithm)
{
    ct_records batch = {0};
    for (uint64_t bytes = SMALLEST; bytes <= LARGEST; bytes *= 4)
        CT_APPEND(batch.measurements,
                  timing((colltune_call){collective, layout, bytes}, ct_choice_named(algorithm)));
    colltune_error error;
    ASSERT_OK(ct_site_add(&site, &batch, &error), error);
    ct_records_free(&batch);
    ct_site_refresh(&site);
}

static void decide(unsigned assumptions)
{
    tuning = (ct_tuning){&site, ct_allocate(1, sizeof(colltune_table)), .candidates = {{0}}};
    tuning.candidates[collective] = ct_candidates_make(&site, collective, assumptions, NULL);
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        *ct_tuning_rules(&tuning, target, collective) =
            ct_decide(&tuning.candidates[collective], target, 0);
}

static const char *chosen(colltune_target target, int nodes, int ppn, uint64_t bytes)
{
    return ct_ruleset_lookup(ct_tuning_rules(&tuning, target, collective),
                             &(colltune_call){collective, {nodes, ppn}, bytes})
        ->choice.algorithm;
}

static bool is(const char *algorithm, const char *name)
{
    return strcmp(algorithm, name) == 0;
}

/* Bruck's allgather wins within a node, and sends half of all ranks' data through one link. */
static double slow_link_s(const colltune_call *call, const char *algorithm)
{
    double ranks = ct_layout_ranks(call->layout);
    double all_bytes = ranks * (double)call->bytes;
    if (!strstr(algorithm, "bruck"))
        return 1e-6 * ranks + 2e-10 * all_bytes;
    return 1e-6 * log2(ranks) + 1e-10 * all_bytes * (call->layout.nodes > 1 ? call->layout.ppn : 1);
}

START_TEST(a_rule_for_one_full_node_does_not_slow_two_half_nodes)
{
    static const colltune_layout TIMED[] = {{1, 8}, {1, 64}, {2, 1}, {2, 8}, {2, 64}};
    colltune_target target = _i;
    const char *bruck = target == COLLTUNE_TARGET_LIBRARY ? "bruck" : "colltune.bruck";
    collective = COLLTUNE_ALLGATHER;
    true_time_s = slow_link_s;
    open_site(OPEN_MPI);
    for (size_t i = 0; i < CT_LENGTH(TIMED); i++) {
        time_sizes(TIMED[i], CT_DEFAULT);
        time_sizes(TIMED[i], "ring");
        time_sizes(TIMED[i], bruck);
    }
    decide(CT_ALL_ASSUMPTIONS);
    for (int ppn = 8; ppn <= 64; ppn++)
        ck_assert_str_ne(chosen(target, 2, ppn, LARGEST), bruck);
    ck_assert_str_eq(chosen(target, 1, 64, SMALLEST), bruck);
    /* The selector can tell the two apart. */
    ck_assert_int_eq(is(chosen(target, 1, 64, LARGEST), bruck), target == COLLTUNE_TARGET_SELECTOR);
}

static double on_half_nodes; /* the factor on the default's time, which no formula foresees */
static double seconds_left;

static double surprising_s(const colltune_call *call, const char *algorithm)
{
    bool half = call->layout.nodes > 1 && call->layout.ppn > 4 && call->layout.ppn < 32;
    double factor = is(algorithm, CT_DEFAULT) ? 1 : half ? on_half_nodes : 0.5;
    return factor * (1e-5 + 1e-9 * (double)call->bytes) * log2(ct_layout_ranks(call->layout));
}

static double weight(const ct_source *source, const colltune_call *call)
{
    (void)source, (void)call;
    return 1;
}

static bool offers(const ct_source *source, const colltune_call *call,
                   const ct_algorithm *algorithm, const colltune_choice *choice)
{
    (void)source, (void)algorithm, (void)choice;
    return call->layout.nodes <= 2;
}

static double price_s(const ct_source *source, const colltune_call *call, double time_s)
{
    (void)source, (void)call, (void)time_s;
    return 1;
}

static double left_s(const ct_source *source)
{
    (void)source;
    return seconds_left;
}

static colltune_status measure(ct_source *source, const ct_step *step, ct_records *results,
                               colltune_error *error)
{
    (void)source, (void)error;
    for (int i = 0; i < step->count; i++, seconds_left--)
        CT_APPEND(results->measurements, timing(step->call, step->choices[i]));
    return COLLTUNE_OK;
}

/* A calibration of 2 x 32 whose search has timed no layout between 2 x 1 and the whole. */
static void calibrate(const char *algorithm)
{
    static const colltune_layout GRID[] = {{1, 2}, {1, 32}, {2, 1}, {2, 32}};
    static ct_source source = {.weight = weight,
                               .offers = offers,
                               .price_s = price_s,
                               .left_s = left_s,
                               .measure = measure};
    collective = COLLTUNE_BCAST;
    true_time_s = surprising_s;
    open_site(OPEN_MPI);
    CT_APPEND(source.choices[collective], ct_choice_named(algorithm));
    for (size_t i = 0; i < CT_LENGTH(GRID); i++) {
        CT_APPEND(source.scope, (colltune_call){collective, GRID[i], LARGEST});
        time_sizes(GRID[i], CT_DEFAULT);
        time_sizes(GRID[i], algorithm);
    }
    colltune_error error;
    ASSERT_OK(ct_store_coverage(&site, &source.scope, (colltune_layout){2, 32}, &error), error);
    ASSERT_OK(ct_confirm(&site, &source, 0, INFINITY, &error), error);
    decide(0);
}

START_TEST(harm_that_no_formula_foresees_is_found_by_a_timing)
{
    colltune_target target = _i % 2;
    bool harmless = _i / 2;
    const char *binomial = target == COLLTUNE_TARGET_LIBRARY ? "binomial" : "colltune.binomial";
    on_half_nodes = harmless ? 0.5 : 1.3;
    seconds_left = 1000;
    calibrate(binomial);
    ck_assert_double_gt(seconds_left, 500);
    for (uint64_t bytes = SMALLEST; bytes <= LARGEST; bytes *= 2) {
        ck_assert_str_eq(chosen(target, 2, 32, bytes), binomial);
        ck_assert_int_eq(is(chosen(target, 2, 16, bytes), binomial), harmless);
        ck_assert_int_eq(is(chosen(target, 1, 32, bytes), binomial),
                         harmless || target == COLLTUNE_TARGET_SELECTOR);
    }
}

START_TEST(part_of_a_node_gets_no_rule_until_a_layout_like_it_was_timed)
{
    on_half_nodes = 0.5;
    seconds_left = _i ? 1000 : 0;
    calibrate("binomial");
    ck_assert_str_eq(chosen(COLLTUNE_TARGET_LIBRARY, 2, 5, 512), _i ? "binomial" : CT_DEFAULT);
}

START_TEST(a_rule_between_the_layouts_of_the_grid_is_tested_on_several_nodes)
{
    on_half_nodes = 0.5;
    seconds_left = 1000;
    calibrate("colltune.binomial");
    ct_cluster cluster = {&(ct_options){.min_repeats = 5, .max_repeats = 5},
                          {.adapter = site.adapter},
                          .layout = {2, 32},
                          .memory_bytes = 1e9};
    ct_checkpoints rows = {0};
    ct_nominate(&tuning.candidates[collective],
                ct_tuning_rules(&tuning, COLLTUNE_TARGET_SELECTOR, collective), &cluster, &rows);
    size_t on_half = 0;
    for (size_t i = 0; i < rows.count; i++)
        on_half += ct_layout_compare(rows.items[i].call.layout, (colltune_layout){2, 16}) == 0;
    ck_assert_uint_gt(on_half, 0);
    free(rows.items);
}

static double late_loser_s(const colltune_call *call, const char *algorithm)
{
    double factor = is(algorithm, CT_DEFAULT) ? 1 : call->bytes < 1024 ? 0.5 : 3;
    return factor * (1e-5 + 1e-9 * (double)call->bytes) * log2(ct_layout_ranks(call->layout));
}

START_TEST(a_proved_rule_loses_the_sizes_that_would_harm_jobs_on_more_nodes)
{
    colltune_layout allocation = {4, 4};
    collective = COLLTUNE_BCAST;
    true_time_s = late_loser_s;
    open_site(OPEN_MPI);
    for (int ppn = 1; ppn <= allocation.ppn; ppn *= 2) {
        time_sizes((colltune_layout){allocation.nodes, ppn}, CT_DEFAULT);
        time_sizes((colltune_layout){allocation.nodes, ppn}, "binomial");
    }
    colltune_call call = {collective, allocation, LARGEST};
    colltune_error error;
    ASSERT_OK(ct_store_coverage(&site, &(ct_calls){&call, 1}, allocation, &error), error);
    decide(0);
    ct_patches patches = {0};
    CT_APPEND(patches, (ct_patch){{1, CT_MAX_RANKS, 16, 16, 0, 2 * (uint64_t)LARGEST},
                                  {.choice = ct_choice_named("binomial")}});
    ct_spare_more_nodes(&tuning.candidates[collective], &patches);
    ck_assert_uint_eq(patches.count, 1);
    ck_assert_uint_eq(patches.items[0].region.from_key, 0);
    ck_assert_uint_ge(patches.items[0].region.to_key, 511);
    ck_assert_uint_lt(patches.items[0].region.to_key, 2048);
    free(patches.items);
}

static const char *slow_algorithm;

/* Whatever really runs with the probe's elements sets the time. */
static double falling_back_s(const colltune_call *call, const char *algorithm)
{
    const ct_algorithm *named = ct_catalog_find(&site.catalog, collective, algorithm);
    const ct_algorithm *running =
        ct_algorithm_resolve(&site.catalog, named, &(colltune_choice){0}, call);
    double factor = is(algorithm, CT_DEFAULT) ? 1 : is(running->name, slow_algorithm) ? 8 : 0.5;
    return factor * (1e-5 + 1e-9 * (double)call->bytes);
}

START_TEST(no_element_size_leads_to_a_slow_algorithm)
{
    static const struct {
        colltune_collective collective;
        const char *named, *slow;
    } CASES[] = {{COLLTUNE_ALLREDUCE, "rabenseifner", "basic_linear"},
                 {COLLTUNE_BCAST, "scatter_allgather", "basic_linear"},
                 {COLLTUNE_BCAST, "split_binary_tree", "pipeline"},
                 {COLLTUNE_ALLREDUCE, "ring", "ring"}};
    ct_seed(_i);
    size_t which = (size_t)_i % CT_LENGTH(CASES);
    int nodes = ct_random(12, 200);
    collective = CASES[which].collective;
    slow_algorithm = CASES[which].slow;
    true_time_s = falling_back_s;
    open_site(OPEN_MPI);
    ct_site_refresh(&site);
    time_sizes((colltune_layout){nodes, 1}, CT_DEFAULT);
    time_sizes((colltune_layout){nodes, 1}, CASES[which].named);
    time_sizes((colltune_layout){nodes, 1}, CASES[which].slow);
    decide(CT_ALL_ASSUMPTIONS);
    for (int element = 1; element <= 16; element++) {
        for (int count = 1; count <= 2 * nodes; count++) {
            colltune_call call = {collective, {nodes, 1}, (uint64_t)count * (uint64_t)element};
            const ct_algorithm *named = ct_catalog_find(
                &site.catalog, collective, chosen(COLLTUNE_TARGET_LIBRARY, nodes, 1, call.bytes));
            const ct_algorithm *running = ct_algorithm_resolve_with(
                &site.catalog, named, &(colltune_choice){0}, &call, element);
            if (is(running->name, slow_algorithm))
                ck_abort_msg("%d elements of %d B on %d ranks", count, element, nodes);
        }
    }
    if (!is(CASES[which].named, slow_algorithm))
        ck_assert_str_eq(chosen(COLLTUNE_TARGET_LIBRARY, nodes, 1, LARGEST), CASES[which].named);
}

static double rival_s_per_byte;

/* At the sizes that are timed, linear_nb is the fastest either way. */
static double crossing_s(const colltune_call *call, const char *algorithm)
{
    return is(algorithm, "linear_nb") ? 1e-4 + rival_s_per_byte * (double)call->bytes
                                      : 2e-4 + 1e-9 * (double)call->bytes;
}

START_TEST(one_rule_for_all_sizes_must_not_lose_beyond_those_timed)
{
    collective = COLLTUNE_SCATTER;
    rival_s_per_byte = _i ? 1.3e-9 : 0.5e-9;
    true_time_s = crossing_s;
    open_site(OPEN_MPI);
    time_sizes((colltune_layout){8, 1}, CT_DEFAULT);
    time_sizes((colltune_layout){8, 1}, "linear_nb");
    decide(CT_ALL_ASSUMPTIONS & ~CT_IF_FULL);
    ck_assert_str_eq(chosen(COLLTUNE_TARGET_LIBRARY, 8, 1, 1 << 26), _i ? CT_DEFAULT : "linear_nb");
}

/* The default is slow at all sizes that were timed, but may turn to the ring at larger ones. */
static double hidden_switch_s(const colltune_call *call, const char *algorithm)
{
    double bytes = (double)call->bytes;
    return is(algorithm, "ring")       ? 3e-4 + 1e-9 * bytes
           : is(algorithm, "neighbor") ? 1e-4 + 4e-9 * bytes
                                       : 4e-4 + 8e-9 * bytes;
}

START_TEST(one_rule_for_all_sizes_must_keep_up_with_the_best_beyond_those_timed)
{
    collective = COLLTUNE_ALLGATHER;
    true_time_s = hidden_switch_s;
    open_site(OPEN_MPI);
    time_sizes((colltune_layout){8, 1}, CT_DEFAULT);
    time_sizes((colltune_layout){8, 1}, "neighbor");
    time_sizes((colltune_layout){8, 1}, "ring");
    decide(0);
    ck_assert_str_eq(chosen(COLLTUNE_TARGET_LIBRARY, 8, 1, 1 << 26), "ring");
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_rule_for_one_full_node_does_not_slow_two_half_nodes, 0, 2);
    tcase_add_loop_test(tests, harm_that_no_formula_foresees_is_found_by_a_timing, 0, 4);
    tcase_add_loop_test(tests, part_of_a_node_gets_no_rule_until_a_layout_like_it_was_timed, 0, 2);
    tcase_add_test(tests, a_rule_between_the_layouts_of_the_grid_is_tested_on_several_nodes);
    tcase_add_test(tests, a_proved_rule_loses_the_sizes_that_would_harm_jobs_on_more_nodes);
    tcase_add_loop_test(tests, no_element_size_leads_to_a_slow_algorithm, 0, 16);
    tcase_add_loop_test(tests, one_rule_for_all_sizes_must_not_lose_beyond_those_timed, 0, 2);
    tcase_add_test(tests, one_rule_for_all_sizes_must_keep_up_with_the_best_beyond_those_timed);
}
