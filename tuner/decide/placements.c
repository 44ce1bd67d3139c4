#include "tuner/decide/placements.h"

#include <math.h>

/* Node counts are grouped on a log scale, more finely as far as they were measured. */
enum { GROUPS_PER_DOUBLING = 2, GROUPS = 2 * GROUPS_PER_DOUBLING * 32 };

/* A machine beyond CT_LARGEST_CLUSTER shows it by its allocation. */
enum { CLUSTER_PER_ALLOCATION = 4 };

typedef struct {
    colltune_layout smallest, largest;
} group;

static void enter(group *groups, const ct_coverage *coverage, colltune_layout layout)
{
    bool beyond = layout.nodes > coverage->most.nodes;
    int index = (int)(log2(layout.nodes) * (beyond ? 1 : GROUPS_PER_DOUBLING));
    group *g = &groups[2 * index + beyond];
    if (ct_layout_compare(layout, g->largest) > 0)
        g->largest = layout;
    if (g->smallest.nodes == 0 || ct_layout_compare(layout, g->smallest) < 0)
        g->smallest = layout;
}

/* Only a live calibration tells enough about the cluster and its links to weigh the layouts outside
 * those that were timed. */
static void add(ct_layouts *layouts, const ct_coverage *coverage, colltune_layout layout)
{
    if (layout.nodes > 0 &&
        (coverage->allocation.ppn > 0 || !ct_coverage_extrapolates(coverage, layout)))
        CT_APPEND(*layouts, layout);
}

ct_layouts ct_placements(const ct_coverage *coverage, const ct_span *span, int max_nodes)
{
    ct_layouts layouts = {0};
    group groups[GROUPS] = {0};
    int most_nodes = coverage->most.nodes > 1 || max_nodes > 1
                         ? (int)fmax(fmax(CT_LARGEST_CLUSTER, max_nodes),
                                     CLUSTER_PER_ALLOCATION * coverage->most.nodes)
                         : 1;
    int most_ppn = (int)fmin(coverage->most.ppn, fmin(span->to_ppn, span->to_ranks));
    for (int ppn = span->from_ppn; ppn <= most_ppn; ppn++) {
        int from = ((int)fmax(2, span->from_ranks) + ppn - 1) / ppn;
        int to = (int)fmin(most_nodes, floor((double)span->to_ranks / ppn));
        if (from > to)
            continue;
        if (span->from_ranks == span->to_ranks) {
            add(&layouts, coverage, (colltune_layout){from, ppn});
        } else {
            enter(groups, coverage, (colltune_layout){from, ppn});
            enter(groups, coverage, (colltune_layout){to, ppn});
        }
    }
    for (const group *g = groups; g < groups + GROUPS; g++) {
        add(&layouts, coverage, g->largest);
        if (g->smallest.nodes <= coverage->most.nodes)
            add(&layouts, coverage, g->smallest);
    }
    for (size_t i = 0; i < coverage->spot_checks.count; i++)
        if (ct_span_holds(span, coverage->spot_checks.items[i]))
            CT_APPEND(layouts, coverage->spot_checks.items[i]);
    CT_SORT_UNIQUE(layouts, ct_order_layouts);
    return layouts;
}
