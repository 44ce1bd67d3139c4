#include "db/dashboard/api.h"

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
#define BEARER "Bearer "
#define JSON "application/json"
#define HTML "text/html; charset=utf-8"

enum { USUAL_LIMIT = 100, MAX_LIMIT = 1000 };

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
    CT_TRY(ct_token_provide(directory, CT_UPLOAD_TOKEN_FILE, &dashboard->upload_token,
                            &(bool){false}, error));
    return ct_token_provide(directory, CT_READ_TOKEN_FILE, &dashboard->read_token,
                            &dashboard->has_new_read_token, error);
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

static bool is_upload(const ct_http_request *request)
{
    return strcmp(request->method, "POST") == 0 && strcmp(request->path, RUNS) == 0;
}

ct_reply ct_dashboard_admit(const ct_dashboard *dashboard, const ct_http_request *request)
{
    bool uploads = is_upload(request);
    if (!uploads && strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return ct_refusal(405, "the dashboard takes GET, and POST to " RUNS);
    if (!ct_starts_with(request->path, API))
        return (ct_reply){0};
    const char *offered = request->authorization;
    if (!offered || strncasecmp(offered, BEARER, strlen(BEARER)) != 0)
        return ct_refusal(401, "this needs a token, as in Authorization: Bearer TOKEN");
    offered += strlen(BEARER);
    offered += strspn(offered, " ");
    bool may_read = ct_token_matches(&dashboard->read_token, offered);
    bool may_upload = ct_token_matches(&dashboard->upload_token, offered);
    if (uploads ? may_upload : may_read)
        return (ct_reply){0};
    if (may_read || may_upload)
        return ct_refusal(403, uploads ? "this is the read token; an upload needs the upload token"
                                       : "this is the upload token; reading needs the read token");
    return ct_refusal(401, "the token is not one of this dashboard's");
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
    cJSON_Delete(result);
    if (status != COLLTUNE_OK)
        return store_failure(&error);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", (double)run);
    cJSON_AddBoolToObject(json, "new", is_new);
    return json_reply(is_new ? 201 : 200, json);
}

static ct_reply listing(colltune_status status, cJSON *json, const colltune_error *error)
{
    if (status == COLLTUNE_OK)
        return json_reply(200, json);
    cJSON_Delete(json);
    return store_failure(error);
}

static ct_reply list_runs(ct_archive *archive, const ct_http_request *request)
{
    colltune_error error;
    int limit = USUAL_LIMIT;
    int before = 0;
    if (request->limit && ct_parse_int(request->limit, 1, MAX_LIMIT, &limit, NULL) != COLLTUNE_OK)
        return ct_refusal(400, "limit must be a whole number from 1 to 1000");
    if (request->before && ct_parse_int(request->before, 1, INT_MAX, &before, NULL) != COLLTUNE_OK)
        return ct_refusal(400, "before must be the id of a run");
    cJSON *json = cJSON_CreateObject();
    cJSON *rows = cJSON_AddArrayToObject(json, "runs");
    ct_run_filter filter = {request->cluster, before, limit + 1};
    colltune_status status = ct_archive_list_runs(archive, &filter, rows, &error);
    cJSON_AddBoolToObject(json, "more", cJSON_GetArraySize(rows) > limit);
    cJSON_DeleteItemFromArray(rows, limit);
    return listing(status, json, &error);
}

static ct_reply list_clusters(ct_archive *archive)
{
    colltune_error error;
    cJSON *json = cJSON_CreateObject();
    cJSON *rows = cJSON_AddArrayToObject(json, "clusters");
    return listing(ct_archive_list_clusters(archive, rows, &error), json, &error);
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
    if (is_upload(request))
        return add_run(dashboard->archive, request);
    if (strcmp(request->path, RUNS) == 0)
        return list_runs(dashboard->archive, request);
    if (strcmp(request->path, API "clusters") == 0)
        return list_clusters(dashboard->archive);
    if (ct_starts_with(request->path, RUNS "/"))
        return show_run(dashboard->archive, request->path + strlen(RUNS "/"));
    return asset(request->path);
}
