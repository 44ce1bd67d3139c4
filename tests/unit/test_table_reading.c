#include "src/core/memory.h"
#include "src/table/json_scan.h"
#include "src/table/load.h"
#include "tests/unit/suite.h"

/* Its members come in another order than colltune writes, and in other spellings. */
static const char BODY[] =
    "\"selector\": {\"bc\\u0061st\": {\"predictions\": [], \"blocks\": [{\"rules\": [\r\n"
    " {\"basis\": \"measured\", \"algorithm\": \"default\", \"from_bytes\": -0.0},\r\n"
    " {\"note\": [{\"from_bytes\": 1}, null, \"]}\\\"\"], \"from_bytes\": 4.096E+3,\r\n"
    "  \"algorithm\": \"colltune.pipeline\", \"segment\": 5120e-1, \"basis\": \"measured\"}],\r\n"
    " \"from_ranks\": 1, \"from_ppn\": 1}]}}, \"library\": {}, \"assumptions\": [],\r\n"
    " \"mpi\": \"openmpi-4.1.4\", \"version\": 2, \"format\": \"colltune-table\"}\r\n";

static colltune_status keep_last(void *last, colltune_collective collective, const ct_block *block,
                                 const ct_rule *rule, colltune_error *error)
{
    (void)error;
    ck_assert(collective == COLLTUNE_BCAST && block->rule_count == 2 && block->from_ppn == 1);
    *(ct_rule *)last = *rule;
    return COLLTUNE_OK;
}

START_TEST(the_edge_of_the_window_may_fall_anywhere)
{
    for (int edge = 0; edge < (int)sizeof BODY; edge++) {
        char *text = ct_format("\xEF\xBB\xBF{%*s%s", CT_JSON_WINDOW_BYTES - 4 - edge, "", BODY);
        colltune_table head = {0};
        ct_rule last = {0};
        colltune_error error;
        ASSERT_OK(ct_table_visit_selector(ct_temporary_file(text), keep_last, &last, &head, &error),
                  error);
        ck_assert_str_eq(head.mpi, "openmpi-4.1.4");
        ck_assert_str_eq(last.decision.choice.algorithm, "colltune.pipeline");
        ck_assert(last.from_bytes == 4096 && last.decision.choice.segment_bytes == 512);
        free(text);
    }
}

static void assert_refused(const char *text, const char *complaint)
{
    colltune_table *table = NULL;
    colltune_error error;
    ck_assert_int_eq(colltune_table_load(ct_temporary_file(text), &table, &error),
                     COLLTUNE_ERR_INPUT);
    ASSERT_SAYS(error, complaint);
}

START_TEST(a_table_that_is_cut_short_anywhere_is_refused)
{
    for (int length = 0; length < (int)sizeof BODY - 3; length++) {
        char *text = ct_format("{%.*s", length, BODY);
        assert_refused(text, "not valid JSON");
        free(text);
    }
}

START_TEST(what_is_no_json_is_refused_with_its_place)
{
    assert_refused("{\n \"a\": x}", "line 2, column 7");
    assert_refused("{\"a\": [1,]}", "line 1, column 10");
    assert_refused("{\"a\": \"\\x\"}", "line 1, column 9");
    assert_refused("{} {}", "line 1, column 4");
    char deep[100001] = "";
    memset(deep, '[', sizeof deep - 1);
    assert_refused(deep, "line 1, column 1001");
}

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, the_edge_of_the_window_may_fall_anywhere);
    tcase_add_test(tests, a_table_that_is_cut_short_anywhere_is_refused);
    tcase_add_test(tests, what_is_no_json_is_refused_with_its_place);
}
