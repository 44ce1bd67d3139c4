#include "tuner/decide/more_nodes.h"

#include "tuner/decide/harm.h"
#include "tuner/decide/placements.h"

typedef struct {
    const ct_candidates *candidates;
    ct_sizing sizing;
    ct_coverage coverage;
    ct_forecast forecast;
} review;

static bool harms_any(review *r, const ct_layouts *layouts, const ct_candidate *candidate,
                      double key)
{
    for (const colltune_layout *l = layouts->items; l < layouts->items + layouts->count; l++) {
        double bytes = key / (r->sizing.times_ranks ? ct_layout_ranks(*l) : 1);
        colltune_call call = {r->candidates->collective, *l,
                              (uint64_t)fmin(bytes, (double)ct_coverage_largest(&r->coverage))};
        if (l->nodes <= r->coverage.allocation.nodes ||
            ct_candidate_yields_to_default(candidate, &call))
            continue;
        ct_candidates_forecast(r->candidates, &call, &r->forecast);
        ct_contrast contrast = ct_contrast_with(
            &r->forecast.untuned,
            ct_forecast_time(&r->forecast, (size_t)(candidate - r->candidates->list.items)));
        if (ct_is_likely_harm(&contrast))
            return true;
    }
    return false;
}

/* Judges each doubling of the size by its middle. The largest that was covered speaks for the rest.
 */
static void add_harmless(review *r, ct_patch patch, ct_patches *kept)
{
    ct_region whole = patch.region;
    ct_span span = {whole.from_ppn, whole.to_ppn, whole.from_ranks, .to_ranks = whole.to_ranks};
    ct_layouts layouts = ct_placements(&r->coverage, &span, 0);
    const ct_candidate *candidate = ct_candidates_find(r->candidates, &patch.decision.choice);
    uint64_t last_key =
        ct_coverage_largest(&r->coverage) * (r->sizing.times_ranks ? (uint64_t)whole.to_ranks : 1);
    for (uint64_t key = whole.from_key; key <= whole.to_key && key <= last_key;) {
        uint64_t end = ct_size_after(ct_size_after(key));
        end = end > last_key ? UINT64_MAX : end;
        if (harms_any(r, &layouts, candidate, (double)ct_size_after(key))) {
            if (r->sizing.one_rule) {
                patch.region.from_key = UINT64_MAX;
                break;
            }
            patch.region.to_key = key - 1;
            if (patch.region.from_key < key)
                CT_APPEND(*kept, patch);
            patch.region.from_key = end;
        }
        key = end;
    }
    patch.region.to_key = whole.to_key;
    if (patch.region.from_key < UINT64_MAX && patch.region.from_key <= whole.to_key)
        CT_APPEND(*kept, patch);
    free(layouts.items);
}

void ct_spare_more_nodes(const ct_candidates *candidates, ct_patches *patches)
{
    ct_sizing sizing = candidates->sizings[COLLTUNE_TARGET_LIBRARY];
    if (patches->count == 0 || sizing.sees_layout)
        return;
    review r = {candidates, sizing, .coverage = ct_coverage_of(candidates)};
    ct_patches kept = {0};
    for (size_t i = 0; i < patches->count; i++)
        add_harmless(&r, patches->items[i], &kept);
    ct_forecast_free(&r.forecast);
    ct_coverage_free(&r.coverage);
    free(patches->items);
    *patches = kept;
}
