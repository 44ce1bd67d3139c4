#include "probes/timing.h"

#include "probes/job.h"
#include "probes/platform.h"
#include "src/core/hash.h"

#include <math.h>

/* A choice whose quickest run is this far behind the best median needs no further runs. */
static const double HOPELESS = 1.5;

static const double SINGLE_RUN_SPREAD = 0.1;
static const double LEAST_SPREAD = 1e-3;
static const double LEAST_TIME_S = 1e-9;

/* The lead settles where about one start in twenty is missed, and repeated. */
static const double LEAD_AFTER_MISS = 1.5;
static const double LEAD_AFTER_HIT = 0.98;
static const double LEAST_LEAD_S = 5e-6;
static const double MOST_LEAD_S = 0.05;

typedef enum { FINISH, SET_CLOCKS, CHECK, TIME } action;

/* What rank 0 tells the team to do next. */
typedef struct {
    action what;
    int choice;
    double start_s;
    int root, element_bytes;
    bool nonblocking; /* in place of the operation's own form */
    double computing_s;
} order;

enum { TIME_S, LATE, WRONG, OUTCOME_SIZE };

typedef struct {
    ct_team *team;
    const ct_operation *operation;
    const ct_steering *steerings;
    ct_job job;
    ct_method method;
    /* Of the next order: */
    int root, element_bytes;
    bool nonblocking;
    double computing_s;
} timer;

typedef struct {
    double times_s[CT_MAX_REPEATS]; /* ascending */
    int count;
    double spent_s;
    double warm_up_s;
    bool is_warm; /* it has a sample from after the warm-up */
} record;

static double run_from(const ct_operation *operation, ct_job *job, action what, double start_s)
{
    ct_wait_until(start_s);
    if (what == CHECK && operation->rehearse)
        operation->rehearse(job);
    else if (operation->time)
        return operation->time(job);
    else
        operation->run(job);
    return ct_now_s() - start_s;
}

static void barrier(const ct_tree *tree)
{
    double nothing = 0;
    ct_tree_max(tree, &nothing, 1);
    ct_tree_share(tree, &nothing, sizeof nothing);
}

/* The root leaves a barrier first, so an empty one takes it a trip down the tree and one up. The
 * confirmations take the second of those. */
static double run_after_barrier(timer *a)
{
    const ct_tree *tree = &a->team->tree;
    barrier(tree);
    double before_s = ct_now_s();
    if (a->method == CT_ROOT)
        barrier(tree);
    double start_s = ct_now_s();
    a->operation->run(&a->job);
    if (a->method == CT_SLOWEST_RANK)
        return ct_now_s() - start_s;
    ct_tree_max(tree, &(double){0}, 1);
    return tree->rank == 0 ? ct_now_s() - start_s - (start_s - before_s) / 2 : 0;
}

/* Every rank of the team passes through here once for each order. */
static void obey(timer *a, order *next, double outcome[OUTCOME_SIZE])
{
    ct_tree_share(&a->team->tree, next, sizeof *next);
    if (next->what == SET_CLOCKS)
        ct_team_set_clocks(a->team);
    if (next->what == SET_CLOCKS || next->what == FINISH)
        return;
    const ct_steering *steering = &a->steerings[next->choice];
    a->job.comm = steering->comm;
    a->job.root = next->root;
    a->job.element_bytes = next->element_bytes;
    colltune_collective collective = a->operation->collective;
    a->job.collective = next->nonblocking ? ct_nonblocking_form(collective) : collective;
    a->job.computing_s = next->computing_s;
    ct_control_engage(steering);
    if (next->what == CHECK)
        ct_job_spoil_output(a->operation, &a->job);
    if (a->operation->prepare)
        a->operation->prepare(&a->job);
    double start_s = next->start_s + a->team->offset_s;
    bool by_clock = a->method == CT_COMMON_CLOCK || next->what == CHECK || a->operation->time;
    outcome[LATE] = by_clock && ct_now_s() > start_s;
    outcome[TIME_S] =
        by_clock ? run_from(a->operation, &a->job, next->what, start_s) : run_after_barrier(a);
    outcome[WRONG] = next->what == CHECK && !ct_job_output_is_right(a->operation, &a->job);
    ct_tree_max(&a->team->tree, outcome, OUTCOME_SIZE);
}

static void command(timer *a, action what, int choice, double lead_s, double outcome[OUTCOME_SIZE])
{
    if (what != FINISH && !ct_simulated && ct_now_s() >= a->team->stale_at_s)
        obey(a, &(order){.what = SET_CLOCKS}, outcome);
    order next = {what,           choice,        ct_now_s() + lead_s, a->root, a->element_bytes,
                  a->nonblocking, a->computing_s};
    obey(a, &next, outcome);
}

