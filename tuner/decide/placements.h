/* The ways in which a cluster can place the jobs of a span. */
#ifndef CT_PLACEMENTS_H
#define CT_PLACEMENTS_H

#include "tuner/decide/spans.h"

/* Hardly any machine has more nodes than this. */
enum { CT_LARGEST_CLUSTER = 16384 };

/* Sorted. For one rank count it is every layout, and for a range of counts the smallest and the
 * largest on about each number of nodes. A cluster of several nodes is taken to have more of them
 * than were measured, but none with more ranks. */
ct_layouts ct_placements(const ct_coverage *coverage, const ct_span *span, int max_nodes);

#endif
