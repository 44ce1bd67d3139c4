/* Times choices in turns, from a common start. */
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
} ct_patience;

/* Meaningful on rank 0. */
typedef struct {
    double time_s;
    double spread;
    double first_s;       /* of the first call, or 0 if that started late */
    double low_s, high_s; /* the interval at the style's confidence, or 0 */
    int repeats;
    bool right;
} ct_timing;

/* Both are collective over the team. This one goes on until each median is known well enough. */
void ct_time_in_turns(ct_team *team, const ct_operation *operation, uint64_t bytes,
                      const ct_patience *patience, const ct_steering *steerings, int count,
                      ct_timing *timings);

/* Rounds in which each choice runs once, in a random order. */
typedef struct {
    int element_bytes;
    int first, count;
    int root_stride; /* round k has the root k times this, modulo the ranks */
    double times_s[CT_MAX_ROUNDS][CT_MAX_CHOICES]; /* the result, on rank 0 */
    /* For a non-blocking call, the same with computation between its start and its wait. That takes
     * as long as the round's first choice did. */
    double overlapped_s[CT_MAX_ROUNDS][CT_MAX_CHOICES];
} ct_rounds;

/* Of the timings, it sets only whether each choice is right, and its last time. */
void ct_time_in_rounds(ct_team *team, const ct_operation *operation, uint64_t bytes,
                       const ct_steering *steerings, int count, ct_rounds *rounds,
                       ct_timing *timings);

#endif