/* A late start is no sample. The lead grows until one is met, but the team's stays bounded. */
static double time_form(timer *a, int choice, double expected_s)
{
    double outcome[OUTCOME_SIZE] = {0};
    /* Missing the start of a long call costs much, and a longer lead little. */
    double margin_s = 0.05 * expected_s;
    double lead_s = a->team->lead_s;
    do {
        command(a, TIME, choice, lead_s + margin_s, outcome);
        lead_s *= outcome[LATE] > 0 ? LEAD_AFTER_MISS : LEAD_AFTER_HIT;
    } while (outcome[LATE] > 0);
    a->team->lead_s = fmax(LEAST_LEAD_S, fmin(MOST_LEAD_S, lead_s));
    return fmax(LEAST_TIME_S, outcome[TIME_S]);
}

static double time_once(timer *a, int choice, double expected_s)
{
    double time_s = time_form(a, choice, expected_s);
    a->nonblocking = a->steerings[choice].moves_nonblocking_form;
    time_s = a->nonblocking ? fmax(time_s, time_form(a, choice, expected_s)) : time_s;
    a->nonblocking = false;
    return time_s;
}

static void add_sample(timer *a, int choice, record *r)
{
    double began_s = ct_now_s();
    double time_s = time_once(a, choice, r->count ? r->times_s[0] : r->warm_up_s);
    r->times_s[r->count++] = time_s;
    r->is_warm = true;
    ct_sort(r->times_s, (size_t)r->count, sizeof(double), ct_order_doubles);
    r->spent_s += ct_now_s() - began_s;
}

/* Returns the time of the run, which may have started late. */
static double check(timer *a, int choice, ct_timing *timing)
{
    double outcome[OUTCOME_SIZE] = {0};
    /* Simulated time is free, and a late start would hide the first call's set-up. */
    command(a, CHECK, choice, ct_simulated ? MOST_LEAD_S : a->team->lead_s, outcome);
    timing->right = outcome[WRONG] == 0;
    timing->first_s = outcome[LATE] > 0 || a->operation->rehearse ? 0 : outcome[TIME_S];
    return fmax(LEAST_TIME_S, outcome[TIME_S]);
}

static bool needs_no_warm_up(const timer *a, int choice, double time_s)
{
    return time_s >= CT_LONG_CALL_S && !a->steerings[choice].moves_nonblocking_form &&
           !a->operation->rehearse && !ct_simulated;
}

/* Disturbances only add time, so of two middle values the lower is the better guess. */
static double median_s(const record *r)
{
    return r->times_s[(r->count - 1) / 2];
}

/* The order statistics sqrt(n)/2 to either side of the median lie a standard error from it. */
static double spread(const record *r)
{
    if (ct_simulated)
        return 0;
    if (r->count == 1)
        return SINGLE_RUN_SPREAD;
    double middle = (r->count - 1) / 2.0;
    double reach = fmin(middle, sqrt(r->count) / 2);
    double low_s = r->times_s[(int)floor(middle - reach + 0.5)];
    double high_s = r->times_s[(int)ceil(middle + reach - 0.5)];
    return fmax(LEAST_SPREAD, log(high_s / low_s) / 2);
}

static void find_interval(const record *r, double confidence, ct_timing *timing)
{
    int depth = confidence > 0 ? ct_median_interval_depth(r->count, confidence) : -1;
    timing->low_s = depth < 0 ? 0 : r->times_s[depth];
    timing->high_s = depth < 0 ? 0 : r->times_s[r->count - 1 - depth];
}

static bool is_tight(const record *r, const ct_patience *patience)
{
    if (patience->style.confidence == 0)
        return 2 * spread(r) <= patience->precision;
    ct_timing t = {0};
    find_interval(r, patience->style.confidence, &t);
    return t.low_s > 0 && (t.high_s - t.low_s) / 2 <= patience->precision * median_s(r);
}

static bool is_settled(const record *r, const ct_patience *patience, double best_s)
{
    if (!r->is_warm)
        return false;
    if (ct_simulated || r->count >= patience->max_repeats)
        return true;
    bool out_of_time = r->spent_s >= patience->seconds_each;
    bool hopeless = patience->style.confidence == 0 && r->times_s[0] > HOPELESS * best_s;
    if (hopeless && (r->count >= 3 || out_of_time))
        return true;
    if (out_of_time && r->count >= 2)
        return true;
    return r->count >= patience->min_repeats && is_tight(r, patience);
}

