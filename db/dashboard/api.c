#include "db/dashboard/api.h"

#include "db/dashboard/listing.h"
#include "db/dashboard/metrics.h"
#include "db/dashboard/series.h"
#include "db/dashboard/upload.h"
#include "db/result/page.h"
#include "db/result/result.h"
#include "src/core/directory.h"
#include "src/core/lines.h"
#include "src/core/memory.h"
#include "src/core/units.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define API "/api/"
#define RUNS API "runs"
#define SERIES API "series/"
#define METRICS "/metrics"
#define BEARER "Bearer "
#define JSON "application/json"
#define HTML "text/html; charset=utf-8"

enum { USUAL_LIMIT = 100, MAX_LIMIT = 1000, MAX_ACCEPTANCE_BYTES = 4096 };

static const struct {
    const char *name, *file, *act;
} RIGHTS[CT_RIGHT_COUNT] = {
    [CT_MAY_UPLOAD] = {"upload", "upload.token", "an upload"},
    [CT_MAY_ACCEPT] = {"accept", "accept.token", "accepting a level"},
    [CT_MAY_READ] = {"read", "read.token", "reading"},
};

colltune_status ct_dashboard_open(const char *parent, ct_dashboard *dashboard,
                                  colltune_error *error)
{
    *dashboard = (ct_dashboard){.directory = ct_format("%s/dashboard", parent)};
    const char *directory = dashboard->directory;
    CT_TRY(ct_make_directories(parent, error));
    if (mkdir(directory, S_IRWXU) != 0 && errno != EEXIST)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot create the directory %s: %s", directory,
                       strerror(errno));
    char *path = ct_format("%s/dashboard.db", directory);
    /* An administrator may have made the directory, open to all. SQLite's other files get the mode
     * of this one, and it is SQLite that reports a failure. */
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0)
        close(file);
    colltune_status status = ct_archive_open(path, &dashboard->archive, error);
    free(path);
    CT_TRY(status);
    /* The read token is the last. */
    for (ct_right right = 0; right < CT_RIGHT_COUNT; right++)
        CT_TRY(ct_token_provide(directory, RIGHTS[right].file, &dashboard->tokens[right],
                                &dashboard->has_new_read_token, error));
    return COLLTUNE_OK;
}

void ct_dashboard_close(ct_dashboard *dashboard)
{
    ct_archive_close(dashboard->archive);
    free(dashboard->directory);
}

/* Takes over `json`. */
static ct_reply json_reply(int status, cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    ct_reply reply = {status, JSON, ct_format("%s\n", text), false};
    cJSON_free(text);
    cJSON_Delete(json);
    return reply;
}

ct_reply ct_refusal(int status, const char *cause)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "error", cause);
    return json_reply(status, json);
}

/* The cause names the server's paths, so it goes only to its log. */
static ct_reply store_failure(const colltune_error *error)
{
    fprintf(stderr, "colltune: %s\n", error->message);
    return ct_refusal(503, "the dashboard's store failed; its log has the cause");
}

/* The id in SERIES "ID" and then `ending`, or 0 for any other path. */
static int64_t series_in(const char *path, const char *ending)
{
    if (!ct_starts_with(path, SERIES))
        return 0;
    char *rest = NULL;
    int64_t series = strtoll(path + strlen(SERIES), &rest, 10);
    return strcmp(rest, ending) == 0 ? series : 0;
}

/* CT_RIGHT_COUNT for a request that no token allows. */
static ct_right right_needed(const ct_http_request *request)
{
    bool posts = strcmp(request->method, "POST") == 0;
    if (strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0)
        return CT_MAY_READ;
    if (posts && strcmp(request->path, RUNS) == 0)
        return CT_MAY_UPLOAD;
    if ((posts || strcmp(request->method, "DELETE") == 0) && series_in(request->path, "/accept"))
        return CT_MAY_ACCEPT;
    return CT_RIGHT_COUNT;
}

ct_reply ct_dashboard_admit(const ct_dashboard *dashboard, const ct_http_request *request)
{
    ct_right needed = right_needed(request);
    if (needed == CT_RIGHT_COUNT)
        return ct_refusal(405, "the dashboard takes GET, POST to " RUNS
                               ", and POST or DELETE to " SERIES "ID/accept");
    if (!ct_starts_with(request->path, API) && strcmp(request->path, METRICS) != 0)
        return (ct_reply){0};
    const char *offered = request->authorization;
    if (!offered || strncasecmp(offered, BEARER, strlen(BEARER)) != 0)
        return ct_refusal(401, "this needs a token, as in Authorization: Bearer TOKEN");
    offered += strlen(BEARER);
    offered += strspn(offered, " ");
    if (ct_token_matches(&dashboard->tokens[needed], offered))
        return (ct_reply){0};
    for (ct_right held = 0; held < CT_RIGHT_COUNT; held++) {
        if (ct_token_matches(&dashboard->tokens[held], offered)) {
            colltune_error cause;
            ct_error_set(&cause, "this is the %s token; %s needs the %s token", RIGHTS[held].name,
                         RIGHTS[needed].act, RIGHTS[needed].name);
            return ct_refusal(403, cause.message);
        }
    }
    return ct_refusal(401, "the token is not one of this dashboard's");
}

