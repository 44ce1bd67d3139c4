/* Runs the races: fresh launches with and without the tuning, in turns. */
#include "tuner/plan/races.h"

#include "tuner/measure/blame.h"
#include "tuner/plan/rounds.h"
#include "tuner/system/progress.h"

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

static void enter(ct_race *race, ct_side side, const ct_sample *sample)
{
    race->samples[side][race->rounds[side]++] = *sample;
}

/* One side's launch, and the races of the call that it is at. The last of those is the selector's,
 * if it has one. */
typedef struct {
    ct_cluster *cluster;
    const char *directory;
    ct_side side;
    ct_probe probe;
    ct_side probe_side; /* differs from `side` after a control */
    ct_race **races;
    size_t count;
} heat;

static colltune_status launch(heat *h, ct_side side, colltune_error *error)
{
    ct_launch wanted = h->cluster->launch;
    wanted.mode = side == CT_TUNED_SIDE ? CT_MODE_TUNED : CT_MODE_DEFAULT;
    wanted.tuning_directory = h->directory;
    ct_probe_close(&h->probe);
    h->probe_side = side;
    return ct_probe_start(&wanted, h->cluster->end_s + h->cluster->launch_s, &h->probe, error);
}

/* In the MPI's tuning files' launch, the collective is the tuned side. In the other it is the
 * default for all, and takes turns with the selector. A control is that default by itself. */
static colltune_status run_call(void *context, bool control, ct_run_outcome *outcome,
                                colltune_error *error)
{
    heat *h = context;
    ct_cluster *cluster = h->cluster;
    ct_side side = control ? CT_DEFAULT_SIDE : h->side;
    bool ready = h->probe.process && h->probe_side == side;
    *outcome = CT_RUN_OUT_OF_TIME;
    if (ct_clock_s() + (ready ? 0 : cluster->launch_s) >= cluster->end_s)
        return COLLTUNE_OK;
    if (!ready)
        CT_TRY(launch(h, side, error));

    double began_s = ct_clock_s();
    ct_race *last = h->races[h->count - 1];
    bool with_selector = !control && last->target == COLLTUNE_TARGET_SELECTOR;
    ct_step step = {last->call,
                    1 + with_selector,
                    {ct_choice_named(CT_DEFAULT), ct_choice_named(CT_BY_TABLE)},
                    {last->expected_s[side], last->expected_s[CT_TUNED_SIDE]}};
    ct_sample samples[2] = {0};
    ct_response response = ct_cluster_time(cluster, &h->probe, &step, cluster->end_s, samples);
    CT_TRY(ct_check_interrupt(error));
    *outcome = ct_outcome_of(response, &samples[samples[0].right && with_selector], cluster->end_s);
    if (control || !samples[0].right || response != CT_ANSWERED)
        return COLLTUNE_OK;
    for (size_t i = 0; i < h->count; i++) {
        enter(h->races[i], side, &samples[0]);
        h->races[i]->price_s += (ct_clock_s() - began_s) / (double)h->count;
    }
    if (with_selector)
        enter(last, CT_TUNED_SIDE, &samples[1]);
    return COLLTUNE_OK;
}

/* A call that fails without the tuning proves nothing either way, so its races are called off. A
 * failure of unknown cause withdraws the rules, to be safe, but bars nothing. */
static colltune_status race_call(heat *h, colltune_error *error)
{
    ct_run_outcome first = CT_RUN_PASSED;
    ct_finding finding;
    CT_TRY(run_call(h, false, &first, error));
    CT_TRY(ct_investigate(first, run_call, h, &finding, error));
    if (finding.blame == CT_NO_FAULT)
        return COLLTUNE_OK;
    ct_race *suspect = h->races[h->count - 1];
    if (h->side == CT_DEFAULT_SIDE && suspect->target == COLLTUNE_TARGET_LIBRARY)
        finding.blame = CT_DEFAULT_FAILS;
    ct_note_finding(finding, &suspect->call, &suspect->choice, &h->probe);
    suspect->wrong = finding.blame == CT_AT_FAULT || finding.blame == CT_UNPROVEN;
    suspect->fault = finding.kind;
    for (size_t i = 0; !suspect->wrong && i < h->count; i++)
        h->races[i]->called_off = true;
    return COLLTUNE_OK;
}

static colltune_status launch_and_race(ct_cluster *cluster, const char *directory, ct_side side,
                                       const race_order *order, colltune_error *error)
{
    double began_s = ct_clock_s();
    heat h = {cluster, directory, .side = side};
    colltune_status status = launch(&h, side, error);
    double racing_s = ct_clock_s();
    for (size_t first = 0, end = 0; first < order->count && !status; first = end) {
        while (end < order->count &&
               !ct_call_compare(&order->items[first]->call, &order->items[end]->call))
            end++;
        h.races = order->items + first;
        h.count = end - first;
        status = race_call(&h, error);
    }
    racing_s = ct_clock_s() - racing_s;
    ct_probe_close(&h.probe);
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

static ct_race_budget budget_of(const ct_cluster *cluster)
{
    return (ct_race_budget){cluster->end_s - ct_clock_s(), CT_SIDE_COUNT * cluster->launch_s};
}

colltune_status ct_run_races(ct_cluster *cluster, const char *directory, ct_races *races,
                             colltune_error *error)
{
    size_t planned = races->count;
    int rounds = ct_rounds_for(races, budget_of(cluster));
    for (int round = 0; round < CT_MAX_ROUNDS; round++) {
        races->count = ct_pick_for_round(races, round, rounds, budget_of(cluster));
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