static void lead(timer *a, const ct_patience *patience, int count, ct_timing *timings)
{
    record *records = ct_allocate((size_t)count, sizeof *records);
    for (int i = 0; i < count; i++) {
        record *r = &records[i];
        r->warm_up_s = check(a, i, &timings[i]);
        if (patience->style.confidence == 0 && needs_no_warm_up(a, i, r->warm_up_s))
            r->times_s[r->count++] = r->warm_up_s;
    }
    double best_s = INFINITY;
    for (int round = 0, running = count; running > 0; round++) {
        running = 0;
        /* The order shifts and reverses, so that no choice always follows the same one. */
        for (int turn = 0; turn < count; turn++) {
            int i = (round / 2 + (round % 2 ? count - 1 - turn : turn)) % count;
            if (!is_settled(&records[i], patience, best_s)) {
                add_sample(a, i, &records[i]);
                running++;
            }
        }
        best_s = INFINITY;
        for (int i = 0; i < count; i++)
            best_s = timings[i].right ? fmin(best_s, median_s(&records[i])) : best_s;
    }
    for (int i = 0; i < count; i++) {
        timings[i].time_s = median_s(&records[i]);
        timings[i].spread = spread(&records[i]);
        find_interval(&records[i], patience->style.confidence, &timings[i]);
        timings[i].repeats = records[i].count;
    }
    free(records);
}

/* The order is unknown to the machine, so under any drift each choice is as likely to be lucky. */
static void shuffle(int *turns, int count, uint64_t seed)
{
    for (int i = 0; i < count; i++) {
        int other = (int)(ct_stir(seed, (uint64_t)i) % (uint64_t)(i + 1));
        turns[i] = turns[other];
        turns[other] = i;
    }
}

static int root_of(const ct_rounds *rounds, int round, int ranks)
{
    return (int)((int64_t)(rounds->first + round) * rounds->root_stride % ranks);
}

static void overlap_round(timer *a, const int *turns, int count, int round, ct_rounds *rounds)
{
    if (!ct_is_nonblocking(a->operation->collective))
        return;
    a->computing_s = rounds->times_s[round][0];
    for (const int *i = turns; i < turns + count; i++)
        rounds->overlapped_s[round][*i] =
            time_once(a, *i, a->computing_s + rounds->times_s[round][*i]);
    a->computing_s = 0;
}

static void lead_rounds(timer *a, int count, ct_rounds *rounds, ct_timing *timings)
{
    uint64_t seed = (uint64_t)(1e9 * ct_now_s());
    int turns[CT_MAX_CHOICES] = {0};
    bool counts = true;
    a->root = root_of(rounds, 0, a->job.ranks);
    shuffle(turns, count, seed);
    for (int *i = turns; i < turns + count; i++) {
        rounds->times_s[0][*i] = timings[*i].time_s = check(a, *i, &timings[*i]);
        counts = counts && needs_no_warm_up(a, *i, timings[*i].time_s);
    }
    a->element_bytes = rounds->element_bytes;
    if (counts)
        overlap_round(a, turns, count, 0, rounds);
    for (int round = counts; round < rounds->count; round++) {
        a->root = root_of(rounds, round, a->job.ranks);
        shuffle(turns, count, ct_stir(seed, (uint64_t)round));
        for (int *i = turns; i < turns + count; i++)
            rounds->times_s[round][*i] = timings[*i].time_s = time_once(a, *i, timings[*i].time_s);
        overlap_round(a, turns, count, round, rounds);
    }
}

static void open_job(timer *a)
{
    if (a->operation->open)
        a->operation->open(&a->job);
}

/* The other ranks do all of their part here. */
static void finish(timer *a)
{
    double outcome[OUTCOME_SIZE] = {0};
    if (a->team->tree.rank == 0)
        command(a, FINISH, 0, 0, outcome);
    else
        for (order next = {.what = TIME}; next.what != FINISH;)
            obey(a, &next, outcome);
    if (a->operation->close)
        a->operation->close(&a->job);
    /* Rank 0 is about to wait for input, and must not leave a message half sent. */
    ct_tree_max(&a->team->tree, outcome, 1);
    ct_job_free(&a->job);
}

void ct_time_in_turns(ct_team *team, const ct_operation *operation, uint64_t bytes,
                      const ct_patience *patience, const ct_steering *steerings, int count,
                      ct_timing *timings)
{
    const ct_style *style = &patience->style;
    timer a = {team, operation, steerings,
               style->factors.count
                   ? ct_job_make_uneven(operation, team->tree.comm, bytes, &style->factors)
                   : ct_job_make(operation, team->tree.comm, bytes),
               .method = style->method};
    open_job(&a);
    if (team->tree.rank == 0)
        lead(&a, patience, count, timings);
    finish(&a);
}

void ct_time_in_rounds(ct_team *team, const ct_operation *operation, uint64_t bytes,
                       const ct_steering *steerings, int count, ct_rounds *rounds,
                       ct_timing *timings)
{
    timer a = {team, operation, steerings, .job = ct_job_make(operation, team->tree.comm, bytes)};
    open_job(&a);
    if (team->tree.rank == 0)
        lead_rounds(&a, count, rounds, timings);
    finish(&a);
}
