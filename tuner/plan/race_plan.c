/* Chooses the calls that prove each rule. */
#include "tuner/plan/races.h"

#include "src/table/ruleset.h"
#include "tuner/decide/coverage.h"
#include "tuner/measure/grid.h"
#include "tuner/system/progress.h"

#include <math.h>

/* An application's own calls come first. A rule's largest layout comes before its smallest and its
 * others; its best size before the grid's sizes, and those before the sizes at its thresholds. */
enum { DEMANDED, ESSENTIAL, LARGEST_LAYOUT, SMALLEST_LAYOUT, THRESHOLDS, OTHER_LAYOUTS, REST };

/* A size of the grid is raced anyway, so another must promise this much more to show a rule off. */
static const double GRID_FAVOUR = 1.3;

/* The sizes at which a collective with no timings is raced. */
enum { UNMEASURED_FROM_BYTES = 4 << 10, UNMEASURED_TO_BYTES = 64 << 10 };

typedef struct {
    const ct_cluster *cluster;
    const ct_candidates *candidates;
    colltune_target target;
    const ct_ruleset *ruleset;
    ct_coverage coverage;
    ct_races *races;
} planner;

static bool can_race(const planner *p, const ct_region *region, colltune_layout layout)
{
    colltune_layout all = p->cluster->layout;
    int ranks = ct_layout_ranks(layout);
    return ranks >= region->from_ranks && ranks <= region->to_ranks && ranks > 1 &&
           layout.nodes <= all.nodes && layout.ppn <= all.ppn &&
           ct_ruleset_block(p->ruleset, layout)->from_ppn == region->from_ppn;
}

/* The grid's layouts and, since rank counts next to them are served too, their neighbours. */
static ct_layouts layouts_in(const planner *p, const ct_region *region)
{
    colltune_layout all = p->cluster->layout;
    ct_layouts near = ct_grid_layouts(all);
    for (size_t i = 0, count = near.count; i < count; i++) {
        colltune_layout layout = near.items[i];
        if (layout.nodes == 1) {
            CT_APPEND(near, (colltune_layout){1, region->from_ranks});
        } else {
            CT_APPEND(near, (colltune_layout){layout.nodes + 1, layout.ppn});
            CT_APPEND(near,
                      (colltune_layout){(region->from_ranks - 1) / layout.ppn + 1, layout.ppn});
        }
    }
    CT_SORT_UNIQUE(near, ct_order_layouts);
    size_t kept = 0;
    for (size_t i = 0; i < near.count; i++)
        if (can_race(p, region, near.items[i]))
            near.items[kept++] = near.items[i];
    near.count = kept;
    return near;
}

static ct_calls calls_in(const planner *p, const ct_region *region, colltune_layout layout)
{
    ct_calls calls = {0};
    const ct_sizes *lattice = &p->coverage.lattice;
    for (size_t i = 0; i < lattice->count; i++) {
        colltune_call call = ct_call_snapped(p->candidates->collective, layout, lattice->items[i]);
        uint64_t key = ct_ruleset_key(p->ruleset, &call);
        if (key >= region->from_key && key <= region->to_key &&
            ct_cluster_can_run(p->cluster, &call))
            CT_APPEND(calls, call);
    }
    CT_SORT_UNIQUE(calls, ct_order_calls);
    return calls;
}

static ct_race race_at(const planner *p, const colltune_call *call, int tier)
{
    ct_race race = {*call, ct_ruleset_lookup(p->ruleset, call)->choice, p->target, .tier = tier};
    const ct_candidate *untuned = &p->candidates->list.items[0];
    const ct_candidate *chosen = ct_candidates_find(p->candidates, &race.choice);
    const ct_candidate *sides[CT_SIDE_COUNT] = {untuned, chosen ? chosen : untuned};
    for (int side = 0; side < CT_SIDE_COUNT; side++) {
        race.expected_s[side] = exp(ct_candidates_predict(p->candidates, sides[side], call).mean);
        race.price_s += ct_cluster_price_s(p->cluster, call->layout, race.expected_s[side]);
    }
    return race;
}

static void add_race(const planner *p, const colltune_call *call, int tier)
{
    const ct_candidate *chosen =
        ct_candidates_find(p->candidates, &ct_ruleset_lookup(p->ruleset, call)->choice);
    if (!chosen || !ct_candidate_yields_to_default(chosen, call))
        CT_APPEND(*p->races, race_at(p, call, tier));
}

static bool is_grid_size(const ct_sizes *grid, const colltune_call *call)
{
    for (size_t i = 0; i < grid->count; i++)
        if (ct_call_snapped(call->collective, call->layout, grid->items[i]).bytes == call->bytes)
            return true;
    return false;
}

