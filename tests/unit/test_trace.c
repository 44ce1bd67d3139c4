#include "db/trace/workload.h"
#include "tests/unit/suite.h"

#include <string.h>
#include <unistd.h>

static double count_of(const ct_workload *workload, colltune_collective collective, uint64_t bytes)
{
    const ct_workload_entry *entry =
        ct_workload_find(workload, &(colltune_call){collective, {2, 2}, bytes});
    return entry ? entry->count : 0;
}

START_TEST(a_trace_is_a_workload_in_colltunes_sizes)
{
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    for (int rank = 0; rank < 4; rank++) {
        fprintf(out, "%d init\n%d send 0 0 1\n", rank, rank);
        for (int i = 0; i < 3000; i++)
            fprintf(out, "%d allReduce 5e1 0 0\n", rank);
        fprintf(out, "%d barrier\n%d scatter %d 3 1 1 1\n", rank, rank, rank == 1 ? 3 : 0);
        fprintf(out, "%d allgatherv %d 1 2 3 6 1 1\n", rank, rank + 1);
        fprintf(out, "%d reducescatter 1 2 3 4 0 1\n%d reducescatter 0 0 0 0 0 0 0 1\n", rank,
                rank);
        fprintf(out, "%d alltoallv 0 %d 0 0 0 0 %s 1 1\n", rank, 5, rank ? "0 0 0 0" : "5 5 5 5");
        fprintf(out, rank == 2 ? "%d gather 2 2 2 0 0\n" : "%d gather 2 2 0 0\n", rank);
    }
    fclose(out);
    const char *path = ct_temporary_file(text);
    ct_workload workload;
    ck_assert(ct_looks_like_trace(path));
    ck_assert_int_eq(ct_trace_read_workload(path, 3, &workload, NULL), COLLTUNE_OK);
    ck_assert_uint_eq(workload.entries.count, 8);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_ALLREDUCE, 400), 3000);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_BARRIER, 0), 1);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_SCATTER, 12), 1);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_ALLGATHERV, 12), 1);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_REDUCE_SCATTER, 40), 1);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_REDUCE_SCATTER_BLOCK, 112), 1);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_ALLTOALLV, 20), 1);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_GATHER, 16), 1);
    ct_workload_free(&workload);
    free(text);
}
END_TEST

START_TEST(only_blocking_collectives_count_and_an_alltoallw_by_its_bytes)
{
    char *text = NULL;
    FILE *out = ct_text_stream(&text);
    for (int rank = 0; rank < 4; rank++) {
        fprintf(out, "%d ibarrier\n%d Win_fence\n%d Startall\n", rank, rank, rank);
        fprintf(out, "%d alltoallv 28 1 1 1 1 28 1 1 1 1 1 1\n", rank);
    }
    fclose(out);
    ct_workload workload;
    ck_assert_int_eq(ct_trace_read_workload(ct_temporary_file(text), 2, &workload, NULL),
                     COLLTUNE_OK);
    ck_assert_uint_eq(workload.entries.count, 1);
    ck_assert_double_eq(count_of(&workload, COLLTUNE_ALLTOALLV, 7), 1);
    ct_workload_free(&workload);
    free(text);
}
END_TEST

START_TEST(ranks_that_disagree_make_no_workload)
{
    const char *path = ct_temporary_file("0 bcast 4\n1 bcast 8\n");
    ct_workload workload;
    colltune_error error;
    ck_assert_int_eq(ct_trace_read_workload(path, 1, &workload, &error), COLLTUNE_ERR_INPUT);
    ASSERT_SAYS(error, "disagree");
    ct_workload_free(&workload);
}
END_TEST

START_TEST(only_traces_look_like_traces)
{
    static const char *const others[] = {"", "{\"format\": 1}\n", "collective,bytes\n", "1 2 3\n",
                                         "/\n"};
    for (size_t i = 0; i < CT_LENGTH(others); i++)
        ck_assert(!ct_looks_like_trace(ct_temporary_file(others[i])));
    const char *path = ct_temporary_file("\xEF\xBB\xBF# title\r\n\r\np0 init\r\n");
    ck_assert(ct_looks_like_trace(path));
    char list[] = "/tmp/colltune-list-XXXXXX";
    int file = mkstemp(list);
    dprintf(file, "%s\n", path);
    close(file);
    bool list_looks_like_one = ct_looks_like_trace(list);
    unlink(list);
    ck_assert(list_looks_like_one);
}
END_TEST

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_trace_is_a_workload_in_colltunes_sizes);
    tcase_add_test(tests, only_blocking_collectives_count_and_an_alltoallw_by_its_bytes);
    tcase_add_test(tests, ranks_that_disagree_make_no_workload);
    tcase_add_test(tests, only_traces_look_like_traces);
}
