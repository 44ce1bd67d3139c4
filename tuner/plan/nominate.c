#include "tuner/plan/nominate.h"

#include "tuner/decide/coverage.h"
#include "tuner/decide/shipping.h"
#include "tuner/measure/grid.h"

#include <math.h>

/* The factor in size between checkpoints, on the layouts that count most and on the others. */
enum { CLOSE_STEP = 4, WIDE_STEP = 8 };

/* One claim spans at most this factor in ranks. */
enum { RANK_STEP = 8 };

typedef struct {
    const ct_candidates *candidates;
    const ct_cluster *cluster;
    ct_coverage coverage;
    ct_calls wanted; /* the headline's calls and the application's; sorted */
    bool times_ranks;
    const ct_candidate *candidate; /* of the rule at hand */
    ct_checkpoints *rows;
} nominator;

static uint64_t key_of(const nominator *n, const colltune_call *call)
{
    return ct_ruleset_key(&(ct_ruleset){.times_ranks = n->times_ranks}, call);
}

static bool can_test(const nominator *n, const ct_region *region, const colltune_call *call)
{
    return ct_region_has_call(region, n->times_ranks, call) &&
           ct_cluster_can_run(n->cluster, call) &&
           ct_algorithm_applies(n->candidate->algorithm, &n->candidate->choice, call);
}

static ct_calls lattice_in(const nominator *n, const ct_region *region, colltune_layout layout)
{
    ct_calls calls = {0};
    for (size_t i = 0; i < n->coverage.lattice.count; i++) {
        colltune_call call =
            ct_call_snapped(n->candidates->collective, layout, n->coverage.lattice.items[i]);
        if (can_test(n, region, &call))
            CT_APPEND(calls, call);
    }
    CT_SORT_UNIQUE(calls, ct_order_calls);
    return calls;
}

static ct_calls wanted_in(const nominator *n, const ct_region *region, colltune_layout layout)
{
    ct_calls calls = {0};
    for (size_t i = 0; i < n->wanted.count; i++)
        if (ct_layout_compare(n->wanted.items[i].layout, layout) == 0 &&
            can_test(n, region, &n->wanted.items[i]))
            CT_APPEND(calls, n->wanted.items[i]);
    return calls;
}

static bool counts_most(const nominator *n, colltune_layout layout)
{
    for (size_t i = 0; i < n->wanted.count; i++)
        if (ct_layout_compare(n->wanted.items[i].layout, layout) == 0)
            return true;
    return ct_layout_compare(layout, n->cluster->layout) == 0;
}

/* The calibrated layouts. If none has several nodes, also the region's ends with as many ranks on a
 * node, or as many nodes, as one of those. */
static ct_layouts layouts_in(const nominator *n, const ct_region *region)
{
    ct_layouts near = ct_grid_layouts(n->cluster->layout);
    for (size_t i = 0; i < n->coverage.layouts.count; i++)
        CT_APPEND(near, n->coverage.layouts.items[i]);
    ct_layouts ends = {0};
    for (size_t i = 0; i < near.count; i++) {
        int nodes = near.items[i].nodes;
        int ppn = near.items[i].ppn;
        CT_APPEND(ends, (colltune_layout){(region->from_ranks - 1) / ppn + 1, ppn});
        CT_APPEND(ends,
                  (colltune_layout){
                      nodes, (int)fmin(region->to_ppn, floor((double)region->to_ranks / nodes))});
    }
    ct_layouts found = {0};
    bool crosses_nodes = false;
    const ct_layouts *sources[] = {&near, &ends};
    for (size_t k = 0; k < CT_LENGTH(sources) && !crosses_nodes; k++) {
        for (const colltune_layout *each = sources[k]->items;
             each < sources[k]->items + sources[k]->count; each++) {
            if (!ct_region_has_layout(region, *each))
                continue;
            ct_calls calls = lattice_in(n, region, *each);
            if (calls.count > 0)
                CT_APPEND(found, *each);
            crosses_nodes |= calls.count > 0 && each->nodes > 1;
            free(calls.items);
        }
    }
    CT_SORT_UNIQUE(found, ct_order_layouts);
    free(near.items);
    free(ends.items);
    return found;
}

