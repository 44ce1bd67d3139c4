#ifndef CT_PEERS_H
#define CT_PEERS_H

#include "probes/tree.h"

/* Times the link between each node and the next, and warns of those that are much slower than the
 * rest. Collective over `leaders`, one rank on each node; `host_of` is for rank 0. */
void ct_report_slow_links(const ct_tree *leaders, char (*host_of)[MPI_MAX_PROCESSOR_NAME]);

#endif
