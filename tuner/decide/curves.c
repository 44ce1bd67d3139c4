#include "tuner/decide/curves.h"

#include "tuner/decide/coverage.h"
#include "tuner/decide/spans.h"

#include <math.h>

enum { MOST_POINTS = 128 };

/* Point-to-point timings alone give a pair of ranks, at their own sizes. */
static void cover_links(const ct_link_samples *links, ct_coverage *coverage)
{
    uint64_t most = 0;
    for (size_t i = 0; i < links->count; i++) {
        if (links->items[i].quantity == CT_HALF_ROUND_TRIP &&
            ct_layout_ranks(links->items[i].layout) > 1)
            CT_APPEND(coverage->layouts, links->items[i].layout);
        most = links->items[i].bytes > most ? links->items[i].bytes : most;
    }
    CT_SORT_UNIQUE(coverage->layouts, ct_order_layouts);
    for (uint64_t bytes = 8; bytes <= most; bytes *= 2)
        CT_APPEND(coverage->lattice, bytes);
}

static void add_curve(const ct_coverage *coverage, colltune_layout layout, ct_ruleset *ruleset)
{
    ct_curve curve = {.layout = layout};
    ct_sizes sizes = ct_coverage_sizes(coverage, layout);
    size_t stride = 1 + sizes.count / MOST_POINTS;
    for (size_t i = (sizes.count - 1) % stride; i < sizes.count; i += stride)
        CT_APPEND_TO(curve.points, curve.point_count, (ct_curve_point){sizes.items[i], 0});
    CT_APPEND_TO(ruleset->curves, ruleset->curve_count, curve);
    free(sizes.items);
}

void ct_lay_out_curves(const ct_candidates *candidates, colltune_target target, int max_nodes,
                       ct_ruleset *ruleset)
{
    const ct_site *site = candidates->site;
    ct_coverage coverage = ct_coverage_of(candidates);
    if (site->records.measurements.count + site->records.scope.count == 0 &&
        target == COLLTUNE_TARGET_LIBRARY)
        cover_links(&site->records.links, &coverage);
    else if (!ct_candidates_has_timed(candidates, target))
        coverage.layouts.count = 0;
    ct_spans spans = ct_spans_of(&coverage, candidates->sizings[target].sees_layout, max_nodes);
    for (size_t i = 0; i < spans.count; i++)
        for (size_t k = 0; k < spans.items[i].layouts.count; k++)
            add_curve(&coverage, spans.items[i].layouts.items[k], ruleset);
    ct_spans_free(&spans);
    ct_coverage_free(&coverage);
}

void ct_predict_curves(const ct_candidates *candidates, ct_ruleset *ruleset)
{
    for (size_t i = 0; i < ruleset->curve_count; i++) {
        const ct_curve *curve = &ruleset->curves[i];
        for (size_t k = 0; k < curve->point_count; k++) {
            colltune_call call = {candidates->collective, curve->layout, curve->points[k].bytes};
            const ct_candidate *chosen =
                ct_candidates_find(candidates, &ct_ruleset_lookup(ruleset, &call)->choice);
            if (chosen)
                curve->points[k].time_us =
                    1e6 * exp(ct_candidates_predict(candidates, chosen, &call).mean);
        }
    }
}