/* Takes over `json`. */
static ct_reply answer(colltune_status status, int code, cJSON *json, const colltune_error *error)
{
    if (status == COLLTUNE_OK)
        return json_reply(code, json);
    cJSON_Delete(json);
    return store_failure(error);
}

static size_t printed_length(const cJSON *json)
{
    char *text = ct_json_line(json);
    size_t length = strlen(text);
    free(text);
    return length;
}

/* Flags of setups that are no longer run can pile up, so the oldest are left out. */
static void fit_receipt(cJSON *receipt)
{
    cJSON *flags = ct_member(receipt, "drift");
    size_t length = printed_length(receipt);
    if (length < CT_MAX_RECEIPT_BYTES)
        return;
    cJSON_AddTrueToObject(receipt, "more_drift");
    for (length = printed_length(receipt); length >= CT_MAX_RECEIPT_BYTES;) {
        cJSON *oldest = flags->child;
        for (cJSON *each = oldest; each; each = each->next)
            if (strcmp(ct_member_text(each, "created"), ct_member_text(oldest, "created")) < 0)
                oldest = each;
        length -= printed_length(oldest);
        cJSON_Delete(cJSON_DetachItemViaPointer(flags, oldest));
    }
}

static ct_reply add_run(ct_archive *archive, const ct_http_request *request)
{
    colltune_error error;
    cJSON *result = NULL;
    if (ct_result_parse(request->body, request->body_bytes, &result, &error) != COLLTUNE_OK)
        return ct_refusal(400, error.message);
    int64_t run = 0;
    bool is_new = false;
    colltune_status status = ct_archive_add(archive, result, &run, &is_new, &error);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", (double)run);
    cJSON_AddBoolToObject(json, "new", is_new);
    if (status == COLLTUNE_OK)
        status = ct_archive_unlock(
            archive, ct_add_standing(ct_archive_lock(archive), ct_member_text(result, "cluster"),
                                     ct_member_text(result, "mpi"), json, &error));
    /* The upload token learns of flags, but reads nothing else. */
    cJSON_DeleteItemFromObject(json, "series");
    fit_receipt(json);
    cJSON_Delete(result);
    return answer(status, is_new ? 201 : 200, json, &error);
}

static ct_reply list_runs(ct_archive *archive, const ct_http_request *request, int limit)
{
    colltune_error error;
    int before = 0;
    if (request->before && ct_parse_int(request->before, 1, INT_MAX, &before, NULL) != COLLTUNE_OK)
        return ct_refusal(400, "before must be the id of a run");
    if (request->mpi && !request->cluster)
        return ct_refusal(400, "mpi needs a cluster");
    cJSON *json = cJSON_CreateObject();
    cJSON *rows = cJSON_AddArrayToObject(json, "runs");
    ct_run_filter filter = {request->cluster, request->mpi, before, limit + 1};
    colltune_status status =
        ct_archive_unlock(archive, ct_list_runs(ct_archive_lock(archive), &filter, rows, &error));
    cJSON_AddBoolToObject(json, "more", cJSON_GetArraySize(rows) > limit);
    cJSON_DeleteItemFromArray(rows, limit);
    return answer(status, 200, json, &error);
}

static ct_reply list_clusters(ct_archive *archive, const ct_http_request *request)
{
    colltune_error error;
    cJSON *json = cJSON_CreateObject();
    cJSON *rows = cJSON_AddArrayToObject(json, "clusters");
    colltune_status status =
        ct_archive_unlock(archive, ct_list_clusters(ct_archive_lock(archive), request->cluster,
                                                    request->mpi, rows, &error));
    if (status != COLLTUNE_OK || strcmp(request->path, METRICS) != 0)
        return answer(status, 200, json, &error);
    ct_reply reply = {200, CT_METRICS_TYPE, ct_metrics_text(rows), false};
    cJSON_Delete(json);
    return reply;
}

static ct_reply show_series(ct_archive *archive, int64_t series, int limit)
{
    colltune_error error;
    cJSON *json = cJSON_CreateObject();
    colltune_status status = ct_archive_unlock(
        archive, ct_add_history(ct_archive_lock(archive), series, limit, json, &error));
    if (status != COLLTUNE_OK || json->child)
        return answer(status, 200, json, &error);
    cJSON_Delete(json);
    return ct_refusal(404, "there is no such series");
}

/* NULL if nothing is wrong with it. */
static const char *fault_of_acceptance(const cJSON *body)
{
    const cJSON *note = ct_member(body, "note");
    double run = ct_member_number(body, "run");
    if (!cJSON_IsObject(body))
        return "the body must be empty, or JSON such as {\"run\": 7, \"note\": \"new switch\"}";
    if (ct_member(body, "run") && !(run >= 1 && run <= INT_MAX && run == (int)run))
        return "run must be the id of a run";
    if (note && !(cJSON_IsString(note) && ct_is_label(note->valuestring)))
        return "note must be one line of UTF-8 text, of 1 to 200 bytes";
    return NULL;
}

