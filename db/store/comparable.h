/* Which of the benchmarks' timings can be compared with each other, and with the rest. An average
 * over the ranks can be half of the slowest rank's time, and a sum of chars several times slower
 * than one of ints. */
#ifndef CT_COMPARABLE_H
#define CT_COMPARABLE_H

#include "db/store/records.h"

/* What stands for every datatype of one byte. */
#define CT_CHAR_DATATYPE "MPI_CHAR"

/* Each member has a bit for each collective. */
typedef struct {
    unsigned averaged; /* every timing has an average, and some have nothing else */
    unsigned untyped;  /* some timings name no datatype, as a probe's do not */
} ct_common_ground;

ct_common_ground ct_common_ground_of(const ct_records *records);

/* Why no decision may rest on the timing, or NULL if one may. */
const char *ct_why_incomparable(ct_common_ground ground, const ct_benchmark_timing *timing);

/* The timing with only the time that is compared, or else the only one that it has. */
ct_benchmark_timing ct_as_compared(ct_common_ground ground, const ct_benchmark_timing *timing);

/* Puts the comparable ones at the front of the measurements, in place of those from last time. */
void ct_select_comparable(ct_records *records);

/* The same for those that can be compared with a probe's timings. */
void ct_select_like_a_probes(ct_records *records);

#endif
