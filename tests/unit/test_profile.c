#include "src/core/tally.h"
#include "tests/unit/suite.h"
#include "tuner/measure/profiling.h"

#define FILE_WITH(calls) \
    "{\"format\": \"colltune-workload\", \"version\": 1, \"calls\": [" calls "]}"
#define BCAST(more) "{\"collective\": \"MPI_Bcast\", \"nodes\": 4, \"ppn\": 2, " more "}"

static ct_tally halves[2];

static colltune_call bcast_of(int bytes)
{
    return (colltune_call){COLLTUNE_BCAST, {4, 2}, (uint64_t)bytes};
}

START_TEST(a_million_sizes_lose_no_call_and_leave_a_frequent_size_exact)
{
    enum { SIZES = 1000000, FREQUENT = 30000 };
    ct_seed(_i);
    int size = ct_random(1000, SIZES);
    for (int i = 1; i <= SIZES + FREQUENT; i++) {
        colltune_call call = bcast_of(i <= SIZES ? i : size);
        ct_tally_add(&halves[ct_random(0, 1)], &call, 0, 1, 0.5);
    }
    halves[1].ranks = 8;
    ct_tally_merge(&halves[0], &halves[1]);
    ct_profile profile = ct_profile_of(&halves[0]);
    double below = 0;
    for (size_t i = 0; i < profile.workload.entries.count; i++) {
        const ct_workload_entry *entry = &profile.workload.entries.items[i];
        double expected =
            (double)entry->call.bytes + (entry->call.bytes > (uint64_t)size) * FREQUENT;
        ck_assert_double_eq_tol(below, expected, 1.5 + profile.size_error * expected);
        ck_assert_double_eq(entry->time_s, entry->count / 2);
        below += entry->count;
    }
    ck_assert_double_eq(below, SIZES + FREQUENT);
    ck_assert_double_lt(profile.size_error, 0.02);
    colltune_call frequent = bcast_of(size);
    ck_assert_ptr_nonnull(ct_workload_find(&profile.workload, &frequent));
    ct_workload_free(&profile.workload);
}

START_TEST(time_on_too_many_layouts_is_unlisted)
{
    for (int nodes = 1; nodes <= CT_TALLY_CELLS + 1; nodes++)
        ct_tally_add(&halves[0], &(colltune_call){COLLTUNE_BARRIER, {nodes, 2}, 0}, 0, 1, 1);
    ck_assert_int_eq(halves[0].cell_count, CT_TALLY_CELLS);
    ck_assert_double_eq(halves[0].unlisted_s, 2 * (CT_TALLY_CELLS + 1));
}

START_TEST(a_written_file_reads_back)
{
    ct_seed(_i);
    ct_profile written = {.workload.met_assumptions = 1, .broken_assumptions = 4, .ranks = 8};
    for (int i = 0; i < 50; i++)
        CT_APPEND(written.workload.entries,
                  (ct_workload_entry){bcast_of(ct_random(0, 1 << 30)),
                                      .count = ct_random(1, 999) / 8.0, ct_random_share()});
    ct_workload_settle(&written.workload);
    char *text = ct_profile_text(&written);
    ct_profile read;
    colltune_error error;
    ASSERT_OK(ct_profile_read(ct_temporary_file(text), &read, &error), error);
    char *again = ct_profile_text(&read);
    ck_assert(strcmp(again, text) == 0);
    ck_assert_uint_eq(read.workload.entries.count, written.workload.entries.count);
    ck_assert_uint_eq(read.workload.met_assumptions, 1);
    free(again);
    free(text);
    ct_workload_free(&read.workload);
    ct_workload_free(&written.workload);
}

START_TEST(a_typed_file_needs_only_calls_and_vouches_for_nothing)
{
    const char *text = "\xEF\xBB\xBF" FILE_WITH(
        BCAST("\"bytes\": 8, \"count\": 2") ",\r\n" BCAST("\"Bytes\": 8, \"Count\": 3"));
    ct_profile profile;
    colltune_error error;
    ASSERT_OK(ct_profile_read(ct_temporary_file(text), &profile, &error), error);
    ck_assert_uint_eq(profile.workload.entries.count, 1);
    ck_assert_double_eq(profile.workload.entries.items[0].count, 5);
    ck_assert_uint_eq(profile.workload.met_assumptions, 0);
    ct_workload_free(&profile.workload);
}

static const char *const REFUSED[][2] = {
    {"0 init", "not valid JSON"},
    {"{\"format\": \"colltune-table\"}", "not a workload"},
    {"{\"format\": \"colltune-workload\", \"version\": 2}", "newer colltune"},
    {FILE_WITH(BCAST("\"bytes\": 8, \"count\": 1") ", 7"), "call 2"},
    {FILE_WITH(BCAST("\"bytes\": 8.5, \"count\": 1")), "\"bytes\""},
    {FILE_WITH(BCAST("\"bytes\": 8")), "\"count\""},
    {FILE_WITH(BCAST("\"bytes\": 8, \"count\": 1, \"time_us\": -1")), "\"time_us\""},
    {FILE_WITH("{\"collective\": \"scan\", \"nodes\": 65536, \"ppn\": 65536}"), "\"ppn\""},
};

START_TEST(a_bad_file_is_refused_with_its_cause)
{
    ct_profile profile;
    colltune_error error;
    ck_assert_int_eq(ct_profile_read(ct_temporary_file(REFUSED[_i][0]), &profile, &error),
                     COLLTUNE_ERR_INPUT);
    ASSERT_SAYS(error, REFUSED[_i][1]);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_million_sizes_lose_no_call_and_leave_a_frequent_size_exact, 0, 2);
    tcase_add_test(tests, time_on_too_many_layouts_is_unlisted);
    tcase_add_loop_test(tests, a_written_file_reads_back, 0, 3);
    tcase_add_test(tests, a_typed_file_needs_only_calls_and_vouches_for_nothing);
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_cause, 0, CT_LENGTH(REFUSED));
}
