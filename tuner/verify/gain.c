/* A two-sample t interval in which a launch, not a call, is one observation: calls in one launch
 * share their placement and their neighbours, and so their luck. */
#include "tuner/verify/races.h"

#include <math.h>

/* Student's t at 97.5%, by the number of rounds r, for 2(r - 1) degrees of freedom. */
static const double T_QUANTILE[CT_MAX_ROUNDS + 1] = {[2] = 4.303, 2.776, 2.447, 2.306};

typedef struct {
    double mean;
    double variance; /* of one launch */
} side_summary;

static side_summary summarise(const ct_race_set *set, ct_side side, int rounds)
{
    double calls = (double)set->count;
    double launches[CT_MAX_ROUNDS] = {0};
    side_summary summary = {0};
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < set->count; i++)
            launches[round] += log(set->items[i]->samples[side][round].time_s) / calls;
        summary.mean += launches[round] / rounds;
    }
    for (int round = 0; round < rounds; round++)
        summary.variance += pow(launches[round] - summary.mean, 2) / (rounds - 1);
    return summary;
}

/* The variance of the difference that the spreads within launches alone would give. */
static double repeat_variance(const ct_race_set *set, int rounds)
{
    double sum = 0;
    for (size_t i = 0; i < set->count; i++)
        for (int k = 0; k < CT_SIDE_COUNT * rounds; k++)
            sum += pow(set->items[i]->samples[k % CT_SIDE_COUNT][k / CT_SIDE_COUNT].spread, 2);
    return sum / pow((double)set->count * rounds, 2);
}

ct_gain ct_gain_of(const ct_race_set *set)
{
    int rounds = CT_MAX_ROUNDS;
    for (size_t i = 0; i < set->count; i++)
        for (int side = 0; side < CT_SIDE_COUNT; side++)
            rounds = set->items[i]->rounds[side] < rounds ? set->items[i]->rounds[side] : rounds;
    side_summary standard = summarise(set, CT_DEFAULT_SIDE, rounds);
    side_summary tuned = summarise(set, CT_TUNED_SIDE, rounds);
    double gain = standard.mean - tuned.mean;
    /* A few launches can agree by chance more closely than their own repeats do. */
    double reach = fmax(T_QUANTILE[rounds] * sqrt((standard.variance + tuned.variance) / rounds),
                        1.96 * sqrt(repeat_variance(set, rounds)));
    return (ct_gain){exp(gain), exp(gain - reach), exp(gain + reach)};
}

double ct_race_time_s(const ct_race *race, ct_side side)
{
    double mean = 0;
    for (int round = 0; round < race->rounds[side]; round++)
        mean += log(race->samples[side][round].time_s) / race->rounds[side];
    return exp(mean);
}
