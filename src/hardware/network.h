/* Names the network that an MPI would use between nodes: a fabric such as InfiniBand if there is
 * one, and else the fastest link. So slower ports, idle ones and local bridges play no part. */
#ifndef CT_HARDWARE_NETWORK_H
#define CT_HARDWARE_NETWORK_H

#include "src/hardware/interfaces.h"
#include "src/table/hardware.h"

/* `classes` is the path of a folder like /sys/class. */
void ct_describe_network(const char *classes, const ct_interfaces *interfaces,
                         char name[CT_KIND_SIZE]);

#endif
