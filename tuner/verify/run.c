/* Runs the races: fresh launches with and without the tuning, in turns. */
#include "tuner/verify/races.h"

#include "src/units.h"
#include "tuner/progress.h"
#include "tuner/verify/rounds.h"

#include <string.h>

typedef CT_LIST(ct_race *) race_order;

/* A launch is restless at first, so the largest layouts, which count most, come last. Collectives
 * take turns, so that one restless moment does not strike all of a rule's calls. */
static int by_layout(const void *a, const void *b)
{
    const ct_race *left = *(ct_race *const *)a;
    const ct_race *right = *(ct_race *const *)b;
    int order = ct_layout_compare(left->call.layout, right->call.layout);
    order = order ? order : CT_COMPARE(left->call.bytes, right->call.bytes);
    order = order ? order : ct_call_compare(&left->call, &right->call);
    return order ? order : CT_COMPARE(left->target, right->target);
}

/* A call that fails without the tuning proves nothing either way, so its races are called off. */
static void record_failure(ct_race **races, size_t count, ct_side side, ct_fault_kind kind,
                           bool by_default)
{
    ct_note("%s %s %s the tuning", ct_say_call(&races[0]->call).text,
            kind == CT_WRONG ? "returned wrong data" : ct_fault_names[kind],
            by_default ? "even without" : "with");
    for (size_t i = 0; i < count; i++) {
        bool at_fault = side == CT_TUNED_SIDE || races[i]->target == COLLTUNE_TARGET_SELECTOR;
        races[i]->called_off = by_default || !at_fault;
        races[i]->wrong = !races[i]->called_off;
        races[i]->fault = kind;
    }
}

static void enter(ct_race *race, ct_side side, const ct_sample *sample)
{
    race->samples[side][race->rounds[side]++] = *sample;
}

/* The `count` races are of one call. In the MPI's tuning files' launch, its collective is the tuned
 * side. In the other it is the default for all, and takes turns with the selector. */
static ct_hearing run_call(ct_cluster *cluster, ct_probe *probe, ct_side side, ct_race **races,
                           size_t count)
{
    double began_s = ct_clock_s();
    ct_race *last = races[count - 1];
    bool with_selector = last->target == COLLTUNE_TARGET_SELECTOR;
    ct_step step = {last->call,
                    1 + with_selector,
                    {ct_choice_named(CT_DEFAULT), ct_choice_named(CT_BY_TABLE)},
                    {last->expected_s[side], last->expected_s[CT_TUNED_SIDE]}};
    ct_sample samples[2] = {0};
    ct_hearing hearing = ct_cluster_time(cluster, probe, &step, cluster->end_s, samples);
    if (hearing != CT_ANSWERED)
        return hearing;
    if (!samples[0].right)
        record_failure(races, count, side, CT_WRONG, side == CT_DEFAULT_SIDE);
    else if (with_selector && !samples[1].right)
        record_failure(&last, 1, side, CT_WRONG, false);
    for (size_t i = 0; i < count; i++) {
        enter(races[i], side, &samples[0]);
        races[i]->price_s += (ct_clock_s() - began_s) / (double)count;
    }
    if (with_selector)
        enter(last, CT_TUNED_SIDE, &samples[1]);
    return hearing;
}

/* As in the search, a crash or a hang counts only if it recurs in a fresh launch. */
static colltune_status race_call(ct_cluster *cluster, const ct_launch *launch, ct_probe *probe,
                                 ct_race **races, size_t count, colltune_error *error)
{
    ct_side side = strcmp(launch->mode, CT_MODE_TUNED) == 0 ? CT_TUNED_SIDE : CT_DEFAULT_SIDE;
    ct_hearing hearing = CT_ENDED;
    for (int tries = 0; tries < 2 && hearing != CT_ANSWERED; tries++) {
        if (ct_clock_s() + (probe->process ? 0 : cluster->launch_s) >= cluster->end_s)
            return COLLTUNE_OK;
        if (!probe->process) {
            ct_probe_close(probe);
            CT_TRY(ct_probe_start(launch, cluster->end_s + cluster->launch_s, probe, error));
        }
        hearing = run_call(cluster, probe, side, races, count);
        CT_TRY(ct_check_interrupt(error));
    }
    if (hearing != CT_ANSWERED && ct_clock_s() < cluster->end_s)
        record_failure(races, count, side, hearing == CT_TIMED_OUT ? CT_HUNG : CT_CRASHED,
                       side == CT_DEFAULT_SIDE &&
                           races[count - 1]->target == COLLTUNE_TARGET_LIBRARY);
    return COLLTUNE_OK;
}

static colltune_status launch_and_race(ct_cluster *cluster, const char *directory, ct_side side,
                                       const race_order *order, colltune_error *error)
{
    double began_s = ct_clock_s();
    ct_launch launch = cluster->launch;
    launch.mode = side == CT_TUNED_SIDE ? CT_MODE_TUNED : CT_MODE_DEFAULT;
    launch.tuning_directory = directory;
    ct_probe probe;
    colltune_status status =
        ct_probe_start(&launch, cluster->end_s + cluster->launch_s, &probe, error);
    double racing_s = ct_clock_s();
    for (size_t first = 0, end = 0; first < order->count && !status; first = end) {
        while (end < order->count &&
               !ct_call_compare(&order->items[first]->call, &order->items[end]->call))
            end++;
        status = race_call(cluster, &launch, &probe, order->items + first, end - first, error);
    }
    racing_s = ct_clock_s() - racing_s;
    ct_probe_close(&probe);
    cluster->launch_s = ct_clock_s() - began_s - racing_s;
    return status;
}

static colltune_status run_side(ct_cluster *cluster, const char *directory, ct_side side,
                                ct_races *races, colltune_error *error)
{
    race_order order = {0};
    for (size_t i = 0; i < races->count; i++)
        if ((side == CT_DEFAULT_SIDE || races->items[i].target == COLLTUNE_TARGET_LIBRARY) &&
            !races->items[i].wrong && !races->items[i].called_off)
            CT_APPEND(order, &races->items[i]);
    CT_SORT(order, by_layout);
    bool worthwhile = order.count > 0 && ct_clock_s() + cluster->launch_s < cluster->end_s;
    colltune_status status =
        worthwhile ? launch_and_race(cluster, directory, side, &order, error) : COLLTUNE_OK;
    free(order.items);
    return status;
}

static ct_purse purse_of(const ct_cluster *cluster)
{
    return (ct_purse){cluster->end_s - ct_clock_s(), CT_SIDE_COUNT * cluster->launch_s};
}

colltune_status ct_run_races(ct_cluster *cluster, const char *directory, ct_races *races,
                             colltune_error *error)
{
    size_t planned = races->count;
    int rounds = ct_rounds_for(races, purse_of(cluster));
    for (int round = 0; round < CT_MAX_ROUNDS; round++) {
        races->count = ct_pick_for_round(races, round, rounds, purse_of(cluster));
        if (races->count == 0)
            break;
        ct_progress("verifying %zu calls, round %d", races->count, round + 1);
        for (size_t i = 0; i < races->count; i++)
            races->items[i].price_s = 0;
        /* The sides swap places each round, so that drift favours neither. */
        for (int turn = 0; turn < CT_SIDE_COUNT; turn++)
            CT_TRY(run_side(cluster, directory, (ct_side)((round + turn) % CT_SIDE_COUNT), races,
                            error));
    }
    races->count = 0;
    for (size_t i = 0; i < planned; i++)
        if (races->items[i].wrong || ct_race_counts(&races->items[i]))
            races->items[races->count++] = races->items[i];
    return COLLTUNE_OK;
}
