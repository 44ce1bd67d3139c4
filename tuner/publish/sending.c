#include "tuner/publish/sending.h"

#include "db/result/result.h"
#include "src/core/lines.h"
#include "src/core/memory.h"
#include "tuner/system/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

colltune_status ct_read_label(const char *text, void *field, colltune_error *error)
{
    if (!ct_is_label(text))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "a name is one line of UTF-8, of 1 to %d bytes",
                       CT_MAX_LABEL_BYTES);
    return ct_read_text(text, field, error);
}

static const char *or_variable(const char *value, const char *name)
{
    value = value ? value : getenv(name);
    return value && *value ? value : NULL;
}

static colltune_status find_token(const char *file, ct_token *token, colltune_error *error)
{
    const char *text = or_variable(NULL, CT_TOKEN_VARIABLE);
    if (text && !file)
        return ct_token_parse(text, CT_TOKEN_VARIABLE, token, error);
    if (!file)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "an upload needs the dashboard's upload token, in --token-file FILE or in "
                       "the variable " CT_TOKEN_VARIABLE);
    /* What was typed may be the token itself. */
    if (access(file, R_OK) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "cannot read the file that --token-file names: %s", strerror(errno));
    return ct_token_read(file, token, error);
}

colltune_status ct_sending_destination(const ct_sending *asked, ct_endpoint *destination,
                                       colltune_error *error)
{
    CT_TRY(ct_endpoint_locate(destination, asked->url, error));
    CT_TRY(find_token(asked->token_file, &destination->token, error));
    const char *ca_file =
        or_variable(or_variable(asked->ca_file, "CURL_CA_BUNDLE"), "SSL_CERT_FILE");
    if (ca_file && !destination->plain && access(ca_file, R_OK) != 0)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "cannot read the certificate authority %s: %s",
                       ca_file, strerror(errno));
    destination->ca_file = ca_file;
    return COLLTUNE_OK;
}

void ct_withhold_token(void)
{
    unsetenv(CT_TOKEN_VARIABLE);
}

colltune_status ct_send_result(const ct_endpoint *destination, const ct_patience *patience,
                               const char *directory, const char *cluster, ct_receipt *receipt,
                               colltune_error *error)
{
    cJSON *result = NULL;
    CT_TRY(ct_result_load(directory, &result, error));
    ct_result_rename(result, cluster);
    char *text = ct_json_line(result);
    cJSON_Delete(result);
    colltune_status status = ct_upload(destination, patience, text, receipt, error);
    free(text);
    return status;
}

static void note_flag(const cJSON *flag)
{
    const char *state = ct_member_text(flag, "state");
    const char *since = ct_member_text(flag, "since");
    const char *setup = ct_member_text(flag, "setup");
    char *line = ct_format(
        "drift: %s is %g, %+.0f%% from its baseline of %g: %s %s%.10s%s (series %.0f%s%s)",
        ct_member_text(flag, "figure"), ct_member_number(flag, "value"),
        100 * ct_member_number(flag, "change"), ct_member_number(flag, "baseline"),
        cJSON_IsTrue(ct_member(flag, "worse")) ? "worse" : "better",
        *since ? "since " : "for a long time", since,
        strcmp(state, "unconfirmed") == 0  ? ", in one run so far"
        : strcmp(state, "recovering") == 0 ? ", but recovering"
                                           : "",
        ct_member_number(flag, "series"), *setup ? ": " : "", setup);
    ct_mask_controls(line, "");
    ct_note("%s", line);
    free(line);
}

void ct_note_drift(const cJSON *drift)
{
    for (const cJSON *flag = drift ? drift->child : NULL; flag; flag = flag->next)
        note_flag(flag);
}

void ct_note_retry(const char *cause, double pause_s)
{
    ct_note("%s; trying again in %.1f s", cause, pause_s);
}
