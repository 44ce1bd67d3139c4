#include "db/dashboard/server.h"

#include "db/dashboard/address.h"
#include "db/result/result.h"
#include "src/core/file.h"
#include "src/core/memory.h"

#include <errno.h>
#include <limits.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A thread serves many connections and waits for none, so a slow client costs only its socket. */
enum {
    THREADS = 4,
    MOST_CONNECTIONS = 8000,
    MOST_PER_ADDRESS = 2000,
    IDLE_TIMEOUT_S = 30,
    MOST_HELD_BYTES = 32 * CT_MAX_RESULT_BYTES,     /* of all uploads under way */
    MOST_DISCARDED_BYTES = 4 * CT_MAX_RESULT_BYTES, /* of one that is refused */
    MAX_PEM_BYTES = 1 << 20,
};

struct ct_server {
    struct MHD_Daemon *daemon;
    ct_dashboard dashboard;
    atomic_bool is_open; /* the dashboard */
    atomic_size_t held_bytes;
    char *url;
    char *certificate;
    char *key;
};

typedef struct {
    ct_http_request request;
    ct_reply refusal;
    FILE *stream; /* gathers `body` */
    char *body;
    size_t received_bytes;
    size_t held_bytes;
} exchange;

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static const char *argument(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

/* Takes over the reply's body. */
static enum MHD_Result send_reply(struct MHD_Connection *connection, ct_reply *reply)
{
    const char *const headers[][2] = {
        {"Content-Type", reply->type},
        {"Content-Disposition", reply->is_download ? "attachment" : NULL},
        {"WWW-Authenticate", reply->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {"Allow", reply->status == MHD_HTTP_METHOD_NOT_ALLOWED ? "GET, HEAD, POST, DELETE" : NULL},
        {"Retry-After", reply->status == MHD_HTTP_SERVICE_UNAVAILABLE ? "2" : NULL},
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; "
                                    "form-action 'none'; frame-ancestors 'none'"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
    };
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(reply->body), reply->body, MHD_RESPMEM_MUST_COPY);
    free(reply->body);
    reply->body = NULL;
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < CT_LENGTH(headers); i++)
        if (headers[i][1])
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result queued = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return queued;
}

static ct_reply too_large(void)
{
    colltune_error cause;
    ct_error_set(&cause, "the document is larger than the limit of %d MiB",
                 CT_MAX_RESULT_BYTES >> 20);
    return ct_refusal(413, cause.message);
}

static enum MHD_Result begin(ct_server *server, struct MHD_Connection *connection, exchange *x)
{
    x->request.authorization = header(connection, "Authorization");
    x->request.cluster = argument(connection, "cluster");
    x->request.mpi = argument(connection, "mpi");
    x->request.before = argument(connection, "before");
    x->request.limit = argument(connection, "limit");
    x->refusal = server->is_open ? ct_dashboard_admit(&server->dashboard, &x->request)
                                 : ct_refusal(503, "the dashboard is starting");
    const char *length = header(connection, "Content-Length");
    unsigned long long announced = length ? strtoull(length, NULL, 10) : 0;
    if (!x->refusal.status && announced > CT_MAX_RESULT_BYTES)
        x->refusal = too_large();
    if (!x->refusal.status && strcmp(x->request.method, "POST") == 0)
        x->stream = ct_text_stream(&x->body);
    /* A client that is already sending would see a reset in place of an early answer, so a body
     * of a modest size is read and dropped first. */
    if (x->refusal.status && (header(connection, "Expect") || announced > MOST_DISCARDED_BYTES))
        return send_reply(connection, &x->refusal);
    return MHD_YES;
}

static void drop_body(ct_server *server, exchange *x)
{
    if (x->stream)
        fclose(x->stream);
    free(x->body);
    atomic_fetch_sub(&server->held_bytes, x->held_bytes);
    x->stream = NULL;
    x->body = NULL;
    x->held_bytes = 0;
}

static enum MHD_Result receive(ct_server *server, exchange *x, const char *bytes, size_t count)
{
    x->received_bytes += count;
    if (!x->stream)
        return x->received_bytes > MOST_DISCARDED_BYTES ? MHD_NO : MHD_YES;
    x->held_bytes += count;
    bool crowded = atomic_fetch_add(&server->held_bytes, count) > MOST_HELD_BYTES;
    if (x->received_bytes > CT_MAX_RESULT_BYTES)
        x->refusal = too_large();
    else if (crowded || fwrite(bytes, 1, count, x->stream) != count || fflush(x->stream) != 0)
        x->refusal = ct_refusal(503, "too many uploads are under way");
    if (x->refusal.status)
        drop_body(server, x);
    return MHD_YES;
}

/* Called once for the headers, then for each part of the body, and then once more. */
static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *bytes,
                             size_t *count, void **state)
{
    (void)version;
    ct_server *server = context;
    exchange *x = *state;
    if (!x) {
        *state = x = ct_allocate(1, sizeof *x);
        x->request = (ct_http_request){.method = method, .path = path};
        return begin(server, connection, x);
    }
    if (*count > 0) {
        size_t arrived = *count;
        *count = 0;
        return receive(server, x, bytes, arrived);
    }
    if (x->refusal.status)
        return x->refusal.body ? send_reply(connection, &x->refusal) : MHD_NO;
    x->request.body = x->body;
    x->request.body_bytes = x->held_bytes;
    ct_reply reply = ct_dashboard_answer(&server->dashboard, &x->request);
    drop_body(server, x);
    return send_reply(connection, &reply);
}

