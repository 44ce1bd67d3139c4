#include "tuner/cli/command.h"
#include "tuner/publish/output.h"
#include "tuner/publish/sending.h"
#include "tuner/system/progress.h"

#include <stdlib.h>

enum { ATTEMPTS = 6, EXIT_DRIFT = 3 };

static ct_sending asked;
static double timeout_s;
static bool fails_on_drift;

static const ct_option OWN_OPTIONS[] = {
    CT_SENDING_OPTIONS(asked),
    {"timeout", "TIME", &timeout_s, ct_read_duration, "2m", "when to give up, retries included"},
    {"fail-on-drift", NULL, &fails_on_drift, ct_read_flag, NULL,
     "exit with 3 if this cluster and MPI have drifted"},
    {0},
};

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    asked.url = options->operands[0];
    ct_endpoint destination = {0};
    ct_receipt receipt = {0};
    CT_TRY(ct_sending_destination(&asked, &destination, error));
    CT_TRY(ct_send_result(&destination, &(ct_patience){ATTEMPTS, timeout_s, ct_note_retry},
                          options->directory, asked.cluster, &receipt, error));
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "id", (double)receipt.run);
    cJSON_AddBoolToObject(document, "new", receipt.is_new);
    ct_json_add_text(document, "link", ct_format(CT_RUN_LINK, destination.url, receipt.run));
    cJSON_AddItemToObject(document, "drift", receipt.drift);
    if (receipt.has_more_drift)
        cJSON_AddTrueToObject(document, "more_drift");
    if (!receipt.is_new)
        ct_note("the dashboard had this result already");
    if (options->json)
        ct_print_json(document);
    else
        puts(cJSON_GetObjectItem(document, "link")->valuestring);
    fflush(stdout);
    ct_note_drift(receipt.drift);
    if (receipt.has_more_drift)
        ct_note("drift: the dashboard shows further flags, of earlier runs");
    bool is_judged = cJSON_IsArray(receipt.drift);
    bool has_drifted = is_judged && receipt.drift->child;
    cJSON_Delete(document);
    if (fails_on_drift && !is_judged)
        return CT_FAIL(error, COLLTUNE_ERR_RUN,
                       "the result is stored, but the dashboard is too old to say whether it has "
                       "drifted; upgrade its colltune");
    if (fails_on_drift && has_drifted)
        exit(EXIT_DRIFT);
    return COLLTUNE_OK;
}

const ct_command ct_upload_command = {
    .name = "upload",
    .synopsis = " URL",
    .purpose = "Send the latest result to a dashboard",
    .details = "It prints the run's link, and on standard error each figure that has drifted.\n"
               "Sending a result twice stores it once. The URL is https, or http to this machine.\n"
               "https_proxy and no_proxy are honoured.\n",
    .examples = "  colltune upload --token-file ~/upload.token https://dashboard.example.org:8470\n"
                "  colltune upload --token-file colltune-out/dashboard/upload.token \\\n"
                "      --cluster test-rack http://127.0.0.1:8470\n",
    .groups = CT_TAKES_JSON,
    .own_options = OWN_OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
