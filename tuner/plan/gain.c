/* A two-sample t interval in which a launch, not a call, is one observation: calls in one launch
 * share their placement and their neighbours, and so their luck. Calls may have run in different
 * numbers of launches, but always in the first ones. */
#include "tuner/plan/races.h"

#include <math.h>

/* Student's t at 97.5%, by the number of rounds r, for 2(r - 1) degrees of freedom. */
static const double T_QUANTILE[CT_MAX_ROUNDS + 1] = {[2] = 4.303, 2.776, 2.447, 2.306};

static int rounds_of(const ct_race *race)
{
    return (int)fmin(race->rounds[CT_DEFAULT_SIDE], race->rounds[CT_TUNED_SIDE]);
}

static double mean_log_time(const ct_race *race, ct_side side)
{
    double mean = 0;
    for (int round = 0; round < rounds_of(race); round++)
        mean += log(race->samples[side][round].time_s) / rounds_of(race);
    return mean;
}

/* One launch's part in the error of the set's gain, scaled by each call's t. */
static double reach_from(const ct_race_set *set, ct_side side, int round)
{
    double sum = 0;
    for (size_t i = 0; i < set->count; i++) {
        const ct_race *race = set->items[i];
        int rounds = rounds_of(race);
        if (round < rounds)
            sum += (log(race->samples[side][round].time_s) - mean_log_time(race, side)) *
                   T_QUANTILE[rounds] / sqrt(rounds * (rounds - 1));
    }
    return sum / (double)set->count;
}

/* The variance of the gain that the spreads within launches alone would give. */
static double repeat_variance(const ct_race_set *set)
{
    double sum = 0;
    for (size_t i = 0; i < set->count; i++) {
        int rounds = rounds_of(set->items[i]);
        for (int k = 0; k < CT_SIDE_COUNT * rounds; k++)
            sum += pow(set->items[i]->samples[k % CT_SIDE_COUNT][k / CT_SIDE_COUNT].spread / rounds,
                       2);
    }
    return sum / pow((double)set->count, 2);
}

ct_gain ct_gain_of(const ct_race_set *set)
{
    double gain = 0;
    for (size_t i = 0; i < set->count; i++)
        gain += (mean_log_time(set->items[i], CT_DEFAULT_SIDE) -
                 mean_log_time(set->items[i], CT_TUNED_SIDE)) /
                (double)set->count;
    double squares = 0;
    for (int k = 0; k < CT_SIDE_COUNT * CT_MAX_ROUNDS; k++)
        squares += pow(reach_from(set, k % CT_SIDE_COUNT, k / CT_SIDE_COUNT), 2);
    /* A few launches can agree by chance more closely than their own repeats do. */
    double reach = fmax(sqrt(squares), 1.96 * sqrt(repeat_variance(set)));
    return (ct_gain){exp(gain), exp(gain - reach), exp(gain + reach)};
}

ct_gain ct_gain_of_one(const ct_race *race)
{
    return ct_gain_of(&(ct_race_set){&race, 1});
}

bool ct_race_counts(const ct_race *race)
{
    return !race->called_off && rounds_of(race) >= CT_MIN_ROUNDS;
}

double ct_race_time_s(const ct_race *race, ct_side side)
{
    return exp(mean_log_time(race, side));
}

double ct_race_promise(const ct_race *race)
{
    return log(race->expected_s[CT_DEFAULT_SIDE] / race->expected_s[CT_TUNED_SIDE]);
}