/* Where the rule should gain most. */
static size_t showcase(const planner *p, const ct_calls *calls, const ct_sizes *grid)
{
    size_t best = calls->count / 2;
    double most = 0;
    for (size_t i = 0; i < calls->count; i++) {
        ct_race race = race_at(p, &calls->items[i], REST);
        double promise =
            ct_race_promise(&race) * (is_grid_size(grid, &race.call) ? GRID_FAVOUR : 1);
        best = promise > most ? i : best;
        most = fmax(most, promise);
    }
    return best;
}

static void plan_layout(const planner *p, const ct_calls *calls, int tier, bool is_control)
{
    const ct_sizes *lattice = &p->coverage.lattice;
    ct_sizes grid = ct_grid_sizes(lattice->items[0], lattice->items[lattice->count - 1]);
    size_t best = showcase(p, calls, &grid);
    bool narrow = true;
    for (size_t i = 0; i < calls->count; i++)
        narrow = narrow && (i == best || !is_grid_size(&grid, &calls->items[i]));
    /* One call's luck should not decide a rule for the whole allocation. */
    bool needs_thresholds = narrow && calls->count > 0 &&
                            ct_layout_compare(calls->items[0].layout, p->cluster->layout) == 0;
    for (size_t i = 0; i < calls->count; i++) {
        bool at_threshold = i == 0 || i + 1 == calls->count;
        bool largest = tier == LARGEST_LAYOUT;
        if (i == best || is_grid_size(&grid, &calls->items[i]))
            add_race(p, &calls->items[i], i == best && largest ? ESSENTIAL : tier);
        else if (at_threshold && !is_control)
            add_race(p, &calls->items[i], needs_thresholds ? tier : largest ? THRESHOLDS : REST);
    }
    free(grid.items);
}

/* A rule that meets several nodes only off the grid is raced on the most of them, at their fullest.
 */
static void plan_off_grid(const planner *p, const ct_region *region)
{
    colltune_layout all = p->cluster->layout;
    for (int nodes = all.nodes; nodes > 1; nodes--) {
        colltune_layout layout = {nodes,
                                  (int)fmin(all.ppn, floor((double)region->to_ranks / nodes))};
        while (layout.ppn > 1 && ct_layout_ranks(layout) > region->from_ranks &&
               !can_race(p, region, layout))
            layout.ppn--;
        if (can_race(p, region, layout)) {
            ct_calls calls = calls_in(p, region, layout);
            plan_layout(p, &calls, SMALLEST_LAYOUT, false);
            free(calls.items);
            return;
        }
    }
}

static void plan_region(const planner *p, const ct_region *region, bool is_control)
{
    ct_layouts layouts = layouts_in(p, region);
    bool crosses_nodes = false;
    for (size_t i = 0; i < layouts.count; i++) {
        /* Each layout of the largest rank count stands for jobs of its own kind. */
        bool largest =
            ct_layout_ranks(layouts.items[i]) == ct_layout_ranks(layouts.items[layouts.count - 1]);
        ct_calls calls = calls_in(p, region, layouts.items[i]);
        plan_layout(p, &calls,
                    largest  ? LARGEST_LAYOUT
                    : i == 0 ? SMALLEST_LAYOUT
                             : OTHER_LAYOUTS,
                    is_control);
        free(calls.items);
        crosses_nodes |= layouts.items[i].nodes > 1;
    }
    if (!crosses_nodes && !is_control)
        plan_off_grid(p, region);
    free(layouts.items);
}

/* Another radix also changes the calls that are left to the MPI, so those are raced too. */
static void plan_collective(const planner *p)
{
    bool moves_default = p->candidates->sizings[p->target].one_radix &&
                         ct_ruleset_sets_radix(p->ruleset, CT_USUAL_RADIX);
    for (size_t b = 0; b < p->ruleset->block_count; b++) {
        const ct_block *block = &p->ruleset->blocks[b];
        for (size_t r = 0; r < block->rule_count; r++) {
            ct_region region = ct_rule_region(p->ruleset, b, r);
            bool is_control = ct_choice_is_default(&block->rules[r].decision.choice);
            if (!is_control || moves_default)
                plan_region(p, &region, is_control);
        }
    }
}

