#include "db/dashboard/upload.h"
#include "db/result/page.h"
#include "db/result/result.h"
#include "src/core/memory.h"
#include "tests/unit/suite.h"

#include <string.h>

static const char RESULT[] =
    "{\"format\":\"colltune-result\",\"version\":1,\"cluster\":\"a\\\"[[\",\"mpi\":\"m\","
    "\"created\":\"2026-01-31T12:00:00Z\",\"colltune\":\"0\",\"timings\":1,\"assumptions\":[],"
    "\"warnings\":[],\"thinned\":[],\"headline\":{\"nodes\":2,\"ppn\":1},\"provenance\":[],"
    "\"parameters\":{},\"links\":[],\"faults\":[],\"verification\":{},\"decisions\":{},"
    "\"collectives\":[],\"files\":[{\"name\":\"a\",\"text\":\"b\"}]}";

/* Only the URL is read; nothing is sent. */
START_TEST(plain_http_is_for_loopback_only)
{
    static const char *const allowed[] = {"http://127.0.0.1:8470", "HTTP://LocalHost/",
                                          "http://[::1]:1", "http://127.8.9.10/api/runs",
                                          "https://example.org/a/"};
    static const char *const refused[] = {"http://example.org",
                                          "http://192.0.2.1",
                                          "http://[2001:db8::1]",
                                          "http://127.0.0.1.example.org",
                                          "http://localhost.example",
                                          "http://127.0.0.1@example.org",
                                          "ftp://127.0.0.1",
                                          "example.org:8470",
                                          ""};
    ct_endpoint destination;
    colltune_error error;
    for (size_t i = 0; i < CT_LENGTH(allowed); i++)
        ASSERT_OK(ct_endpoint_locate(&destination, allowed[i], &error), error);
    ck_assert_str_eq(destination.url, "https://example.org/a");
    for (size_t i = 0; i < CT_LENGTH(refused); i++)
        ck_assert_msg(ct_endpoint_locate(&destination, refused[i], &error) == COLLTUNE_ERR_USAGE,
                      "%s was taken", refused[i]);
}
END_TEST

START_TEST(a_damaged_result_is_refused_or_reads_back_the_same)
{
    static const char letters[] = "{}[]\",:\\0-e9 tn\xff";
    ct_seed(1);
    int taken = 0;
    for (int round = 0; round < 5000; round++) {
        size_t length =
            round % 8 == 1 ? (size_t)ct_random(1, sizeof RESULT - 1) : sizeof RESULT - 1;
        char *text = memcpy(ct_allocate(length, 1), RESULT, length);
        for (int k = round % 3; k > 0; k--)
            text[ct_random(0, (int)length - 1)] = letters[ct_random(0, sizeof letters - 1)];
        cJSON *result = NULL;
        cJSON *again = NULL;
        colltune_error error = {""};
        if (ct_result_parse(text, length, &result, &error) == COLLTUNE_OK) {
            char *printed = ct_json_line(result);
            ASSERT_OK(ct_result_parse(printed, strlen(printed), &again, &error), error);
            ck_assert(cJSON_Compare(result, again, true));
            free(printed);
            taken++;
        }
        ck_assert(!result == (*error.message != '\0'));
        cJSON_Delete(again);
        cJSON_Delete(result);
        free(text);
    }
    ck_assert(taken > 1000 && taken < 2500);
}
END_TEST

START_TEST(a_page_holds_its_scripts_and_none_of_a_results_markup)
{
    char *page = ct_report_page("{\"cluster\":\"<<b>x</script>\"}");
    ck_assert_ptr_nonnull(strstr(page, "\"\\u003c\\u003cb>x\\u003c/script>\"}</script>"));
    ck_assert_ptr_nonnull(strstr(page, ct_asset_text("report.js")));
    ck_assert_ptr_null(strstr(page, "<script src"));
    for (const ct_asset *asset = ct_assets; asset->name; asset++)
        if (!strstr(asset->name, ".html"))
            ck_assert_msg(!strcasestr(asset->text, "</script") && !strstr(asset->text, "<!--"),
                          "%s cannot stand inside a page", asset->name);
    free(page);
}
END_TEST

void ct_add_tests(TCase *tests)
{
    tcase_add_test(tests, plain_http_is_for_loopback_only);
    tcase_add_test(tests, a_damaged_result_is_refused_or_reads_back_the_same);
    tcase_add_test(tests, a_page_holds_its_scripts_and_none_of_a_results_markup);
}
