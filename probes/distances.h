/* How long a short message takes from the first rank to ranks that lie further and further away. */
#ifndef CT_DISTANCES_H
#define CT_DISTANCES_H

#include "probes/tree.h"

/* Collective over the tree. Replies with a sample for each ct_distance_at that it reaches. */
void ct_report_distances(const ct_tree *tree);

#endif
