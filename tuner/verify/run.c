/* Runs the races: fresh launches with and without the tuning, in turns. */
#include "tuner/verify/races.h"

#include "src/units.h"
#include "tuner/progress.h"

#include <math.h>

/* Prices are estimates, so plans leave some room. */
static const double ROOM = 0.93;

/* How many of the most needed races fit into each of `rounds` more rounds. */
static size_t affordable(const ct_cluster *cluster, const ct_races *races, int rounds)
{
    double left_s =
        ROOM * (cluster->end_s - ct_clock_s()) / rounds - CT_SIDE_COUNT * cluster->launch_s;
    size_t count = 0;
    while (count < races->count && (left_s -= races->items[count].price_s) >= 0)
        count++;
    return count;
}

/* More rounds narrow the intervals, but not at the cost of races; and two will do if a third
 * would leave no time for the essential ones. */
static int rounds_for(const ct_cluster *cluster, const ct_races *races)
{
    for (int rounds = CT_MAX_ROUNDS; rounds > CT_USUAL_ROUNDS; rounds--)
        if (affordable(cluster, races, rounds) == races->count)
            return rounds;
    size_t count = affordable(cluster, races, CT_USUAL_ROUNDS);
    return count == races->count || races->items[count].tier > 0 ? CT_USUAL_ROUNDS : CT_MIN_ROUNDS;
}

static int by_layout(const void *a, const void *b)
{
    const colltune_call *left = &(*(ct_race *const *)a)->call;
    const colltune_call *right = &(*(ct_race *const *)b)->call;
    int order = ct_layout_compare(right->layout, left->layout);
    return order ? order : ct_call_compare(left, right);
}

static colltune_status run_race(ct_cluster *cluster, ct_probe *probe, ct_side side, ct_race *race,
                                colltune_error *error)
{
    double began_s = ct_clock_s();
    ct_step step = {race->call, 1, {ct_choice_named(CT_DEFAULT)}, {race->expected_s[side]}};
    ct_sample sample = {0};
    ct_hearing hearing = ct_cluster_time(cluster, probe, &step, cluster->end_s, &sample);
    CT_TRY(ct_check_interrupt(error));
    if (hearing != CT_ANSWERED && ct_clock_s() > cluster->end_s)
        return COLLTUNE_OK;
    if (hearing != CT_ANSWERED || (!sample.right && side == CT_DEFAULT_SIDE))
        return CT_FAIL(error, COLLTUNE_ERR_RUN, "%s %s %s the tuning%s%s",
                       ct_say_call(&race->call).text,
                       hearing == CT_ANSWERED    ? "returned wrong data"
                       : hearing == CT_TIMED_OUT ? "hung"
                                                 : "crashed",
                       side == CT_TUNED_SIDE ? "with" : "even without",
                       probe->failure[0] ? ":\n" : "", probe->failure);
    race->wrong |= !sample.right;
    race->samples[side][race->rounds[side]++] = sample;
    race->price_s += ct_clock_s() - began_s;
    return COLLTUNE_OK;
}

static colltune_status run_side(ct_cluster *cluster, const char *directory, ct_side side,
                                ct_races *races, colltune_error *error)
{
    double began_s = ct_clock_s();
    if (began_s + cluster->launch_s > cluster->end_s)
        return COLLTUNE_OK;
    CT_LIST(ct_race *) order = {0};
    for (size_t i = 0; i < races->count; i++)
        CT_APPEND(order, &races->items[i]);
    CT_SORT(order, by_layout);
    ct_launch launch = cluster->launch;
    launch.mode = side == CT_TUNED_SIDE ? CT_MODE_TUNED : CT_MODE_DEFAULT;
    launch.tuning_directory = side == CT_TUNED_SIDE ? directory : NULL;
    ct_probe probe;
    colltune_status status =
        ct_probe_start(&launch, cluster->end_s + cluster->launch_s, &probe, error);
    double racing_s = ct_clock_s();
    for (size_t i = 0; i < order.count && status == COLLTUNE_OK && probe.process; i++)
        if (ct_clock_s() < cluster->end_s)
            status = run_race(cluster, &probe, side, order.items[i], error);
    racing_s = ct_clock_s() - racing_s;
    ct_probe_close(&probe);
    cluster->launch_s = ct_clock_s() - began_s - racing_s;
    free(order.items);
    return status;
}

colltune_status ct_run_races(ct_cluster *cluster, const char *directory, ct_races *races,
                             colltune_error *error)
{
    int rounds = rounds_for(cluster, races);
    size_t entered = 0;
    for (int round = 0; round < rounds; round++) {
        /* Later rounds go by what the last one really took. */
        size_t count = affordable(cluster, races, rounds - round);
        if (count < races->count && rounds > CT_USUAL_ROUNDS && round > 0)
            rounds = round > CT_USUAL_ROUNDS ? round : CT_USUAL_ROUNDS;
        races->count = round < rounds ? affordable(cluster, races, rounds - round) : 0;
        entered = round < CT_MIN_ROUNDS ? races->count : entered;
        if (races->count == 0)
            break;
        ct_progress("verifying %zu calls, round %d of %d", races->count, round + 1, rounds);
        for (size_t i = 0; i < races->count; i++)
            races->items[i].price_s = 0;
        /* The sides swap places each round, so that drift favours neither. */
        for (int turn = 0; turn < CT_SIDE_COUNT; turn++)
            CT_TRY(run_side(cluster, directory, (ct_side)((round + turn) % CT_SIDE_COUNT), races,
                            error));
    }
    races->count = 0;
    for (size_t i = 0; i < entered; i++) {
        const ct_race *race = &races->items[i];
        if (race->wrong || (race->rounds[CT_DEFAULT_SIDE] >= CT_MIN_ROUNDS &&
                            race->rounds[CT_TUNED_SIDE] >= CT_MIN_ROUNDS))
            races->items[races->count++] = *race;
    }
    return COLLTUNE_OK;
}