static ct_reply change_acceptance(ct_archive *archive, int64_t series, bool undoes,
                                  const cJSON *body)
{
    colltune_error error;
    bool was_found = false;
    int64_t run = ct_member(body, "run") ? (int64_t)ct_member_number(body, "run") : 0;
    const char *note = cJSON_GetStringValue(ct_member(body, "note"));
    const ct_sql *db = ct_archive_lock(archive);
    colltune_status status = undoes ? ct_undo_acceptance(db, series, &was_found, &error)
                                    : ct_accept_level(db, series, run, note, &was_found, &error);
    if (ct_archive_unlock(archive, status) == COLLTUNE_OK && !was_found)
        return ct_refusal(404, undoes ? "there is no such series, or it has no acceptance"
                                      : "there is no such series, or the run is not in it");
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "series", (double)series);
    return answer(status, 200, json, &error);
}

static ct_reply accept_level(ct_archive *archive, const ct_http_request *request)
{
    cJSON *body = NULL;
    if (request->body_bytes <= MAX_ACCEPTANCE_BYTES)
        body = request->body_bytes ? cJSON_ParseWithLength(request->body, request->body_bytes)
                                   : cJSON_CreateObject();
    const char *fault = fault_of_acceptance(body);
    ct_reply reply = fault ? ct_refusal(400, fault)
                           : change_acceptance(archive, series_in(request->path, "/accept"),
                                               strcmp(request->method, "DELETE") == 0, body);
    cJSON_Delete(body);
    return reply;
}

static ct_reply tuning_file(const char *result_text, const char *name)
{
    cJSON *result = cJSON_Parse(result_text);
    const cJSON *file = ct_find_row(ct_member(result, "files"), "name", name);
    ct_reply reply = file ? (ct_reply){200, "text/plain; charset=utf-8",
                                       ct_format("%s", ct_member_text(file, "text")), true}
                          : ct_refusal(404, "the run has no file of this name");
    cJSON_Delete(result);
    return reply;
}

/* `path` is "ID", "ID/report.html" or "ID/files/NAME". */
static ct_reply show_run(ct_archive *archive, const char *path)
{
    colltune_error error;
    char *part = NULL;
    char *text = NULL;
    if (ct_archive_fetch(archive, strtoll(path, &part, 10), &text, &error) != COLLTUNE_OK)
        return store_failure(&error);
    if (!text)
        return ct_refusal(404, "there is no such run");
    if (!*part)
        return (ct_reply){200, JSON, text, false};
    ct_reply reply;
    if (strcmp(part, "/" CT_REPORT_FILE) == 0)
        reply = (ct_reply){200, HTML, ct_report_page(text), true};
    else if (ct_starts_with(part, "/files/"))
        reply = tuning_file(text, part + strlen("/files/"));
    else
        reply = ct_refusal(404, "a run has only " CT_REPORT_FILE " and files/NAME");
    free(text);
    return reply;
}

/* The page's own files hold no data, and so need no token. */
static ct_reply asset(const char *path)
{
    const char *name = strcmp(path, "/") == 0 ? "dashboard.html" : path + (*path == '/');
    const char *text = strcmp(name, CT_REPORT_FILE) != 0 ? ct_asset_text(name) : NULL;
    if (!text)
        return ct_refusal(404, "there is nothing at this path");
    const char *type = strstr(name, ".css")  ? "text/css; charset=utf-8"
                       : strstr(name, ".js") ? "text/javascript; charset=utf-8"
                                             : HTML;
    return (ct_reply){200, type, ct_format("%s", text), false};
}

ct_reply ct_dashboard_answer(const ct_dashboard *dashboard, const ct_http_request *request)
{
    ct_archive *archive = dashboard->archive;
    const char *path = request->path;
    int limit = USUAL_LIMIT;
    if (right_needed(request) == CT_MAY_UPLOAD)
        return add_run(archive, request);
    if (right_needed(request) == CT_MAY_ACCEPT)
        return accept_level(archive, request);
    if (request->limit && ct_parse_int(request->limit, 1, MAX_LIMIT, &limit, NULL) != COLLTUNE_OK)
        return ct_refusal(400, "limit must be a whole number from 1 to 1000");
    if (strcmp(path, RUNS) == 0)
        return list_runs(archive, request, limit);
    if (strcmp(path, API "clusters") == 0 || strcmp(path, METRICS) == 0)
        return list_clusters(archive, request);
    if (ct_starts_with(path, RUNS "/"))
        return show_run(archive, path + strlen(RUNS "/"));
    if (ct_starts_with(path, SERIES))
        return show_series(archive, series_in(path, ""), limit);
    return asset(path);
}
