#include "db/dashboard/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

bool ct_address_parse(const char *host, int port, ct_address *address)
{
    *address = (ct_address){.v4 = {.sin_family = AF_INET, .sin_port = htons(port)}};
    if (inet_pton(AF_INET, strcasecmp(host, "localhost") ? host : "127.0.0.1",
                  &address->v4.sin_addr) == 1)
        return true;
    char bare[INET6_ADDRSTRLEN + 1];
    int length = (int)strlen(host);
    bool bracketed = length > 2 && host[0] == '[' && host[length - 1] == ']';
    snprintf(bare, sizeof bare, "%.*s", length - 2 * bracketed, host + bracketed);
    *address = (ct_address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
    return inet_pton(AF_INET6, bare, &address->v6.sin6_addr) == 1;
}

bool ct_host_is_loopback(const char *host)
{
    ct_address address;
    if (!ct_address_parse(host, 0, &address))
        return false;
    return address.any.sa_family == AF_INET
               ? ntohl(address.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr);
}
