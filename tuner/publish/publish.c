#include "tuner/publish/publish.h"

#include "db/result/page.h"
#include "db/result/result.h"
#include "tuner/publish/document.h"
#include "tuner/publish/sending.h"
#include "tuner/system/progress.h"

/* An allocation is too dear to spend on waiting for a dashboard. */
enum { ATTEMPTS = 3, TIMEOUT_S = 10 };

static ct_sending asked;
static ct_endpoint destination;

const ct_option ct_publish_options[] = {
    {"upload", "URL", &asked.url, ct_read_text, NULL, "also send the result to this dashboard"},
    CT_SENDING_OPTIONS(asked),
    {0},
};

colltune_status ct_check_publish_options(colltune_error *error)
{
    colltune_status status =
        asked.url ? ct_sending_destination(&asked, &destination, error) : COLLTUNE_OK;
    ct_withhold_token();
    return status;
}

colltune_status ct_publish(const ct_summary *summary, colltune_error *error)
{
    const char *directory = summary->tuning->site->directory;
    cJSON *earlier = NULL;
    ct_result_load(directory, &earlier, NULL);
    cJSON *result = cJSON_CreateObject();
    colltune_status status = ct_fill_result(result, summary, earlier, asked.cluster, error);
    if (status == COLLTUNE_OK) {
        char *text = ct_json_line(result);
        ct_text_files files = {0};
        CT_APPEND(files, (ct_text_file){CT_RESULT_FILE, ct_format("%s\n", text)});
        CT_APPEND(files, (ct_text_file){CT_REPORT_FILE, ct_report_page(text)});
        status = ct_replace_files(directory, &files, error);
        ct_text_files_free(&files);
        free(text);
    }
    cJSON_Delete(result);
    cJSON_Delete(earlier);
    return status;
}

void ct_upload_if_asked(const ct_site *site)
{
    if (!asked.url)
        return;
    fflush(stdout);
    colltune_error error;
    ct_receipt receipt;
    ct_patience patience = {ATTEMPTS, TIMEOUT_S, ct_note_retry};
    if (ct_send_result(&destination, &patience, site->directory, NULL, &receipt, &error) ==
        COLLTUNE_OK) {
        ct_note("uploaded: " CT_RUN_LINK, destination.url, receipt.run);
        ct_note_drift(receipt.drift);
        cJSON_Delete(receipt.drift);
        return;
    }
    char *directory = ct_shell_word(site->directory);
    char *url = ct_shell_word(destination.url);
    ct_note("%s", error.message);
    ct_note("the result is kept; send it later with colltune upload --dir %s %s", directory, url);
    free(url);
    free(directory);
}
