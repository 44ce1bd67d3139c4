#include "tuner/decide/coverage.h"

#include "src/core/units.h"
#include "tuner/measure/grid.h"

#include <math.h>

#define FACT_FULL_PPN "full_ppn"

/* With more layouts than this the lattice thins out, so that the work grows with the number of
 * measurements and not with layouts x sizes. */
enum { LAYOUTS_AT_FULL_DETAIL = 64 };

/* A call this short tells about all shorter ones. */
enum { SHORT_BYTES = 64 };

static int by_ppn_then_nodes(const void *a, const void *b)
{
    const colltune_layout *left = a;
    const colltune_layout *right = b;
    int order = CT_COMPARE(left->ppn, right->ppn);
    return order ? order : CT_COMPARE(left->nodes, right->nodes);
}

/* Whether one of `others`, which ascend by ppn and then by nodes, is no smaller in both directions,
 * and one no larger. */
static bool lies_among(const ct_layouts *others, colltune_layout layout)
{
    bool larger = false;
    bool smaller = false;
    for (size_t first = 0, end = 0; first < others->count && !(larger && smaller); first = end) {
        int ppn = others->items[first].ppn;
        end = CT_LOWER_BOUND(*others, (&(colltune_layout){0, ppn + 1}), by_ppn_then_nodes);
        larger |= ppn >= layout.ppn && others->items[end - 1].nodes >= layout.nodes;
        smaller |= ppn <= layout.ppn && others->items[first].nodes <= layout.nodes;
    }
    return larger && smaller;
}

static ct_sizes lattice_over(const ct_calls *calls, size_t layouts)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < calls->count; i++) {
        least = calls->items[i].bytes < least ? calls->items[i].bytes : least;
        most = calls->items[i].bytes > most ? calls->items[i].bytes : most;
    }
    if (least <= SHORT_BYTES)
        least = least < ct_size_after(0) ? least : ct_size_after(0);
    ct_sizes sizes = {0};
    size_t stride = 1 + layouts / LAYOUTS_AT_FULL_DETAIL;
    size_t index = 0;
    for (uint64_t bytes = least; bytes < most; bytes = ct_size_after(bytes))
        if (index++ % stride == 0)
            CT_APPEND(sizes, bytes);
    CT_APPEND(sizes, most);
    return sizes;
}

/* An application's calls get rules of their own, as far as the measurements reach. */
static void add_demands(const ct_candidates *candidates, ct_coverage *coverage,
                        ct_layouts *in_scope)
{
    uint64_t most = 0;
    for (size_t i = 0; i < coverage->calls.count; i++)
        most = coverage->calls.items[i].bytes > most ? coverage->calls.items[i].bytes : most;
    const ct_application *application = &candidates->site->application;
    for (size_t i = 0; i < application->demands.count; i++) {
        const colltune_call *call = &application->demands.items[i].call;
        if (call->collective == candidates->collective && call->bytes <= most &&
            !ct_coverage_extrapolates(coverage, call->layout)) {
            CT_APPEND(coverage->calls, *call);
            CT_APPEND(*in_scope, call->layout);
        }
    }
}

/* A spot check makes no blocks of its own, or each would bring new untimed layouts with it. */
static void add_layouts(const ct_layouts *in_scope, ct_coverage *coverage)
{
    for (size_t i = 0; i < coverage->calls.count; i++) {
        colltune_layout layout = coverage->calls.items[i].layout;
        if (i > 0 && ct_layout_compare(layout, coverage->calls.items[i - 1].layout) == 0)
            continue;
        size_t at = CT_LOWER_BOUND(*in_scope, &layout, by_ppn_then_nodes);
        bool listed = at < in_scope->count && ct_layout_compare(in_scope->items[at], layout) == 0;
        if (!listed && layout.ppn < coverage->allocation.ppn && lies_among(in_scope, layout))
            CT_APPEND(coverage->spot_checks, layout);
        else
            CT_APPEND(coverage->layouts, layout);
        coverage->most.nodes = (int)fmax(coverage->most.nodes, layout.nodes);
        coverage->most.ppn =
            (int)fmax(coverage->most.ppn, fmax(layout.ppn, coverage->allocation.ppn));
    }
}

/* A store of version 1 lacks the fact. Only a probe lists an install's algorithms by their ids. */
static int full_ppn_of(const ct_records *records)
{
    int ppn = 0;
    const char *text = ct_fact_text(&records->facts, FACT_FULL_PPN);
    if (ct_parse_int(text, 1, CT_MAX_RANKS, &ppn, NULL) == COLLTUNE_OK)
        return ppn;
    bool was_probed = records->listings.count > 0 && records->listings.items[0].id != 0;
    for (size_t i = 0; was_probed && i < records->scope.count; i++)
        ppn = (int)fmax(ppn, records->scope.items[i].layout.ppn);
    return ppn;
}

bool ct_was_calibrated_live(const ct_records *records)
{
    return full_ppn_of(records) > 0;
}

colltune_status ct_store_coverage(ct_site *site, const ct_calls *scope, colltune_layout allocation,
                                  colltune_error *error)
{
    ct_fact ppn = {FACT_FULL_PPN,
                   ct_format("%.0f", fmax(allocation.ppn, full_ppn_of(&site->records)))};
    colltune_status status =
        ct_site_add(site, &(ct_records){.scope = *scope, .facts = {&ppn, 1}}, error);
    free(ppn.text);
    return status;
}

