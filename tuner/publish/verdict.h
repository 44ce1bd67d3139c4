/* What the paired samples say that a tuning gains. */
#ifndef CT_VERDICT_H
#define CT_VERDICT_H

#include "tuner/decide/tuning.h"

#include <cjson/cJSON.h>

/* Of the logarithms of some calls' gains. */
typedef struct {
    size_t calls;
    double sum, variance;
} ct_gain_sum;

void ct_gain_sum_add(ct_gain_sum *sum, ct_gain_sum more);

/* Their geometric mean, with its 95% interval. */
typedef struct {
    double mean, low, high;
} ct_gain;

ct_gain ct_gain_of(ct_gain_sum sum);

/* Adds the members `key`, `key`_low and `key`_high, unless there are no calls. */
void ct_json_add_gain(cJSON *object, const char *key, ct_gain_sum sum);

/* Of one collective and target. */
typedef struct {
    CT_LIST(const ct_comparison *)
    samples;                           /* of the calls that are tuned; the caller frees the list */
    ct_gain_sum tuned;                 /* over those */
    ct_gain_sum on_all_ranks;          /* over those on the whole allocation */
    ct_gain_sum overall;               /* over the headline's calls, with untuned ones as 1 */
    size_t failed_claims, open_claims; /* where the default is kept */
} ct_verdict;

ct_verdict ct_verdict_on(const ct_tuning *tuning, colltune_target target,
                         colltune_collective collective);

#endif
