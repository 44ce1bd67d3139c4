#include "tuner/decide/coverage.h"

#include <math.h>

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
static void add_demands(const ct_contest *contest, ct_coverage *coverage)
{
    uint64_t most = 0;
    for (size_t i = 0; i < coverage->calls.count; i++)
        most = coverage->calls.items[i].bytes > most ? coverage->calls.items[i].bytes : most;
    const ct_application *application = &contest->site->application;
    for (size_t i = 0; i < application->demands.count; i++) {
        const colltune_call *call = &application->demands.items[i].call;
        if (call->collective == contest->collective && call->bytes <= most &&
            !ct_coverage_extrapolates(coverage, call->layout))
            CT_APPEND(coverage->calls, *call);
    }
}

ct_coverage ct_coverage_of(const ct_contest *contest)
{
    ct_coverage coverage = {0};
    for (size_t i = 0; i < contest->measurements.count; i++) {
        const colltune_call *call = &contest->measurements.items[i].call;
        if (i > 0 && ct_call_compare(call, &contest->measurements.items[i - 1].call) == 0)
            continue;
        CT_APPEND(coverage.calls, *call);
        CT_APPEND(coverage.timed, call->layout);
    }
    const ct_calls *scope = &contest->site->records.scope;
    for (size_t i = 0; i < scope->count; i++)
        if (scope->items[i].collective == contest->collective)
            CT_APPEND(coverage.calls, scope->items[i]);
    CT_SORT_UNIQUE(coverage.timed, by_ppn_then_nodes);
    add_demands(contest, &coverage);
    CT_SORT_UNIQUE(coverage.calls, ct_order_calls);
    for (size_t i = 0; i < coverage.calls.count; i++)
        CT_APPEND(coverage.layouts, coverage.calls.items[i].layout);
    CT_SORT_UNIQUE(coverage.layouts, ct_order_layouts);
    coverage.lattice = lattice_over(&coverage.calls, coverage.layouts.count);
    return coverage;
}

void ct_coverage_free(ct_coverage *coverage)
{
    free(coverage->calls.items);
    free(coverage->layouts.items);
    free(coverage->timed.items);
    free(coverage->lattice.items);
}

ct_sizes ct_coverage_sizes(const ct_coverage *coverage, colltune_layout layout)
{
    ct_sizes sizes = {0};
    for (size_t i = 0; i < coverage->lattice.count; i++)
        CT_APPEND(sizes, coverage->lattice.items[i]);
    const ct_calls *calls = &coverage->calls;
    colltune_call first = {calls->count ? calls->items[0].collective : 0, layout, 0};
    for (size_t i = CT_LOWER_BOUND(*calls, &first, ct_order_calls);
         i < calls->count && ct_layout_compare(calls->items[i].layout, layout) == 0; i++)
        CT_APPEND(sizes, calls->items[i].bytes);
    CT_SORT_UNIQUE(sizes, ct_order_sizes);
    return sizes;
}

bool ct_coverage_has(const ct_coverage *coverage, const colltune_call *call)
{
    size_t i = CT_LOWER_BOUND(coverage->calls, call, ct_order_calls);
    return i < coverage->calls.count && ct_call_compare(&coverage->calls.items[i], call) == 0;
}

/* The layout is inside if some measured one is no smaller in both directions, and some no larger.
 */
bool ct_coverage_extrapolates(const ct_coverage *coverage, colltune_layout layout)
{
    bool larger = false;
    bool smaller = false;
    const ct_layouts *timed = &coverage->timed;
    for (size_t first = 0, end = 0; first < timed->count && !(larger && smaller); first = end) {
        int ppn = timed->items[first].ppn;
        end = CT_LOWER_BOUND(*timed, (&(colltune_layout){0, ppn + 1}), by_ppn_then_nodes);
        larger |= ppn >= layout.ppn && timed->items[end - 1].nodes >= layout.nodes;
        smaller |= ppn <= layout.ppn && timed->items[first].nodes <= layout.nodes;
    }
    return !(larger && smaller);
}