ct_coverage ct_coverage_of(const ct_candidates *candidates)
{
    const ct_records *records = &candidates->site->records;
    ct_coverage coverage = {0};
    for (size_t i = 0; i < candidates->known.count; i++) {
        const colltune_call *call = &candidates->known.items[i].call;
        if (i > 0 && ct_call_compare(call, &candidates->known.items[i - 1].call) == 0)
            continue;
        CT_APPEND(coverage.calls, *call);
        CT_APPEND(coverage.timed, call->layout);
    }
    ct_layouts in_scope = {0};
    for (size_t i = 0; i < records->scope.count; i++) {
        if (records->scope.items[i].collective != candidates->collective)
            continue;
        CT_APPEND(coverage.calls, records->scope.items[i]);
        CT_APPEND(in_scope, records->scope.items[i].layout);
        coverage.allocation.nodes =
            (int)fmax(coverage.allocation.nodes, records->scope.items[i].layout.nodes);
    }
    coverage.allocation.ppn = in_scope.count > 0 ? full_ppn_of(records) : 0;
    CT_SORT_UNIQUE(coverage.timed, by_ppn_then_nodes);
    add_demands(candidates, &coverage, &in_scope);
    CT_SORT_UNIQUE(in_scope, by_ppn_then_nodes);
    CT_SORT_UNIQUE(coverage.calls, ct_order_calls);
    add_layouts(&in_scope, &coverage);
    coverage.lattice = lattice_over(&coverage.calls, coverage.layouts.count);
    free(in_scope.items);
    return coverage;
}

void ct_coverage_free(ct_coverage *coverage)
{
    free(coverage->calls.items);
    free(coverage->layouts.items);
    free(coverage->spot_checks.items);
    free(coverage->timed.items);
    free(coverage->lattice.items);
}

ct_sizes ct_coverage_sizes(const ct_coverage *coverage, colltune_layout layout)
{
    return ct_coverage_sizes_apart(coverage, layout, 1);
}

ct_sizes ct_coverage_sizes_apart(const ct_coverage *coverage, colltune_layout layout, int factor)
{
    ct_sizes sizes = {0};
    const ct_sizes *lattice = &coverage->lattice;
    for (size_t i = 0; i < lattice->count; i++)
        if (i == 0 || i + 1 == lattice->count ||
            lattice->items[i] >= (uint64_t)factor * sizes.items[sizes.count - 1])
            CT_APPEND(sizes, lattice->items[i]);
    const ct_calls *calls = &coverage->calls;
    colltune_call first = {calls->count ? calls->items[0].collective : 0, layout, 0};
    for (size_t i = CT_LOWER_BOUND(*calls, &first, ct_order_calls);
         i < calls->count && ct_layout_compare(calls->items[i].layout, layout) == 0; i++)
        CT_APPEND(sizes, calls->items[i].bytes);
    CT_SORT_UNIQUE(sizes, ct_order_sizes);
    return sizes;
}

bool ct_coverage_has_layout(const ct_coverage *coverage, colltune_layout layout)
{
    const ct_calls *calls = &coverage->calls;
    colltune_call first = {calls->count ? calls->items[0].collective : 0, layout, 0};
    size_t i = CT_LOWER_BOUND(*calls, &first, ct_order_calls);
    return i < calls->count && ct_layout_compare(calls->items[i].layout, layout) == 0;
}

bool ct_coverage_extrapolates(const ct_coverage *coverage, colltune_layout layout)
{
    return !lies_among(&coverage->timed, layout);
}

bool ct_coverage_is_partial(const ct_coverage *coverage, colltune_layout layout)
{
    return layout.ppn < coverage->allocation.ppn && layout.nodes <= coverage->allocation.nodes;
}

const ct_campaign_record *ct_largest_campaign(const ct_records *records,
                                              colltune_collective collective)
{
    const ct_campaign_record *largest = NULL;
    for (size_t i = 0; i < records->campaigns.count; i++) {
        const ct_campaign_record *each = &records->campaigns.items[i];
        if (each->collective == collective &&
            (!largest || ct_layout_compare(each->allocation, largest->allocation) >= 0))
            largest = each;
    }
    return largest;
}

ct_calls ct_headline_calls(const ct_candidates *candidates)
{
    const ct_records *records = &candidates->site->records;
    const ct_campaign_record *campaign = ct_largest_campaign(records, candidates->collective);
    ct_calls calls = {0};
    for (size_t i = 0; campaign && i < records->scope.count; i++)
        if (records->scope.items[i].collective == candidates->collective &&
            ct_layout_compare(records->scope.items[i].layout, campaign->allocation) == 0)
            CT_APPEND(calls, records->scope.items[i]);
    if (campaign && !campaign->searched && calls.count == 0 && candidates->known.count > 0) {
        ct_coverage coverage = ct_coverage_of(candidates);
        ct_sizes sizes = ct_grid_sizes(coverage.lattice.items[0], ct_coverage_largest(&coverage));
        for (size_t i = 0; i < sizes.count; i++)
            CT_APPEND(calls, ct_call_snapped(candidates->collective, campaign->allocation,
                                             sizes.items[i]));
        free(sizes.items);
        ct_coverage_free(&coverage);
    }
    CT_SORT_UNIQUE(calls, ct_order_calls);
    return calls;
}
