#include "tuner/doubt.h"

#include "src/knob.h"
#include "tuner/grid.h"

#include <math.h>

/* A measurement that promises less than this, in log time, is not made. */
#define LEAST_GAIN KNOB(LEAST_GAIN, 3e-4)

/* The price counts less than in proportion, since a dear call has few cheap stand-ins. */
#define PRICE_EXPONENT KNOB(PRICE_EXPONENT, 0.5)

/* Every algorithm is timed a few times, however poor its formula looks. */
enum { FIRST_LOOKS = 2 };
#define FIRST_LOOK_GAIN 0.3

enum { MOST_REPEATS = 3 };
static const double LEAST_NOISE = 0.02;
static const double CAUTIOUS_DEVIATIONS = 2;

/* A threshold is looked at more closely if missing it would cost this much. */
static const double WORTH_REFINING = 0.1;

/* The candidates' log times for one call. Those that cannot serve it have an infinite mean. */
typedef struct {
    colltune_call call;
    ct_gaussian *times;
    size_t winner;
    size_t runner_up; /* the winner itself if it stands alone */
} standing;

static void assess(const ct_contest *contest, const ct_source *source, standing *s)
{
    double best = 0;
    s->winner = 0;
    for (size_t i = 0; i < contest->candidates.count; i++) {
        const ct_candidate *candidate = &contest->candidates.items[i];
        bool in_play = candidate->admitted && source->offers(source, &s->call, candidate);
        s->times[i] = i == 0 || in_play ? ct_contest_predict(contest, candidate, &s->call)
                                        : (ct_gaussian){INFINITY, 0};
        double loss =
            i > 0 && in_play ? ct_contest_loss(contest, s->times[i], s->times[0], false) : 0;
        if (loss < best) {
            best = loss;
            s->winner = i;
        }
    }
    s->runner_up = s->winner;
    for (size_t i = 0; i < contest->candidates.count; i++)
        if (i != s->winner && isfinite(s->times[i].mean) &&
            (s->runner_up == s->winner || s->times[i].mean < s->times[s->runner_up].mean))
            s->runner_up = i;
}

/* The expected excess over `gap` of a centred Gaussian. */
static double expected_excess(double gap, double variance)
{
    double deviation = sqrt(variance) + 1e-12;
    double z = gap / deviation;
    return deviation * exp(-z * z / 2) / sqrt(2 * M_PI) -
           gap * ct_chance_above((ct_gaussian){0, 1}, z);
}

/* What is lost by not knowing how the candidate compares with its rival, times the part of that
 * doubt which one timing of the candidate would remove. */
static double expected_gain(const standing *s, size_t i, double noise)
{
    ct_gaussian own = s->times[i];
    ct_gaussian rival = s->times[i == s->winner ? s->runner_up : s->winner];
    if (s->runner_up == s->winner)
        return 0;
    double learned = own.variance * own.variance / (own.variance + noise * noise + 1e-18);
    double doubt = own.variance + rival.variance;
    double gap = i == s->winner ? rival.mean - own.mean : own.mean - rival.mean;
    double gain = expected_excess(gap, KNOB(TAILS, 1) * doubt) *
                  pow(learned / (doubt + 1e-18), KNOB(SHARE_POW, 1));
    if (s->winner != 0 && (i == 0 || i == s->winner))
        gain += KNOB(HARM_GAIN, 0.3) * ct_chance_of_harm(s->times[s->winner], s->times[0]) *
                learned / (s->times[0].variance + s->times[s->winner].variance + 1e-18);
    return gain;
}

static size_t algorithm_timings(const ct_contest *contest, const ct_algorithm *algorithm)
{
    size_t timings = 0;
    for (size_t i = 0; i < contest->candidates.count; i++)
        if (contest->candidates.items[i].algorithm == algorithm)
            timings += contest->candidates.items[i].timings;
    return timings;
}

static void propose_for_call(const ct_contest *contest, const ct_source *source, const standing *s,
                             const bool *unfamiliar, ct_proposals *proposals)
{
    double noise = source->exact ? 0 : fmax(LEAST_NOISE, contest->noise);
    for (size_t i = 0; i < contest->candidates.count; i++) {
        const ct_candidate *candidate = &contest->candidates.items[i];
        const colltune_call *call = &s->call;
        double gain = isfinite(s->times[i].mean) ? expected_gain(s, i, noise) : 0;
        gain = source->weight(source, call) * (gain + (unfamiliar[i] ? FIRST_LOOK_GAIN : 0));
        if (gain < LEAST_GAIN || !source->offers(source, call, candidate) ||
            ct_contest_lacks(contest, &candidate->choice, call) ||
            ct_contest_timings(contest, &candidate->choice, call, NULL) >=
                (source->exact ? 1 : MOST_REPEATS))
            continue;
        ct_gaussian time =
            isfinite(s->times[i].mean) ? s->times[i] : ct_contest_predict(contest, candidate, call);
        ct_proposal proposal = {
            *call,          candidate,
            exp(time.mean), exp(time.mean + CAUTIOUS_DEVIATIONS * sqrt(time.variance)),
            gain,           0};
        double price_s = source->price_s(source, call, exp(time.mean + time.variance / 2));
        proposal.merit = gain / pow(price_s, PRICE_EXPONENT);
        CT_APPEND(*proposals, proposal);
    }
}

static bool winner_was_timed(const ct_contest *contest, const standing *s)
{
    return ct_contest_timings(contest, &contest->candidates.items[s->winner].choice, &s->call,
                              NULL);
}

static void refine(const ct_contest *contest, const standing *low, const standing *high,
                   ct_calls *finer)
{
    if (ct_layout_compare(low->call.layout, high->call.layout) != 0)
        return;
    double cost_below = low->times[high->winner].mean - low->times[low->winner].mean;
    double cost_above = high->times[low->winner].mean - high->times[high->winner].mean;
    colltune_call between = ct_call_between(&low->call, &high->call);
    if (fmax(isfinite(cost_below) ? cost_below : 0, cost_above) > WORTH_REFINING &&
        between.bytes > low->call.bytes && between.bytes < high->call.bytes &&
        winner_was_timed(contest, low) && winner_was_timed(contest, high))
        CT_APPEND(*finer, between);
}

void ct_propose(const ct_contest *contest, const ct_source *source, const ct_calls *calls,
                ct_proposals *proposals, ct_calls *finer)
{
    size_t count = contest->candidates.count;
    bool *unfamiliar = ct_allocate(count, sizeof *unfamiliar);
    for (size_t i = 0; i < count; i++) {
        const ct_candidate *candidate = &contest->candidates.items[i];
        unfamiliar[i] =
            !candidate->faulty && algorithm_timings(contest, candidate->algorithm) < FIRST_LOOKS;
    }
    ct_gaussian *times = ct_allocate(2 * count, sizeof *times);
    standing pair[2] = {{.times = times}, {.times = times + count}};
    for (size_t i = 0; i < calls->count; i++) {
        standing *now = &pair[i % 2];
        now->call = calls->items[i];
        assess(contest, source, now);
        propose_for_call(contest, source, now, unfamiliar, proposals);
        if (i > 0 && source->any_size)
            refine(contest, &pair[1 - i % 2], now, finer);
    }
    free(times);
    free(unfamiliar);
}