static void forget(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason)
{
    (void)connection;
    (void)reason;
    exchange *x = *state;
    if (!x)
        return;
    drop_body(context, x);
    free(x->refusal.body);
    free(x);
    *state = NULL;
}

/* Sets the address's port to the one that was given out. */
static colltune_status listen_on(const ct_server_settings *settings, ct_address *address,
                                 int *listener, colltune_error *error)
{
    socklen_t size = address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
    *listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*listener >= 0 &&
        setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(*listener, &address->any, size) == 0 && listen(*listener, SOMAXCONN) == 0 &&
        getsockname(*listener, &address->any, &size) == 0)
        return COLLTUNE_OK;
    ct_error_set(error, "cannot listen on port %d of %s: %s", settings->port, settings->host,
                 strerror(errno));
    if (*listener >= 0)
        close(*listener);
    return COLLTUNE_ERR_IO;
}

static char *url_of(const ct_server_settings *settings, const ct_address *address)
{
    char name[HOST_NAME_MAX + 1] = "";
    bool v4 = address->any.sa_family == AF_INET;
    bool everywhere = v4 ? address->v4.sin_addr.s_addr == INADDR_ANY
                         : IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
    const char *host = everywhere && gethostname(name, sizeof name) == 0 ? name : settings->host;
    bool needs_brackets = strchr(host, ':') && *host != '[';
    return ct_format("%s://%s%s%s:%d", settings->key_file ? "https" : "http",
                     needs_brackets ? "[" : "", host, needs_brackets ? "]" : "",
                     ntohs(v4 ? address->v4.sin_port : address->v6.sin6_port));
}

static colltune_status check_settings(const ct_server_settings *settings, ct_address *address,
                                      colltune_error *error)
{
    if (!ct_address_parse(settings->host, settings->port, address))
        return CT_FAIL(
            error, COLLTUNE_ERR_USAGE,
            "--listen takes an address such as 127.0.0.1, 0.0.0.0 or ::, and --port the port");
    if (!settings->certificate_file != !settings->key_file)
        return CT_FAIL(error, COLLTUNE_ERR_USAGE, "TLS needs both --tls-cert and --tls-key");
    if (!settings->key_file && !ct_host_is_loopback(settings->host))
        return CT_FAIL(error, COLLTUNE_ERR_USAGE,
                       "on %s, tokens would cross the network in the clear. Give --tls-cert and "
                       "--tls-key, or stay on loopback behind a proxy that does TLS",
                       settings->host);
    return COLLTUNE_OK;
}

static void allow_many_sockets(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* The tokens are made last: a start that fails must not use up the one that prints the link. */
static colltune_status start(ct_server *server, const ct_server_settings *settings,
                             const char *directory, colltune_error *error)
{
    ct_address address;
    int listener = -1;
    CT_TRY(check_settings(settings, &address, error));
    if (settings->key_file) {
        CT_TRY(
            ct_file_read(settings->certificate_file, MAX_PEM_BYTES, &server->certificate, error));
        CT_TRY(ct_file_read(settings->key_file, MAX_PEM_BYTES, &server->key, error));
    }
    CT_TRY(listen_on(settings, &address, &listener, error));
    server->url = url_of(settings, &address);
    allow_many_sockets();
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, THREADS, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, MOST_PER_ADDRESS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {server->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, server->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, server->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC | (server->key ? MHD_USE_TLS : 0);
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, serve, server, MHD_OPTION_NOTIFY_COMPLETED, forget,
                         server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server->daemon && server->key)
        return CT_FAIL(error, COLLTUNE_ERR_INPUT,
                       "cannot serve TLS: %s and %s must be a certificate and its own key, in PEM "
                       "form and with no passphrase",
                       settings->certificate_file, settings->key_file);
    if (!server->daemon)
        return CT_FAIL(error, COLLTUNE_ERR_IO, "cannot start the server: %s", strerror(errno));
    CT_TRY(ct_dashboard_open(directory, &server->dashboard, error));
    server->is_open = true;
    return COLLTUNE_OK;
}

colltune_status ct_server_start(const ct_server_settings *settings, const char *directory,
                                ct_server **server, colltune_error *error)
{
    ct_server *started = ct_allocate(1, sizeof *started);
    colltune_status status = start(started, settings, directory, error);
    if (status == COLLTUNE_OK)
        *server = started;
    else
        ct_server_stop(started);
    return status;
}

void ct_server_stop(ct_server *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    ct_dashboard_close(&server->dashboard);
    free(server->url);
    free(server->certificate);
    free(server->key);
    free(server);
}

const char *ct_server_url(const ct_server *server)
{
    return server->url;
}

const ct_dashboard *ct_server_dashboard(const ct_server *server)
{
    return &server->dashboard;
}
