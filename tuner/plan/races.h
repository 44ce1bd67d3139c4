/* Calls that are run under the default and under the tuning, and what their times show. */
#ifndef CT_RACES_H
#define CT_RACES_H

#include "tuner/decide/tuning.h"
#include "tuner/measure/cluster.h"

enum { CT_MIN_ROUNDS = 2, CT_USUAL_ROUNDS = 3, CT_MAX_ROUNDS = 5 };

typedef enum { CT_DEFAULT_SIDE, CT_TUNED_SIDE, CT_SIDE_COUNT } ct_side;

typedef struct {
    colltune_call call;
    colltune_choice choice; /* the table's */
    colltune_target target;
    int tier; /* the lower, the more the proof needs it */
    double expected_s[CT_SIDE_COUNT];
    double price_s; /* of one round */

    int rounds[CT_SIDE_COUNT]; /* each is a launch of its own */
    ct_sample samples[CT_SIDE_COUNT][CT_MAX_ROUNDS];
    bool wrong;          /* it failed under the tuning */
    ct_fault_kind fault; /* how */
    bool called_off;     /* for a failure that was not the tuning's */
} ct_race;

typedef CT_LIST(ct_race) ct_races;
typedef CT_LIST(const ct_race *) ct_race_set;

/* The default's time over the tuned time, as a geometric mean with its 95% interval. */
typedef struct {
    double mean, low, high;
} ct_gain;

/* Every call that would help to prove the `collectives`' rules, the most needed first. */
ct_races ct_plan_races(const ct_tuning *tuning, unsigned collectives, const ct_cluster *cluster);

/* Races as many as the budget allows, under the tuning files in `directory`. Afterwards the list
 * holds only those that were raced often enough to count. */
colltune_status ct_run_races(ct_cluster *cluster, const char *directory, ct_races *races,
                             colltune_error *error);

/* The geometric mean over the rounds. */
double ct_race_time_s(const ct_race *race, ct_side side);

/* The gain that the models expected, in log time. */
double ct_race_promise(const ct_race *race);

/* The set is not empty. */
ct_gain ct_gain_of(const ct_race_set *set);
ct_gain ct_gain_of_one(const ct_race *race);

/* Whether it has been raced often enough to have a gain. */
bool ct_race_counts(const ct_race *race);

#endif
