#include "db/dashboard/upload.h"

#include "db/dashboard/address.h"
#include "src/core/json.h"
#include "src/core/lines.h"
#include "src/core/memory.h"

#include <curl/curl.h>
#include <math.h>
#include <string.h>
#include <time.h>

#define RUNS_PATH "/api/runs"
#define MISUSE(error, ...) CT_FAIL(error, COLLTUNE_ERR_USAGE, __VA_ARGS__)

enum { CONNECT_TIMEOUT_S = 10, STALL_TIMEOUT_S = 20 };
static const double FIRST_PAUSE_S = 0.5;

static bool has_part(CURLU *url, CURLUPart part)
{
    char *text = NULL;
    curl_url_get(url, part, &text, 0);
    bool has = text && *text;
    curl_free(text);
    return has;
}

static void cut_ending(char *text, const char *ending)
{
    size_t length = strlen(text);
    if (length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0)
        text[length - strlen(ending)] = '\0';
}

/* The messages do not quote the URL, which may hold a secret. */
static colltune_status locate(ct_endpoint *destination, CURLU *url, colltune_error *error)
{
    if (has_part(url, CURLUPART_USER) || has_part(url, CURLUPART_PASSWORD) ||
        has_part(url, CURLUPART_QUERY) || has_part(url, CURLUPART_FRAGMENT))
        return MISUSE(error, "the URL must have no user, ? or # part, since others can read a "
                             "command line. A token goes in --token-file or COLLTUNE_TOKEN");
    char *whole = NULL;
    char *host = NULL;
    curl_url_get(url, CURLUPART_URL, &whole, 0);
    curl_url_get(url, CURLUPART_HOST, &host, 0);
    bool fits = whole && snprintf(destination->url, CT_URL_SIZE, "%s", whole) < CT_URL_SIZE;
    bool local = host && ct_host_is_loopback(host);
    curl_free(whole);
    curl_free(host);
    destination->plain = ct_starts_with(destination->url, "http://");
    if (!destination->plain && !ct_starts_with(destination->url, "https://"))
        return MISUSE(error, "the URL must start with https://");
    if (!fits)
        return MISUSE(error, "the URL is longer than %d letters", CT_URL_SIZE - 1);
    if (destination->plain && !local)
        return MISUSE(error, "a token goes over plain HTTP only to loopback; use https://");
    cut_ending(destination->url, "/");
    cut_ending(destination->url, RUNS_PATH);
    return COLLTUNE_OK;
}

colltune_status ct_endpoint_locate(ct_endpoint *destination, const char *url, colltune_error *error)
{
    CURLU *parts = curl_url();
    colltune_status status =
        curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK
            ? locate(destination, parts, error)
            : MISUSE(error, "the URL must be like https://dashboard.example.org:8470");
    curl_url_cleanup(parts);
    return status;
}

typedef struct {
    CURL *curl;
    char cause[CURL_ERROR_SIZE];
    char answer[CT_MAX_RECEIPT_BYTES];
    size_t answer_length;
} transfer;

typedef enum { STORED, TRY_AGAIN, REFUSED } outcome;

static size_t keep_answer(const char *bytes, size_t size, size_t count, void *context)
{
    transfer *t = context;
    size_t room = sizeof t->answer - t->answer_length;
    size_t kept = size * count < room ? size * count : room;
    memcpy(t->answer + t->answer_length, bytes, kept);
    t->answer_length += kept;
    return size * count;
}

/* What a server says goes to a terminal. */
static void make_printable(char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

static outcome read_answer(const transfer *t, ct_receipt *receipt, colltune_error *error)
{
    long code = 0;
    const char *elsewhere = NULL;
    curl_easy_getinfo(t->curl, CURLINFO_RESPONSE_CODE, &code);
    curl_easy_getinfo(t->curl, CURLINFO_REDIRECT_URL, &elsewhere);
    cJSON *answer = cJSON_ParseWithLength(t->answer, t->answer_length);
    double run = ct_member_number(answer, "id");
    const char *said = ct_member_text(answer, "error");
    bool stored = (code == 200 || code == 201) && run >= 1 && run < 0x1p53;
    if (stored)
        *receipt =
            (ct_receipt){(int64_t)run, code == 201, cJSON_DetachItemFromObject(answer, "drift"),
                         cJSON_IsTrue(ct_member(answer, "more_drift"))};
    else if (elsewhere)
        ct_error_set(error, "it redirects to %.200s, and a token follows no redirect", elsewhere);
    else if (code < 300)
        ct_error_set(error, "HTTP %ld, but the answer is not a colltune dashboard's", code);
    else
        ct_error_set(error, "HTTP %ld%s%.400s", code, *said ? ": " : "", said);
    cJSON_Delete(answer);
    if (stored)
        return STORED;
    return code == 408 || code == 429 || (code >= 500 && code != 501) ? TRY_AGAIN : REFUSED;
}

static outcome attempt(transfer *t, double timeout_s, ct_receipt *receipt, colltune_error *error)
{
    t->answer_length = 0;
    curl_easy_setopt(t->curl, CURLOPT_TIMEOUT_MS, (long)fmin(fmax(1, 1e3 * timeout_s), 1e9));
    CURLcode code = curl_easy_perform(t->curl);
    if (code == CURLE_OK)
        return read_answer(t, receipt, error);
    bool untrusted = code == CURLE_PEER_FAILED_VERIFICATION;
    ct_error_set(error, "%s%s", *t->cause ? t->cause : curl_easy_strerror(code),
                 untrusted ? ". If the site has its own authority, give --ca-file"
                 : code == CURLE_SSL_CONNECT_ERROR
                     ? ". A dashboard without --tls-cert speaks only http://"
                     : "");
    return untrusted || code == CURLE_SSL_CACERT_BADFILE ? REFUSED : TRY_AGAIN;
}

static struct timespec now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time;
}