/* The factor between a call's size and the nearest of the others'. */
static double distance(const colltune_call *call, const ct_calls *others)
{
    double least = INFINITY;
    for (size_t i = 0; i < others->count; i++)
        least =
            fmin(least,
                 fabs(log(fmax(1, (double)call->bytes) / fmax(1, (double)others->items[i].bytes))));
    return exp(least);
}

/* The wanted calls, and then whichever call is furthest from all so far, until each is near one. */
static ct_calls checkpoints_on(const nominator *n, const ct_region *region, colltune_layout layout)
{
    ct_calls lattice = lattice_in(n, region, layout);
    ct_calls chosen = wanted_in(n, region, layout);
    bool is_sliver = !n->candidates->sizings[n->candidate->algorithm->target].one_rule &&
                     region->to_key / 2 < region->from_key - (region->from_key > 0);
    if (chosen.count == 0 && lattice.count > 0 && !is_sliver)
        CT_APPEND(chosen, lattice.items[lattice.count / 2]);
    double reach = (counts_most(n, layout) ? CLOSE_STEP : WIDE_STEP) / 2.0;
    while (chosen.count > 0 && lattice.count > 0) {
        const colltune_call *furthest = lattice.items;
        for (size_t i = 1; i < lattice.count; i++)
            if (distance(&lattice.items[i], &chosen) > distance(furthest, &chosen))
                furthest = &lattice.items[i];
        if (distance(furthest, &chosen) <= 1.01 * reach)
            break;
        CT_APPEND(chosen, *furthest);
    }
    CT_SORT(chosen, ct_order_calls);
    free(lattice.items);
    return chosen;
}

static void add_row(const nominator *n, const ct_region *region, const colltune_call *call,
                    int claim)
{
    CT_APPEND(*n->rows, (ct_checkpoint){*call, n->candidate->choice, *region, claim});
}

/* The first size of the lattice that is nearer to the higher call. */
static uint64_t border(const nominator *n, const colltune_call *low, const colltune_call *high)
{
    colltune_call between = *high;
    between.bytes = (uint64_t)fmin(
        (double)high->bytes,
        (double)ct_size_after((uint64_t)(0.99 * sqrt((double)low->bytes * (double)high->bytes))));
    return (uint64_t)fmax((double)key_of(n, low) + 1, (double)key_of(n, &between));
}

/* Each checkpoint on the first layout speaks for the sizes nearest to it, along with one on each of
 * the others. Where one rule serves all sizes, they all make one claim. */
static void add_claims(const nominator *n, const ct_region *region, const ct_layouts *layouts)
{
    bool one_rule = n->candidates->sizings[n->candidate->algorithm->target].one_rule;
    ct_calls calls = checkpoints_on(n, region, layouts->items[0]);
    int claim = 0;
    for (size_t i = 0; i < calls.count; i++) {
        ct_region part = *region;
        if (i > 0)
            part.from_key = border(n, &calls.items[i - 1], &calls.items[i]);
        if (i + 1 < calls.count)
            part.to_key = border(n, &calls.items[i], &calls.items[i + 1]) - 1;
        claim = one_rule && claim ? claim : (int)n->rows->count + 1;
        add_row(n, one_rule ? region : &part, &calls.items[i], claim);
        for (size_t k = 1; k < layouts->count; k++) {
            ct_calls others = lattice_in(n, &part, layouts->items[k]);
            if (others.count > 0)
                add_row(n, one_rule ? region : &part, &others.items[others.count / 2], claim);
            free(others.items);
        }
    }
    free(calls.items);
}

