#include "tuner/plan/rounds.h"

#include <math.h>

/* Prices are estimates, so plans leave some room. */
static const double ROOM = 0.96;

/* Estimates run high, since the races of one call share their default. Later rounds go by what
 * the last one really took. */
static const double FIRST_GUESS = 0.7;

/* In log time. A race is decided once its interval is this far from no gain, or this narrow. */
static const double CLEAR = 0.05;

/* The first rounds leave time for the launches of one more than planned, if that is at most this
 * share. Two rounds are worth their launches from this many times the launches of one. */
static const double SPARE_SHARE = 0.1;
static const double LEAST_FOR_TWO = 2.6;

/* How many of the first races fit into each of `rounds` more rounds. */
static size_t affordable(const ct_races *races, ct_race_budget budget, int rounds,
                         double price_factor)
{
    double left_s = ROOM * budget.left_s / rounds - budget.launches_s;
    size_t count = 0;
    while (count < races->count && (left_s -= price_factor * races->items[count].price_s) >= 0)
        count++;
    return count;
}

/* Two rounds prove only large gains, so they are for when a third would allow few races. */
int ct_rounds_for(const ct_races *races, ct_race_budget budget)
{
    return 3 * affordable(races, budget, CT_USUAL_ROUNDS, FIRST_GUESS) >=
                   affordable(races, budget, CT_MIN_ROUNDS, FIRST_GUESS)
               ? CT_USUAL_ROUNDS
               : CT_MIN_ROUNDS;
}

/* What a second spent on the race may win or save. */
static double urgency(const ct_race *race)
{
    if (race->wrong || !ct_race_counts(race))
        return -1;
    ct_gain gain = ct_gain_of_one(race);
    double reach = log(gain.high / gain.mean);
    double stake = fabs(log(gain.mean));
    return stake - reach > CLEAR || reach < CLEAR ? 0 : (stake + CLEAR) / race->price_s;
}

static int by_urgency(const void *a, const void *b)
{
    const ct_race *left = a;
    const ct_race *right = b;
    int order = CT_COMPARE(urgency(right), urgency(left));
    order = order ? order : CT_COMPARE(left->price_s, right->price_s);
    return order ? order : ct_call_compare(&left->call, &right->call);
}

/* One restless moment can hide a large gain among few launches. So once all races count, each
 * round spends half of the time that is left, on the undecided ones first. */
size_t ct_pick_for_round(ct_races *races, int round, int rounds, ct_race_budget budget)
{
    if (round < CT_MIN_ROUNDS) {
        budget.left_s -=
            rounds > CT_MIN_ROUNDS ? fmin(budget.launches_s, SPARE_SHARE * budget.left_s) : 0;
        return affordable(races, budget, rounds - round, round == 0 ? FIRST_GUESS : 1);
    }
    CT_SORT(*races, by_urgency);
    bool last = round + 1 == CT_MAX_ROUNDS || budget.left_s < LEAST_FOR_TWO * budget.launches_s;
    return affordable(races, budget, last ? 1 : 2, 1);
}
