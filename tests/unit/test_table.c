#include "src/core/memory.h"
#include "src/table/ruleset.h"
#include "src/table/write.h"
#include "tests/unit/suite.h"

#include <pthread.h>

static const char TABLE[] =
    "{\"format\": \"colltune-table\", \"version\": 1, \"mpi\": \"openmpi-4.1.4\","
    " \"assumptions\": [\"matching-types\"], \"selector\": {}, \"library\": {\"alltoall\": {"
    " \"times_ranks\": true, \"blocks\": ["
    " {\"from_ppn\": 1, \"from_ranks\": 1, \"rules\": ["
    "  {\"from_bytes\": 0, \"algorithm\": \"default\", \"basis\": \"extrapolated\"}]},"
    " {\"from_ppn\": 1, \"from_ranks\": 4, \"rules\": ["
    "  {\"from_bytes\": 0, \"algorithm\": \"linear\", \"basis\": \"measured\", \"verified\": true},"
    "  {\"from_bytes\": 4096, \"algorithm\": \"pairwise\", \"segment\": 512,"
    "   \"basis\": \"interpolated\"}]}],"
    " \"predictions\": [{\"nodes\": 4, \"ppn\": 1, \"bytes_ns\": [[8, 2000], [1032, 6000]]}]}}}";

static colltune_table *load(const char *text)
{
    colltune_table *table = NULL;
    colltune_error error;
    ASSERT_OK(colltune_table_load(ct_temporary_file(text), &table, &error), error);
    return table;
}

static const colltune_decision *look_up(const colltune_table *table, int nodes, int ppn,
                                        uint64_t bytes)
{
    return colltune_table_lookup(table, COLLTUNE_TARGET_LIBRARY,
                                 &(colltune_call){COLLTUNE_ALLTOALL, {nodes, ppn}, bytes});
}

START_TEST(a_version_1_table_gives_its_choices)
{
    colltune_table *table = load(TABLE);
    ck_assert_str_eq(colltune_table_mpi(table), "openmpi-4.1.4");
    ck_assert_str_eq(look_up(table, 3, 1, 8)->choice.algorithm, "default");
    ck_assert_str_eq(look_up(table, 2, 2, 1023)->choice.algorithm, "linear");
    ck_assert(look_up(table, 2, 2, 1023)->verified);
    ck_assert_int_eq(look_up(table, 2, 2, 1024)->choice.segment_bytes, 512);
    ck_assert_str_eq(look_up(table, 8, 1, 512)->choice.algorithm, "pairwise");
    ck_assert_str_eq(look_up(table, 8, 1, UINT64_C(1) << 61)->choice.algorithm, "pairwise");
    colltune_call call = {COLLTUNE_ALLTOALL, {4, 1}, 520};
    ck_assert_double_eq_tol(colltune_table_predict_us(table, COLLTUNE_TARGET_LIBRARY, &call), 4,
                            1e-9);
    call.layout.nodes = 64;
    ck_assert_double_eq(colltune_table_predict_us(table, COLLTUNE_TARGET_LIBRARY, &call), 0);
    colltune_table_free(table);
}

START_TEST(a_senseless_call_gets_the_default)
{
    colltune_table *table = load(TABLE);
    ck_assert_str_eq(look_up(table, 0, 8, 8)->choice.algorithm, "default");
    ck_assert_str_eq(look_up(table, -4, -1, 8)->choice.algorithm, "default");
    ck_assert_str_eq(look_up(table, INT32_MAX, INT32_MAX, 8)->choice.algorithm, "default");
    colltune_call call = {(colltune_collective)99, {4, 1}, 8};
    ck_assert_str_eq(colltune_table_lookup(table, COLLTUNE_TARGET_LIBRARY, &call)->choice.algorithm,
                     "default");
    colltune_table_free(table);
}

static const struct {
    const char *from, *to, *complaint;
} DAMAGE[] = {
    {"\"version\": 1", "\"version\": 4", "needs a newer colltune"},
    {"colltune-table", "something-else", "not a colltune decision table"},
    {"\"alltoall\"", "\"alltoallx\"", "alltoallx: no such collective"},
    {"\"from_bytes\": 4096", "\"from_bytes\": 0", "rules must ascend"},
    {"\"from_bytes\": 4096", "\"from_bytes\": 1.5", "whole number"},
    {"\"from_ranks\": 4", "\"from_ranks\": 1", "blocks must ascend"},
    {"\"from_ranks\": 1", "\"from_ranks\": 2", "blocks must ascend"},
    {"\"pairwise\"", "\"=cmd()\"", "\"algorithm\" must be"},
    {"\"segment\": 512", "\"segment\": -1", "\"segment\" must be"},
    {"[1032, 6000]", "[8, 6000]", "by size"},
    {"matching-types", "luck", "unknown assumption"},
    {"}}}", "}}", "not valid JSON"},
};