static double seconds_since(struct timespec start)
{
    struct timespec end = now();
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

/* The scatter keeps jobs that failed together from coming back together. */
static double pause_after(const transfer *t, int attempts)
{
    curl_off_t asked_s = 0;
    curl_easy_getinfo(t->curl, CURLINFO_RETRY_AFTER, &asked_s);
    double scatter = 1 + (double)(now().tv_nsec / 1000 % 256) / 1024;
    return fmax((double)asked_s, ldexp(FIRST_PAUSE_S, attempts - 1) * scatter);
}

static colltune_status insist(transfer *t, const ct_patience *patience, ct_receipt *receipt,
                              colltune_error *error)
{
    struct timespec start = now();
    for (int attempts = 1;; attempts++) {
        colltune_error cause = {""};
        outcome got = attempt(t, patience->timeout_s - seconds_since(start), receipt, &cause);
        make_printable(cause.message);
        if (got == STORED)
            return COLLTUNE_OK;
        double left_s = patience->timeout_s - seconds_since(start);
        if (got == REFUSED || attempts == patience->attempts || left_s < FIRST_PAUSE_S)
            return CT_FAIL(error, COLLTUNE_ERR_IO, "%s", cause.message);
        double pause_s = pause_after(t, attempts);
        if (pause_s >= left_s)
            return CT_FAIL(error, COLLTUNE_ERR_IO, "%s; the next try, in %.0f s, would be too late",
                           cause.message, ceil(pause_s));
        patience->on_retry(cause.message, pause_s);
        nanosleep(&(struct timespec){(time_t)pause_s, (long)(1e9 * fmod(pause_s, 1))}, NULL);
    }
}

colltune_status ct_upload(const ct_endpoint *destination, const ct_patience *patience,
                          const char *result, ct_receipt *receipt, colltune_error *error)
{
    transfer t = {.curl = curl_easy_init()};
    if (!t.curl)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "libcurl cannot start");
    char *url = ct_format("%s" RUNS_PATH, destination->url);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(t.curl, CURLOPT_URL, url);
    curl_easy_setopt(t.curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(t.curl, CURLOPT_USERAGENT, "colltune");
    curl_easy_setopt(t.curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(t.curl, CURLOPT_XOAUTH2_BEARER, destination->token.text);
    curl_easy_setopt(t.curl, CURLOPT_POSTFIELDS, result);
    curl_easy_setopt(t.curl, CURLOPT_WRITEFUNCTION, keep_answer);
    curl_easy_setopt(t.curl, CURLOPT_WRITEDATA, &t);
    curl_easy_setopt(t.curl, CURLOPT_ERRORBUFFER, t.cause);
    curl_easy_setopt(t.curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(t.curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(t.curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_TIMEOUT_S);
    if (destination->ca_file) {
        curl_easy_setopt(t.curl, CURLOPT_CAINFO, destination->ca_file);
        curl_easy_setopt(t.curl, CURLOPT_PROXY_CAINFO, destination->ca_file);
    }
    /* Through a proxy, plain HTTP would leave the machine after all. */
    if (destination->plain)
        curl_easy_setopt(t.curl, CURLOPT_PROXY, "");
    colltune_status status = insist(&t, patience, receipt, error);
    if (status != COLLTUNE_OK)
        ct_error_locate(error, "cannot upload to %s", destination->url);
    curl_easy_cleanup(t.curl);
    curl_slist_free_all(headers);
    free(url);
    return status;
}
