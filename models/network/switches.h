/* How nodes hang under switches, from the steps in a short message's time over distance. */
#ifndef CT_SWITCHES_H
#define CT_SWITCHES_H

#include "src/core/measurement.h"

typedef enum {
    CT_LEAF_ASSUMED,   /* nothing tells */
    CT_LEAF_NO_STEP,   /* it holds at least the nodes that were timed */
    CT_LEAF_STEP,      /* the time steps up beyond it */
    CT_LEAF_SCHEDULER, /* the site's own description gives it */
    CT_LEAF_BASIS_COUNT
} ct_leaf_basis;

typedef struct {
    int leaf_nodes;
    ct_leaf_basis basis;
    int timed_nodes; /* that the farthest timing spans, or 0 */
    /* Both are 0 unless a step was seen. */
    double hop_s;   /* under one leaf */
    double level_s; /* what each of ct_switch_levels adds to that */
} ct_switches;

/* Takes the latest CT_DISTANT_HOP at each distance. */
ct_switches ct_switches_fit(const ct_link_samples *samples);

/* 0 under one leaf, and 1 more each time that the aligned group of leaves with both nodes doubles.
 */
int ct_switch_levels(int leaf_nodes, int from_node, int to_node);

#endif