START_TEST(a_damaged_table_is_refused_with_the_cause)
{
    const char *place = strstr(TABLE, DAMAGE[_i].from);
    char *text = ct_format("%.*s%s%s", (int)(place - TABLE), TABLE, DAMAGE[_i].to,
                           place + strlen(DAMAGE[_i].from));
    colltune_table *table = NULL;
    colltune_error error;
    ck_assert_int_eq(colltune_table_load(ct_temporary_file(text), &table, &error),
                     COLLTUNE_ERR_INPUT);
    ck_assert_ptr_null(table);
    ASSERT_SAYS(error, DAMAGE[_i].complaint);
    free(text);
}

enum { MOST_RANKS = 24, MOST_BYTES = 24 };

static colltune_decision numbered(int number)
{
    colltune_decision decision = {ct_choice_named(number ? "chain" : CT_DEFAULT),
                                  .basis = COLLTUNE_MEASURED};
    decision.choice.fanout = number;
    return decision;
}

/* Paints random regions on two bands of a ruleset, and on plain arrays beside it. */
static void paint_at_random(ct_ruleset *ruleset, int expected[2][MOST_RANKS + 1][MOST_BYTES + 1])
{
    ct_patches patches = {0};
    for (int stroke = 0; stroke < 12; stroke++) {
        int band = ct_random(0, 1);
        ct_region region = {1 + 2 * band,
                            band ? CT_MAX_RANKS : 2,
                            ct_random(1, MOST_RANKS),
                            0,
                            (uint64_t)ct_random(0, MOST_BYTES),
                            0};
        region.to_ranks = ct_random(region.from_ranks, MOST_RANKS);
        region.to_key = (uint64_t)ct_random((int)region.from_key, MOST_BYTES);
        colltune_decision decision = numbered(ct_random(0, 3));
        CT_APPEND(patches, (ct_patch){region, decision});
        for (int ranks = region.from_ranks; ranks <= region.to_ranks; ranks++)
            for (uint64_t key = region.from_key; key <= region.to_key; key++)
                expected[band][ranks][key] = decision.choice.fanout;
    }
    *ruleset = ct_ruleset_of(&patches, false);
    free(patches.items);
}

START_TEST(painting_tidying_writing_and_loading_keep_every_choice)
{
    ct_seed(_i);
    int expected[2][MOST_RANKS + 1][MOST_BYTES + 1] = {0};
    colltune_table *built = ct_allocate(1, sizeof *built);
    built->mpi[0] = 'x';
    paint_at_random(&built->rulesets[COLLTUNE_TARGET_LIBRARY][COLLTUNE_ALLTOALL], expected);
    char *text = ct_table_text(built);
    colltune_table *table = load(text);
    for (int ppn = 1; ppn <= 4; ppn++)
        for (int nodes = 1; nodes * ppn <= MOST_RANKS; nodes++)
            for (int bytes = 0, ranks = nodes * ppn; bytes <= MOST_BYTES; bytes++)
                if (look_up(table, nodes, ppn, (uint64_t)bytes)->choice.fanout !=
                    expected[ppn >= 3][ranks][bytes])
                    ck_abort_msg("%d x %d, %d bytes", nodes, ppn, bytes);
    free(text);
    colltune_table_free(built);
    colltune_table_free(table);
}

static void *count_pairwise(void *table)
{
    size_t *count = ct_allocate(1, sizeof *count);
    for (uint64_t bytes = 0; bytes < 100000; bytes++)
        *count += look_up(table, 4, 1, bytes)->choice.algorithm[0] == 'p';
    return count;
}

START_TEST(threads_share_a_table)
{
    colltune_table *table = load(TABLE);
    pthread_t threads[4];
    for (size_t i = 0; i < CT_LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, count_pairwise, table);
    for (size_t i = 0; i < CT_LENGTH(threads); i++) {
        void *count = NULL;
        pthread_join(threads[i], &count);
        ck_assert_uint_eq(*(size_t *)count, 100000 - 1024);
        free(count);
    }
    colltune_table_free(table);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_version_1_table_gives_its_choices);
    tcase_add_test(tests, a_senseless_call_gets_the_default);
    tcase_add_loop_test(tests, a_damaged_table_is_refused_with_the_cause, 0, CT_LENGTH(DAMAGE));
    tcase_add_loop_test(tests, painting_tidying_writing_and_loading_keep_every_choice, 0, 40);
    tcase_add_test(tests, threads_share_a_table);
}