/* Whether a rule of a collective that nests is for a node's ranks, or for one rank of each node. */
static bool has_rules_for_parts(const ct_tuning *tuning, colltune_layout layout)
{
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        const ct_ruleset *ruleset = ct_tuning_rules(tuning, COLLTUNE_TARGET_LIBRARY, each);
        for (size_t b = 0; ct_tuning_nests(tuning, each) && b < ruleset->block_count; b++) {
            ct_ruleset block = {.block_count = 1, .blocks = &ruleset->blocks[b]};
            if (block.blocks->from_ranks <= fmax(layout.nodes, layout.ppn) &&
                ct_ruleset_count_rules(&block, false) > 0)
                return true;
        }
    }
    return false;
}

/* Those rules also change the calls that are left to the MPI, so these are raced too. */
static void plan_nested_defaults(const planner *p)
{
    const ct_sizes *lattice = &p->coverage.lattice;
    ct_sizes grid = p->coverage.calls.count > 0
                        ? ct_grid_sizes(lattice->items[0], lattice->items[lattice->count - 1])
                        : ct_grid_sizes(UNMEASURED_FROM_BYTES, UNMEASURED_TO_BYTES);
    for (size_t i = 0; i < grid.count; i++) {
        colltune_call call =
            ct_call_snapped(p->candidates->collective, p->cluster->layout, grid.items[i]);
        if (ct_choice_is_default(&ct_ruleset_lookup(p->ruleset, &call)->choice) &&
            ct_cluster_can_run(p->cluster, &call))
            add_race(p, &call, LARGEST_LAYOUT);
    }
    free(grid.items);
}

static void plan_demands(const planner *p)
{
    const ct_application *application = &p->candidates->site->application;
    for (size_t i = 0; i < application->demands.count; i++) {
        const colltune_call *call = &application->demands.items[i].call;
        if (call->collective == p->candidates->collective && ct_cluster_can_run(p->cluster, call) &&
            !ct_choice_is_default(&ct_ruleset_lookup(p->ruleset, call)->choice))
            add_race(p, call, DEMANDED);
    }
}

static int by_call_then_tier(const void *a, const void *b)
{
    const ct_race *left = a;
    const ct_race *right = b;
    int order = ct_call_compare(&left->call, &right->call);
    order = order ? order : CT_COMPARE(left->target, right->target);
    return order ? order : CT_COMPARE(left->tier, right->tier);
}

static void drop_repeats(ct_races *races)
{
    CT_SORT(*races, by_call_then_tier);
    size_t kept = 0;
    for (size_t i = 0; i < races->count; i++)
        if (kept == 0 || races->items[i].target != races->items[kept - 1].target ||
            ct_call_compare(&races->items[i].call, &races->items[kept - 1].call) != 0)
            races->items[kept++] = races->items[i];
    races->count = kept;
}

/* Within a tier, larger layouts first; the whole allocation's grid goes before other rules. */
static int by_need(const void *a, const void *b)
{
    const ct_race *left = a;
    const ct_race *right = b;
    int order = CT_COMPARE(left->tier, right->tier);
    order = order ? order : ct_layout_compare(right->call.layout, left->call.layout);
    order = order ? order : CT_COMPARE(left->price_s, right->price_s);
    return order ? order : ct_call_compare(&left->call, &right->call);
}

ct_races ct_plan_races(const ct_tuning *tuning, unsigned collectives, const ct_cluster *cluster)
{
    ct_races races = {0};
    bool unraced_default = false;
    colltune_layout all = cluster->layout;
    bool parts_are_tuned = all.nodes > 1 && all.ppn > 1 && has_rules_for_parts(tuning, all);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (!(collectives >> each & 1)) {
            unraced_default |= parts_are_tuned && ct_tuning_nests(tuning, each);
            continue;
        }
        const ct_candidates *candidates = &tuning->candidates[each];
        planner p = {cluster, candidates, .coverage = ct_coverage_of(candidates), .races = &races};
        for (p.target = 0; p.target < COLLTUNE_TARGET_COUNT; p.target++) {
            p.ruleset = ct_tuning_rules(tuning, p.target, each);
            plan_collective(&p);
            plan_demands(&p);
            if (parts_are_tuned && candidates->sizings[p.target].nests)
                plan_nested_defaults(&p);
        }
        ct_coverage_free(&p.coverage);
    }
    for (size_t i = 0; i < races.count; i++)
        if (ct_layout_compare(races.items[i].call.layout, cluster->layout) == 0 &&
            races.items[i].tier == LARGEST_LAYOUT)
            races.items[i].tier = ESSENTIAL;
    if (unraced_default)
        ct_note("this MPI builds other collectives from those that are tuned here; colltune verify "
                "races those too");
    drop_repeats(&races);
    CT_SORT(races, by_need);
    return races;
}
