/* What the kernel tells any user, over rtnetlink, about this node's network interfaces. */
#ifndef CT_HARDWARE_INTERFACES_H
#define CT_HARDWARE_INTERFACES_H

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char name[IF_NAMESIZE];
    bool is_addressed;   /* it is up, and has an address that other nodes could reach */
    uint64_t shaped_bps; /* the rate of its token bucket filter in bits a second, or 0 */
} ct_interface;

typedef struct {
    ct_interface *items;
    int count;
} ct_interfaces;

/* Those that are addressed or shaped. The caller frees the items. */
ct_interfaces ct_interfaces_list(void);

/* NULL if it is not listed. */
ct_interface *ct_interface_named(const ct_interfaces *interfaces, const char *name);

#endif
