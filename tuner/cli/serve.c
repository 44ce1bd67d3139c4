#include "db/dashboard/server.h"
#include "src/core/units.h"
#include "tuner/cli/command.h"
#include "tuner/system/progress.h"

#include <signal.h>
#include <string.h>

static ct_server_settings settings;

static colltune_status read_port(const char *text, void *field, colltune_error *error)
{
    return ct_parse_int(text, 0, UINT16_MAX, field, error);
}

static const ct_option OWN_OPTIONS[] = {
    {"listen", "ADDRESS", &settings.host, ct_read_text, "127.0.0.1",
     "the address; any but loopback needs TLS"},
    {"port", "N", &settings.port, read_port, "8470", "the port, or 0 for a free one"},
    {"tls-cert", "FILE", &settings.certificate_file, ct_read_text, NULL,
     "serve TLS with this certificate chain (PEM)"},
    {"tls-key", "FILE", &settings.key_file, ct_read_text, NULL, "its private key (PEM)"},
    {0},
};

#ifdef CT_HAS_SERVER
/* The link holds the token only once, so that a service's log does not keep repeating it. */
static void announce(const ct_dashboard *dashboard, const char *url)
{
    if (dashboard->has_new_read_token)
        printf("%s/#token=%s\n", url, dashboard->tokens[CT_MAY_READ].text);
    else
        printf("%s/\n", url);
    fflush(stdout);
    ct_note("serving until stopped. The tokens are read.token, upload.token and accept.token in %s",
            dashboard->directory);
}

static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)site;
    /* Blocked before the server's threads start, so that only sigwait sees them. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);

    ct_server *server = NULL;
    CT_TRY(ct_server_start(&settings, options->directory, &server, error));
    announce(ct_server_dashboard(server), ct_server_url(server));
    sigwait(&stops, &(int){0});
    ct_server_stop(server);
    return COLLTUNE_OK;
}
#else
static colltune_status run(const ct_options *options, ct_site *site, colltune_error *error)
{
    (void)options;
    (void)site;
    return CT_FAIL(error, COLLTUNE_ERR_RUN,
                   "this colltune was built without libmicrohttpd, so it has no dashboard. Install "
                   "libmicrohttpd-dev and build again");
}
#endif

const ct_command ct_serve_command = {
    .name = "serve",
    .synopsis = "",
    .purpose = "Run the dashboard that collects a site's results and flags drift",
    .details = "It keeps its runs and its tokens in DIR/dashboard. The first start makes the\n"
               "tokens, and prints a link that signs you in. Prometheus can read /metrics.\n",
    .examples = "  colltune serve\n"
                "  colltune serve --dir /var/lib/colltune --listen 0.0.0.0 \\\n"
                "      --tls-cert chain.pem --tls-key key.pem\n",
    .own_options = OWN_OPTIONS,
    .run = run,
};
