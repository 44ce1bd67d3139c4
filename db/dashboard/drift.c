#include "db/dashboard/drift.h"

#include <math.h>

/* The chart's k and h, and the least step that ends a baseline, in standard deviations. */
static const double SLACK = 2;
static const double THRESHOLD = 3;
static const double CHANGE_POINT = 4;

/* However quiet a cluster is, a smaller change is not worth a flag. Half of a gain is. */
static const double LEAST_CHANGE = 0.08;
static const double LEAST_CHANGE_OF_GAIN = 0.02;

/* A prior counts as one observation of the noise, so that a few runs that happen to agree prove
 * little. That of a gain is a share of it, so that the loss of a small one stands out too. */
static const double PRIOR_NOISE = 0.1;
static const double LEAST_PRIOR_NOISE = 0.04;
static const double PRIOR_SHARE_OF_GAIN = 0.2;

/* A variance from n ranges is widened by 1 + this / n, as Student's t widens a normal's limits. */
static const double WIDENING = 10;

/* Nelson's limit, in standard deviations, for a moving range that is still noise. */
static const double SCREEN = 3.69;

/* Puts `value` among `count` sorted ones. */
static void insert(double *sorted, size_t count, double value)
{
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

/* of[i] is the median of the first i + 1 points, or of the last. */
typedef struct {
    double of[CT_BASELINE_RUNS];
} medians;

static medians running_medians(const ct_point *points, size_t count, bool from_end)
{
    medians m = {{0}};
    double sorted[CT_BASELINE_RUNS] = {0};
    for (size_t i = 0; i < count; i++) {
        insert(sorted, i, points[from_end ? count - 1 - i : i].log);
        m.of[i] = (sorted[i / 2] + sorted[(i + 1) / 2]) / 2;
    }
    return m;
}

/* From the ranges between successive runs, which a step or a ramp hardly widens. Up to a quarter of
 * them may be screened out as steps and outliers; what happens more often is noise. */
static double noise_of(const ct_point *points, size_t count, double prior)
{
    double ranges[CT_NOISE_RUNS];
    size_t total = count - 1;
    for (size_t i = 0; i < total; i++)
        insert(ranges, i, fabs(points[i + 1].log - points[i].log));
    double squares = 0;
    double noise = prior;
    for (size_t i = 0; i < total && (total - i > 1 + total / 4 || ranges[i] <= SCREEN * noise);
         i++) {
        double taken = (double)i + 1;
        squares += ranges[i] * ranges[i] / 2;
        noise = sqrt((prior * prior + squares * (1 + WIDENING / taken)) / (1 + taken));
    }
    return noise;
}

/* How many runs come before the first change of level, by binary segmentation. */
static size_t runs_before_change(const ct_point *points, size_t count, double noise)
{
    medians first = running_medians(points, count, false);
    medians last = running_medians(points, count, true);
    size_t split = 0;
    double largest = CHANGE_POINT * noise;
    for (size_t before = 1; before < count; before++) {
        size_t after = count - before;
        double step = fabs(first.of[before - 1] - last.of[after - 1]) /
                      sqrt(1 / (double)before + 1 / (double)after);
        if (step > largest) {
            largest = step;
            split = before;
        }
    }
    return split ? runs_before_change(points, split, noise) : count;
}

static void find_centre(const ct_figure *figure, const ct_point *points, size_t count,
                        ct_baseline *baseline)
{
    count = count < CT_BASELINE_RUNS ? count : CT_BASELINE_RUNS;
    baseline->runs = runs_before_change(points, count, baseline->noise);
    /* A lone first run that is worse than the next was disturbed. One that is better was true. */
    if (baseline->runs == 1 && count > 1 &&
        (points[1].log > points[0].log) == figure->higher_is_better)
        baseline->runs = runs_before_change(++points, count - 1, baseline->noise);
    baseline->centre = running_medians(points, baseline->runs, false).of[baseline->runs - 1];
}

static void set_limits(const ct_figure *figure, ct_baseline *baseline)
{
    double deviation = baseline->noise * sqrt(1 + 1 / (double)baseline->runs);
    double least = log1p(LEAST_CHANGE);
    if (figure->target)
        least = fmin(least, fmax(baseline->centre / 2, log1p(LEAST_CHANGE_OF_GAIN)));
    baseline->slack = fmax(SLACK * deviation, least);
    baseline->threshold = THRESHOLD * deviation;
}

void ct_learn_baselines(const ct_figure *figure, ct_point *points, size_t first, size_t count)
{
    double prior = PRIOR_NOISE;
    if (figure->target)
        prior = fmin(prior, fmax(PRIOR_SHARE_OF_GAIN * points[first].log, LEAST_PRIOR_NOISE));
    ct_baseline baseline = {0};
    bool is_flagged = false;
    for (size_t end = first + 1; end <= count; end++) {
        size_t runs = end - first;
        size_t known = end < CT_NOISE_RUNS ? end : CT_NOISE_RUNS;
        baseline.noise = noise_of(points + end - known, known, prior);
        /* A baseline must not creep after the runs that it has flagged. */
        if (!is_flagged)
            find_centre(figure, points + first, runs, &baseline);
        set_limits(figure, &baseline);
        points[end - 1].baseline = baseline;
        is_flagged = ct_is_flagged(ct_judge_drift(points + first, runs - 1, runs));
    }
}

/* One side of the chart. */
typedef struct {
    ct_drift_state state;
    double sum;
    size_t runs;  /* since the sum was last 0 */
    double level; /* their mean distance from the centre */
} cusum;

/* The sum stops at the threshold, so that a long drift takes no longer to recover from than a short
 * one. Under a flag the slack is halved, so that a level near the limit does not flicker. */
static cusum advance(cusum c, const ct_point *point, int direction)
{
    const ct_baseline *baseline = &point->baseline;
    double distance = direction * (point->log - baseline->centre);
    double excess =
        distance -
        (c.state == CT_STEADY || c.state == CT_UNCONFIRMED ? baseline->slack : baseline->slack / 2);
    cusum next = {excess > 0 ? CT_DRIFTED : CT_RECOVERING,
                  fmin(fmax(0, c.sum + excess), baseline->threshold), c.runs + 1,
                  c.level + (distance - c.level) / (double)(c.runs + 1)};
    if (c.state == CT_STEADY) {
        next.state = next.sum < baseline->threshold ? CT_STEADY
                     : c.runs == 0                  ? CT_UNCONFIRMED
                                                    : CT_DRIFTED;
        return next.sum > 0 ? next : (cusum){0};
    }
    /* A confirmed flag needs two runs that are back, since one may be an outlier. */
    bool is_clearly_back = next.sum <= 0 || c.level - distance > baseline->threshold;
    bool falls = c.state == CT_UNCONFIRMED || (c.state == CT_RECOVERING && is_clearly_back);
    return excess <= 0 && falls ? (cusum){0} : next;
}

static ct_drift_verdict judge_side(const ct_point *points, size_t at, size_t count, int direction)
{
    /* Where memory ends the flag is taken to be up, so that it cannot lapse through age. */
    bool forgets = at > CT_MEMORY_RUNS;
    cusum c = forgets ? (cusum){CT_DRIFTED, INFINITY, 1, 0} : (cusum){0};
    for (size_t i = forgets ? at + 1 - CT_MEMORY_RUNS : 0; i <= at; i++)
        c = advance(c, &points[i], direction);
    if (c.state == CT_UNCONFIRMED && at + 1 < count &&
        advance(c, &points[at + 1], direction).state == CT_STEADY)
        c.state = CT_OUTLIER;
    return (ct_drift_verdict){c.state, direction, c.runs > CT_MEMORY_RUNS ? 0 : c.runs};
}

ct_drift_verdict ct_judge_drift(const ct_point *points, size_t at, size_t count)
{
    int side = points[at].log < points[at].baseline.centre ? -1 : 1;
    ct_drift_verdict own = judge_side(points, at, count, side);
    ct_drift_verdict other = judge_side(points, at, count, -side);
    return ct_is_flagged(other) && !ct_is_flagged(own) ? other : own;
}
