/* Shares out the time for verification: which races run in each round. */
#ifndef CT_ROUNDS_H
#define CT_ROUNDS_H

#include "tuner/plan/races.h"

typedef struct {
    double left_s;
    double launches_s; /* of one round */
} ct_race_budget;

/* The rounds that the first ones should leave time for. */
int ct_rounds_for(const ct_races *races, ct_race_budget budget);

/* Of the races that are still running, puts those for this round first and returns their number. */
size_t ct_pick_for_round(ct_races *races, int round, int rounds, ct_race_budget budget);

#endif
