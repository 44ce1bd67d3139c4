/* The dashboard over HTTP. It is built only where CT_HAS_SERVER is defined. */
#ifndef CT_SERVER_H
#define CT_SERVER_H

#include "db/dashboard/api.h"

typedef struct ct_server ct_server;

typedef struct {
    const char *host;
    int port;
    const char *certificate_file; /* both NULL for plain HTTP */
    const char *key_file;
} ct_server_settings;

/* Serves the dashboard in `directory` from threads of its own. */
colltune_status ct_server_start(const ct_server_settings *settings, const char *directory,
                                ct_server **server, colltune_error *error);
void ct_server_stop(ct_server *server);

const char *ct_server_url(const ct_server *server);
const ct_dashboard *ct_server_dashboard(const ct_server *server);

#endif