/* A rank count that counts most has claims of its own, so that no other can cost it its rule. The
 * rest are tested on their largest and their smallest layout. */
static void add_rule(const nominator *n, ct_region region)
{
    ct_layouts all = layouts_in(n, &region);
    int least_ranks = region.from_ranks;
    for (size_t end = all.count; end > 0;) {
        int most_ranks = ct_layout_ranks(all.items[end - 1]);
        size_t first = end;
        ct_layouts tested = {0};
        for (; first > 0 && ct_layout_ranks(all.items[first - 1]) == most_ranks; first--)
            if (counts_most(n, all.items[first - 1]))
                CT_APPEND(tested, all.items[first - 1]);
        if (tested.count == 0) {
            while (first > 0 && RANK_STEP * ct_layout_ranks(all.items[first - 1]) > most_ranks &&
                   !counts_most(n, all.items[first - 1]))
                first--;
            CT_APPEND(tested, all.items[end - 1]);
            if (first + 1 < end)
                CT_APPEND(tested, all.items[first]);
        }
        region.from_ranks = first > 0 ? ct_layout_ranks(all.items[first]) : least_ranks;
        add_claims(n, &region, &tested);
        region.to_ranks = region.from_ranks - 1;
        end = first;
        free(tested.items);
    }
    free(all.items);
}

static int by_sizes_then_ranks(const void *a, const void *b)
{
    const ct_region *left = &((const ct_patch *)a)->region;
    const ct_region *right = &((const ct_patch *)b)->region;
    int order = CT_COMPARE(left->from_ppn, right->from_ppn);
    order = order ? order : CT_COMPARE(left->from_key, right->from_key);
    order = order ? order : CT_COMPARE(left->to_key, right->to_key);
    return order ? order : CT_COMPARE(left->from_ranks, right->from_ranks);
}

static bool continues(const ct_patch *patch, const ct_patch *next)
{
    const ct_region *a = &patch->region;
    const ct_region *b = &next->region;
    return a->from_ppn == b->from_ppn && a->from_key == b->from_key && a->to_key == b->to_key &&
           a->to_ranks + 1 == b->from_ranks &&
           !ct_choice_compare(&patch->decision.choice, &next->decision.choice);
}

static ct_calls wanted_calls(const ct_candidates *candidates)
{
    ct_calls calls = ct_headline_calls(candidates);
    const ct_application *application = &candidates->site->application;
    for (size_t i = 0; i < application->demands.count; i++)
        if (application->demands.items[i].call.collective == candidates->collective)
            CT_APPEND(calls, application->demands.items[i].call);
    CT_SORT_UNIQUE(calls, ct_order_calls);
    return calls;
}

void ct_nominate(const ct_candidates *candidates, const ct_ruleset *rules,
                 const ct_cluster *cluster, ct_checkpoints *rows)
{
    ct_patches patches = ct_patches_of(rules);
    if (patches.count == 0)
        return;
    nominator n = {
        candidates,         cluster,     ct_coverage_of(candidates), wanted_calls(candidates),
        rules->times_ranks, .rows = rows};
    CT_SORT(patches, by_sizes_then_ranks);
    for (size_t i = 0; i < patches.count;) {
        ct_patch merged = patches.items[i++];
        for (; i < patches.count && continues(&merged, &patches.items[i]); i++)
            merged.region.to_ranks = patches.items[i].region.to_ranks;
        merged.region.to_ranks =
            (int)fmin(merged.region.to_ranks, ct_ranks_in_reach(&merged.region, cluster->layout));
        n.candidate = ct_candidates_find(candidates, &merged.decision.choice);
        if (n.candidate && !candidates->sizings[n.candidate->algorithm->target].covers_all_calls &&
            merged.region.from_ranks <= merged.region.to_ranks)
            add_rule(&n, merged.region);
    }
    free(patches.items);
    free(n.wanted.items);
    ct_coverage_free(&n.coverage);
}
