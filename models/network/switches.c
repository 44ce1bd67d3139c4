#include "models/network/switches.h"

#include "models/network/piecewise.h"
#include "src/algorithms/cost.h"

#include <math.h>

/* One node that is slower or faster than the rest is no level. */
enum { FEWEST_IN_LEVEL = 2 };

typedef struct {
    int distance;
    double log_time;
} hop;

typedef struct {
    int count;
    hop items[CT_MAX_DISTANCES]; /* by distance */
} hops;

static int rung_of(int distance)
{
    int rung = 0;
    while (rung + 1 < CT_MAX_DISTANCES && ct_distance_at(rung + 1) <= distance)
        rung++;
    return rung;
}

/* Allocations differ, so a later one replaces an earlier one and is not pooled with it. */
static hops latest_hops(const ct_link_samples *samples)
{
    hop by_rung[CT_MAX_DISTANCES] = {0};
    for (size_t i = 0; i < samples->count; i++) {
        const ct_link_sample *sample = &samples->items[i];
        int distance = sample->layout.nodes - 1;
        if (sample->quantity == CT_DISTANT_HOP && distance > 0)
            by_rung[rung_of(distance)] = (hop){distance, log(sample->time_s)};
    }
    hops found = {0};
    for (int rung = 0; rung < CT_MAX_DISTANCES; rung++)
        if (by_rung[rung].distance > 0)
            found.items[found.count++] = by_rung[rung];
    return found;
}

typedef struct {
    double median;
    double deviation; /* the sum of the absolute ones from the median */
} level;

static level level_of(const hop *first, int count)
{
    double sorted[CT_MAX_DISTANCES] = {0};
    for (int i = 0; i < count; i++)
        sorted[i] = first[i].log_time;
    ct_sort(sorted, (size_t)count, sizeof *sorted, ct_order_doubles);
    level fit = {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, 0};
    for (int i = 0; i < count; i++)
        fit.deviation += fabs(sorted[i] - fit.median);
    return fit;
}

/* The Bayesian information criterion for Laplace errors, to which an outlier matters little. The
 * parameters are the scale, each level and each step's place. A place counts twice (Zhang and
 * Siegmund), and few points raise the penalty (McQuarrie). */
static double criterion(double deviation, int points, int steps)
{
    int parameters = 2 + 2 * steps;
    if (points <= parameters + 1)
        return INFINITY;
    return 2 * points * log(hypot(deviation / points, CT_LEAST_ERROR)) +
           (parameters + steps) * log(points) * points / (points - parameters - 1);
}

/* How many of the first `count` hops lie before the best step up; all of them if none pays. */
static int before_best_step(const hop *first, int count)
{
    int best = count;
    double least = criterion(level_of(first, count).deviation, count, 0);
    for (int before = FEWEST_IN_LEVEL; before <= count - FEWEST_IN_LEVEL; before++) {
        level near = level_of(first, before);
        level far = level_of(first + before, count - before);
        double score = criterion(near.deviation + far.deviation, count, 1);
        if (far.median > near.median && score < least) {
            least = score;
            best = before;
        }
    }
    return best;
}

/* Binary segmentation, of the near side only: the best step may be that of a higher level. */
static int before_first_step(const hops *all)
{
    int count = all->count;
    for (int before; (before = before_best_step(all->items, count)) < count;)
        count = before;
    return count;
}

/* The median, over the hops that leave the leaf, of what they take longer for each level. */
static double added_by_level_s(const hops *all, int near_count, const ct_switches *switches)
{
    double added_s[CT_MAX_DISTANCES] = {0};
    size_t count = 0;
    for (const hop *far = all->items + near_count; far < all->items + all->count; far++)
        added_s[count++] = (exp(far->log_time) - switches->hop_s) /
                           ct_switch_levels(switches->leaf_nodes, 0, far->distance);
    ct_sort(added_s, count, sizeof *added_s, ct_order_doubles);
    return fmax(0, added_s[count / 2]);
}

ct_switches ct_switches_fit(const ct_link_samples *samples)
{
    ct_switches switches = {.leaf_nodes = CT_USUAL_LEAF_NODES, .basis = CT_LEAF_ASSUMED};
    hops all = latest_hops(samples);
    if (all.count == 0)
        return switches;
    switches.timed_nodes = all.items[all.count - 1].distance + 1;
    int near_count = before_first_step(&all);
    if (near_count < all.count) {
        switches.basis = CT_LEAF_STEP;
        switches.leaf_nodes = all.items[near_count].distance;
        switches.hop_s = exp(level_of(all.items, near_count).median);
        switches.level_s = added_by_level_s(&all, near_count, &switches);
    } else if (switches.timed_nodes >= switches.leaf_nodes) {
        switches.basis = CT_LEAF_NO_STEP;
        switches.leaf_nodes = switches.timed_nodes;
    }
    return switches;
}

int ct_switch_levels(int leaf_nodes, int from_node, int to_node)
{
    unsigned apart = (unsigned)(from_node / leaf_nodes) ^ (unsigned)(to_node / leaf_nodes);
    return apart ? 32 - __builtin_clz(apart) : 0;
}
