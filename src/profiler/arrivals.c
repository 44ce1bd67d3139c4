#include "src/profiler/arrivals.h"

#include "src/core/call.h"
#include "src/core/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LEAST_THRESHOLD_S = 1e-9;

/* A call weighs about the same on the late rank as on those that wait for it. Calls are judged only
 * this far above the threshold, so that the late rank has surely kept them too. */
static const double SAFETY_FACTOR = 2;

ct_ticket ct_pace_ticket(ct_pace *pace)
{
    return (ct_ticket){ct_stir(pace->id, ++pace->calls), pace->met_s};
}

/* A late rank can pass through a few calls that hold nobody up before it is waited for. */
static double longest_recent_gap_s(const ct_pace *pace)
{
    float longest_s = 0;
    for (unsigned i = 0; i < pace->gap_count && i < CT_RECENT_GAPS; i++)
        longest_s = pace->recent_gaps_s[i] > longest_s ? pace->recent_gaps_s[i] : longest_s;
    return longest_s;
}

/* Uniform in (0, 1]. */
static double draw_for(uint64_t key)
{
    return (double)((key >> 11) + 1) * 0x1p-53;
}

ct_arrival ct_pace_pass(ct_pace *pace, ct_ticket ticket, double end_s, double time_s,
                        bool synchronises)
{
    double came_s = end_s - time_s;
    if (came_s > pace->left_s) {
        pace->away_s += came_s - pace->left_s;
        pace->recent_gaps_s[pace->gap_count++ % CT_RECENT_GAPS] = (float)(came_s - pace->left_s);
    }
    pace->left_s = end_s;
    double away_s = synchronises ? pace->away_s : longest_recent_gap_s(pace);
    if (synchronises) {
        pace->met_s = end_s;
        pace->away_s = 0;
        pace->gap_count = 0;
    }
    return (ct_arrival){ticket.key, came_s - ticket.met_s, (float)away_s, (float)time_s,
                        .priority_s = (float)((away_s + time_s) / draw_for(ticket.key))};
}

static void drop_below_threshold(ct_arrivals *arrivals)
{
    size_t kept = 0;
    for (size_t i = 0; i < arrivals->count; i++)
        if (arrivals->items[i].priority_s > arrivals->threshold_s)
            arrivals->items[kept++] = arrivals->items[i];
    arrivals->count = kept;
}

static void make_room(ct_arrivals *arrivals)
{
    while (arrivals->count >= CT_MOST_ARRIVALS) {
        arrivals->threshold_s = fmax(LEAST_THRESHOLD_S, 1.5 * arrivals->threshold_s);
        drop_below_threshold(arrivals);
    }
}

void ct_arrivals_add(ct_arrivals *arrivals, ct_arrival arrival)
{
    if (arrival.priority_s <= arrivals->threshold_s)
        return;
    arrivals->items[arrivals->count++] = arrival;
    make_room(arrivals);
}

static int by_key(const void *a, const void *b)
{
    return CT_COMPARE(((const ct_arrival *)a)->key, ((const ct_arrival *)b)->key);
}

void ct_arrivals_close(ct_arrivals *arrivals, double run_s)
{
    for (size_t i = 0; i < arrivals->count; i++)
        arrivals->items[i].came /= run_s;
}

void ct_arrivals_merge(ct_arrivals *arrivals, const ct_arrivals *more)
{
    ct_arrival *items = arrivals->items;
    size_t count = arrivals->count + more->count;
    memcpy(items + arrivals->count, more->items, more->count * sizeof *items);
    qsort(items, count, sizeof *items, by_key);
    arrivals->count = 0;
    for (const ct_arrival *each = items; each < items + count; each++) {
        ct_arrival *last = arrivals->count > 0 ? &items[arrivals->count - 1] : NULL;
        if (!last || last->key != each->key) {
            items[arrivals->count++] = *each;
            continue;
        }
        last->came = fmax(last->came, each->came);
        last->away_s = fmaxf(last->away_s, each->away_s);
        last->time_s = fminf(last->time_s, each->time_s);
        last->priority_s = fmaxf(last->priority_s, each->priority_s);
    }
    arrivals->threshold_s = fmax(arrivals->threshold_s, more->threshold_s);
    drop_below_threshold(arrivals);
    make_room(arrivals);
}

size_t ct_arrivals_size(const ct_arrivals *arrivals)
{
    return offsetof(ct_arrivals, items) + arrivals->count * sizeof(ct_arrival);
}

static double waited_s(const ct_arrival *own, const ct_arrivals *all, double run_s)
{
    const ct_arrival *others = bsearch(own, all->items, all->count, sizeof *own, by_key);
    if (!others)
        return 0;
    double early_s = (others->came - own->came) * run_s;
    return fmin(early_s, fminf(own->time_s - others->time_s, others->away_s));
}

ct_shares ct_arrivals_judge(const ct_arrivals *own, const ct_arrivals *all, double run_s)
{
    double threshold_s = SAFETY_FACTOR * all->threshold_s;
    double total_s = 0;
    double waiting_s = 0;
    double tunable_s = 0;
    for (const ct_arrival *each = own->items; each < own->items + own->count; each++) {
        if (each->priority_s <= threshold_s)
            continue;
        double stands_for = fmax(1, threshold_s / (each->away_s + each->time_s));
        double wait_s = waited_s(each, all, run_s);
        total_s += stands_for * each->time_s;
        waiting_s += stands_for * wait_s;
        tunable_s += each->tunable ? stands_for * (each->time_s - wait_s) : 0;
    }
    return total_s > 0 ? (ct_shares){waiting_s / total_s, tunable_s / total_s} : (ct_shares){0, 1};
}
