/* Network addresses as users type them. Nothing here asks a name server. */
#ifndef CT_ADDRESS_H
#define CT_ADDRESS_H

#include "src/core/status.h"

#include <netinet/in.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} ct_address;

/* "localhost", "192.0.2.7", "::1" or "[::1]". False for anything else. */
bool ct_address_parse(const char *host, int port, ct_address *address);

bool ct_host_is_loopback(const char *host);

#endif
