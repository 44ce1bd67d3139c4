/* Describes this node in words that all nodes of a partition share, boot after boot. */
#ifndef CT_HARDWARE_NODE_H
#define CT_HARDWARE_NODE_H

#include "src/table/hardware.h"

ct_hardware ct_node_hardware(void);

/* `cpuinfo` is the path of a file like /proc/cpuinfo. */
void ct_describe_processor(const char *cpuinfo, char name[CT_KIND_SIZE]);

#endif
