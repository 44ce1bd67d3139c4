#include "db/result/page.h"
#include "db/result/result.h"
#include "tuner/cli/command.h"
#include "tuner/publish/output.h"
#include "tuner/publish/sending.h"
#include "tuner/system/progress.h"

static const char *cluster;

static const ct_option OWN_OPTIONS[] = {
    {"cluster", "NAME", &cluster, ct_read_label, NULL, "what to call the cluster on this page"},
    {0},
};

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    cJSON *result = NULL;
    CT_TRY(ct_result_load(options->directory, &result, error));
    ct_result_rename(result, cluster);
    char *text = ct_json_line(result);
    ct_text_file page = {CT_REPORT_FILE, ct_report_page(text)};
    colltune_status status =
        ct_replace_files(options->directory, &(ct_text_files){&page, 1}, error);
    free(page.text);
    free(text);
    cJSON_Delete(result);
    CT_TRY(status);

    if (!ct_page_has_charts())
        ct_note("the report has no curves: colltune was built without Chart.js (libjs-chart.js)");
    cJSON *document = cJSON_CreateObject();
    ct_json_add_text(document, "report", ct_format("%s/" CT_REPORT_FILE, options->directory));
    if (options->json)
        ct_print_json(document);
    else
        puts(ct_member_text(document, "report"));
    cJSON_Delete(document);
    return COLLTUNE_OK;
}

const ct_command ct_report_command = {
    .name = "report",
    .synopsis = "",
    .purpose = "Write report.html from result.json",
    .details =
        "The page is one file, and opens offline. calibrate, tune and verify write both files\n"
        "themselves; this needs only result.json, and prints the page's path.\n",
    .examples = "  xdg-open \"$(colltune report)\"\n"
                "  colltune report --dir booster --cluster 'Booster partition'\n",
    .groups = CT_TAKES_JSON,
    .own_options = OWN_OPTIONS,
    .run = run,
};
