/* How much of a rank's time in collectives is waiting for late ranks, with no common clock and no
 * message while the program runs.
 *
 * Each rank notes when it reached a call, counted from the last call that held all ranks of the
 * communicator together. At the end the notes are compared. A rank's wait in a call is the least of
 *
 *   - how long before the last rank it came,
 *   - how much longer it stayed than the quickest rank,
 *   - how long any rank had been away from the communicator's collectives. A delay that the
 *     collectives themselves hand on is theirs, and tuning can win it back.
 *
 * When there are too many calls, the notes become a priority sample (Duffield, Lund and Thorup): a
 * call is kept with a chance that follows its weight, by a draw that is the same on all ranks. */
#ifndef CT_PROFILER_ARRIVALS_H
#define CT_PROFILER_ARRIVALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CT_MOST_ARRIVALS = 16384, CT_RECENT_GAPS = 8 };

/* One rank's course through the collectives of one communicator. */
typedef struct {
    uint64_t id; /* the same on all its ranks */
    uint64_t calls;
    double met_s;  /* when the last call that synchronised them ended */
    double left_s; /* when the last call ended */
    /* Between calls, since they met: */
    double away_s;
    float recent_gaps_s[CT_RECENT_GAPS];
    unsigned gap_count;
} ct_pace;

/* A call that has begun. */
typedef struct {
    uint64_t key; /* the same on all its ranks */
    double met_s;
} ct_ticket;

typedef struct {
    uint64_t key;
    /* Once ranks are merged, the latest, the longest, the shortest and the highest: */
    double came; /* since they met; in seconds, and then as a share of the run */
    float away_s;
    float time_s;
    float priority_s;
    bool tunable;
} ct_arrival;

/* All zeros is empty. */
typedef struct {
    double threshold_s; /* calls of no higher priority are left out */
    size_t count;
    ct_arrival items[2 * CT_MOST_ARRIVALS]; /* the second half is room for merging */
} ct_arrivals;

ct_ticket ct_pace_ticket(ct_pace *pace);

/* For a call that has kept this rank for `time_s` in all, and has just ended. */
ct_arrival ct_pace_pass(ct_pace *pace, ct_ticket ticket, double end_s, double time_s,
                        bool synchronises);

void ct_arrivals_add(ct_arrivals *arrivals, ct_arrival arrival);

/* Before merging. `run_s` lies between two moments that all ranks share, by this rank's clock, so
 * clocks may differ in rate too. */
void ct_arrivals_close(ct_arrivals *arrivals, double run_s);

void ct_arrivals_merge(ct_arrivals *arrivals, const ct_arrivals *more);

/* Without the items that are not in use. */
size_t ct_arrivals_size(const ct_arrivals *arrivals);

/* Of a rank's time in collectives. */
typedef struct {
    double waiting;
    double tunable; /* neither waiting, nor in a call that no tuning touches */
} ct_shares;

ct_shares ct_arrivals_judge(const ct_arrivals *own, const ct_arrivals *all, double run_s);

#endif
