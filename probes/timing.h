/* The one timing loop: choices take turns until each one's median is known well enough. */
#ifndef CT_TIMING_H
#define CT_TIMING_H

#include "probes/control.h"
#include "probes/operation.h"
#include "probes/protocol.h"
#include "probes/team.h"

/* All zeros is how a calibration times. */
typedef struct {
    ct_method method;
    double confidence; /* of an interval that every choice is to get */
    ct_factors factors;
} ct_style;

typedef struct {
    int min_repeats;
    int max_repeats;
    double precision;    /* the relative half-width of the median's interval that will do */
    double seconds_each; /* after which two repeats will do */
    ct_style style;
    bool odd_repeats; /* so that the median favours no choice whose times vary */
} ct_patience;

/* Meaningful on rank 0. */
typedef struct {
    double time_s;
    double spread;
    double low_s, high_s; /* the interval at the style's confidence, or 0 */
    int repeats;
    bool right;
} ct_timing;

/* Collective over the team. */
void ct_time_in_turns(ct_team *team, const ct_operation *operation, uint64_t bytes,
                      const ct_patience *patience, const ct_steering *steerings, int count,
                      ct_timing *timings);

#endif
