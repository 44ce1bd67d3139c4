#include "models/regression/default_model.h"

#include "models/regression/kernel.h"

#include <string.h>

/* The default is the very algorithm, or only like it. */
enum { SAME, LIKE, LIKENESSES };

enum { NEIGHBOURS = 4, SWEEPS = 3, BISECTIONS = 12 };

/* Less likely parts are left out of a forecast. */
static const double NEGLIGIBLE = 1e-3;

typedef struct {
    double bytes, buffer_bytes, ranks, ppn; /* base-2 logarithms */
} position;

typedef struct {
    colltune_call call;
    position at;
    ct_estimate measured;
    ct_estimate *times; /* of each algorithm */
    double *chances;    /* of each algorithm and likeness, given this timing */
    double *priors;
} observation;

struct ct_default_model {
    size_t algorithms;
    CT_LIST(observation) seen;
    double like_share;
    ct_estimate excesses[LIKENESSES]; /* of the default over the algorithm that it follows */
    double care;
};

typedef struct {
    const observation *seen;
    double distance;
} neighbour;

typedef struct {
    const observation *own; /* at the call itself, or NULL */
    neighbour nearest[NEIGHBOURS];
    int count;
} neighbourhood;

/* Sums for the mean and variance of a mixture. */
typedef struct {
    double first, second;
} moments;

ct_default_model *ct_default_make(size_t algorithms)
{
    ct_default_model *model = ct_allocate(1, sizeof *model);
    *model = (ct_default_model){algorithms, .like_share = ct_constants.default_share, .excesses = {{0, pow(ct_constants.default_same, 2)}, {0, pow(ct_constants.default_like, 2)}}, .care = ct_constants.default_care};
    return model;
}

void ct_default_free(ct_default_model *model)
{
    for (size_t i = 0; model && i < model->seen.count; i++) {
        free(model->seen.items[i].times);
        free(model->seen.items[i].chances);
        free(model->seen.items[i].priors);
    }
    if (model)
        free(model->seen.items);
    free(model);
}

static position position_of(const colltune_call *call)
{
    ct_place place = ct_place_of(call);
    return (position){place.axes[CT_AXIS_MESSAGE_BYTES], place.axes[CT_AXIS_BUFFER_BYTES], place.axes[CT_AXIS_NODES] + place.axes[CT_AXIS_PPN],
                      place.axes[CT_AXIS_PPN]};
}

static double distance(position a, position b)
{
    return ((fabs(a.bytes - b.bytes) + fabs(a.buffer_bytes - b.buffer_bytes)) / 2 + ct_constants.x_f * (fabs(a.ranks - b.ranks) + fabs(a.ppn - b.ppn))) /
           ct_constants.default_reach;
}

static double furthest(const neighbourhood *around)
{
    return around->count < NEIGHBOURS ? INFINITY : around->nearest[NEIGHBOURS - 1].distance;
}

static void offer(neighbourhood *around, neighbour next)
{
    if (next.distance >= furthest(around))
        return;
    around->count += around->count < NEIGHBOURS;
    int i = around->count - 1;
    for (; i > 0 && around->nearest[i - 1].distance > next.distance; i--)
        around->nearest[i] = around->nearest[i - 1];
    around->nearest[i] = next;
}

/* The observations ascend by rank count, so the walk ends where that alone is too far. */
static neighbourhood neighbours_of(const ct_default_model *model, const colltune_call *call)
{
    neighbourhood around = {0};
    position here = position_of(call);
    const observation *all = model->seen.items;
    ptrdiff_t count = (ptrdiff_t)model->seen.count;
    ptrdiff_t start = (ptrdiff_t)CT_LOWER_BOUND(model->seen, call, ct_order_calls);
    ptrdiff_t next[] = {start - 1, start};
    if (start < count && ct_call_compare(&all[start].call, call) == 0)
        around.own = &all[next[1]++];
    while (next[0] >= 0 || next[1] < count) {
        for (int upward = 0; upward < 2; upward++) {
            if (next[upward] < 0 || next[upward] >= count)
                continue;
            const observation *seen = &all[next[upward]];
            next[upward] += upward ? 1 : -1;
            offer(&around, (neighbour){seen, distance(here, seen->at) + CT_LEAST_VARIANCE});
            if (distance(here, (position){here.bytes, here.buffer_bytes, seen->at.ranks, here.ppn}) >= furthest(&around))
                next[upward] = upward ? count : -1;
        }
    }
    return around;
}

/* With nothing timed nearby. An MPI's makers prefer faster algorithms. */
static void set_priors(const ct_default_model *model, const ct_estimate *times, double *priors)
{
    double best = INFINITY;
    for (size_t k = 0; k < model->algorithms; k++)
        best = fmin(best, times[k].mean);
    double total = 0;
    for (size_t k = 0; k < model->algorithms; k++)
        total += priors[k] = exp((best - times[k].mean) / model->care);
    for (size_t k = 0; k < model->algorithms; k++)
        priors[k] /= total;
}

/* A part, after a timing whose errors are correlated with its own by `persistence`. */
static ct_default_part after(const ct_default_model *model, const observation *seen, size_t k, int likeness, ct_estimate algorithm,
                             double persistence)
{
    ct_estimate there = seen->times[k];
    double usual = model->excesses[likeness].mean;
    double miss = seen->measured.mean - there.mean - usual;
    double excess = model->excesses[likeness].variance;
    double noise = seen->measured.variance;
    double outlier = ct_outlier_factor(miss * miss / (there.variance + excess + noise));
    double total = there.variance + excess + noise * outlier;
    double of_excess = pow(persistence, ct_constants.x_o) * excess;
    double of_time = of_excess + persistence * sqrt(algorithm.variance * there.variance);
    return (ct_default_part){
        seen->chances[k * LIKENESSES + (size_t)likeness],
        algorithm,
        {algorithm.mean + usual + of_time / total * miss,
         algorithm.variance + excess - of_time * of_time / total},
        {usual + of_excess / total * miss, excess - of_excess * of_excess / total}};
}

static void add_to(moments *sums, double weight, ct_estimate part)
{
    sums->first += weight * part.mean;
    sums->second += weight * (part.variance + part.mean * part.mean);
}

static ct_estimate estimate_from(moments sums, double weight)
{
    double mean = sums.first / weight;
    return (ct_estimate){mean, fmax(0, sums.second / weight - mean * mean)};
}

static void normalise(ct_default_part *parts, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i].chance;
    for (size_t i = 0; i < count; i++)
        parts[i].chance /= total;
}

/* A call lies on the same side of all thresholds as a neighbour, with odds that fall with their
 * distance, or else on its own. */
static void from_neighbours(const ct_default_model *model, const neighbourhood *around,
                            const ct_estimate *times, ct_default_part *parts)
{
    double *priors = ct_allocate(model->algorithms, sizeof *priors);
    set_priors(model, times, priors);
    double best = INFINITY;
    for (size_t k = 0; k < model->algorithms; k++)
        best = fmin(best, times[k].mean);
    double persistence[NEIGHBOURS];
    double odds[NEIGHBOURS];
    for (int i = 0; i < around->count; i++) {
        persistence[i] = exp(-around->nearest[i].distance);
        odds[i] = 1 / expm1(around->nearest[i].distance);
    }
    for (size_t part = 0; part < model->algorithms * LIKENESSES; part++) {
        size_t k = part / LIKENESSES;
        int likeness = (int)(part % LIKENESSES);
        parts[part] = (ct_default_part){0};
        if (isinf(times[k].mean))
            continue;
        double chance = 1e-30 + priors[k] * (likeness == LIKE ? model->like_share : 1 - model->like_share);
        moments time = {0};
        moments excess = {0};
        add_to(&time, chance, (ct_estimate){times[k].mean + model->excesses[likeness].mean, times[k].variance + model->excesses[likeness].variance});
        add_to(&excess, chance, model->excesses[likeness]);
        for (int i = 0; i < around->count; i++) {
            const observation *seen = around->nearest[i].seen;
            if (seen->chances[part] < NEGLIGIBLE)
                continue;
            ct_default_part told = after(model, seen, k, likeness, times[k], persistence[i]);
            double weight = odds[i] * told.chance;
            if (ct_constants.x_tilt > 0)
                weight *= pow(fmin(1, priors[k] / seen->priors[k]), ct_constants.x_tilt);
            add_to(&time, weight, told.time);
            add_to(&excess, weight, told.excess);
            chance += weight;
        }
        parts[part] = (ct_default_part){chance, times[k], estimate_from(time, chance),
                                        estimate_from(excess, chance)};
        ct_estimate *own = &parts[part].time;
        own->mean -= fmax(0, fmin(own->mean - best, ct_constants.x_n * own->variance / model->care));
    }
    free(priors);
    normalise(parts, model->algorithms * LIKENESSES);
}

void ct_default_add(ct_default_model *model, const colltune_call *call, ct_estimate measured,
                    const ct_estimate *times)
{
    size_t count = model->algorithms;
    observation seen = {*call, position_of(call), measured, ct_allocate(count, sizeof *times),
                        ct_allocate(count * LIKENESSES, sizeof(double)), ct_allocate(count, sizeof(double))};
    memcpy(seen.times, times, count * sizeof *times);
    set_priors(model, times, seen.priors);
    CT_APPEND(model->seen, seen);
}

/* Bayes' rule. Returns the chance that the default is only like an algorithm here. */
static double weigh(const ct_default_model *model, observation *seen, ct_default_part *parts)
{
    size_t count = model->algorithms * LIKENESSES;
    for (size_t i = 0; i < count; i++) {
        ct_estimate expected = seen->times[i / LIKENESSES];
        expected.mean += model->excesses[i % LIKENESSES].mean;
        expected.variance += model->excesses[i % LIKENESSES].variance + seen->measured.variance;
        parts[i].chance *= ct_density_at(expected, seen->measured.mean);
    }
    normalise(parts, count);
    double like = 0;
    for (size_t i = 0; i < count; i++) {
        seen->chances[i] = parts[i].chance;
        like += i % LIKENESSES == LIKE ? parts[i].chance : 0;
    }
    return like;
}

void ct_default_fit(ct_default_model *model)
{
    ct_default_part *parts = ct_allocate(model->algorithms * LIKENESSES, sizeof *parts);
    neighbourhood *around = ct_allocate(model->seen.count, sizeof *around);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double like = CT_FREEDOM * ct_constants.default_share;
        moments excess = {0};
        add_to(&excess, CT_FREEDOM, (ct_estimate){0, pow(ct_constants.default_like, 2)});
        for (size_t i = 0; i < model->seen.count; i++) {
            observation *seen = &model->seen.items[i];
            if (sweep == 1)
                around[i] = neighbours_of(model, &seen->call);
            from_neighbours(model, &around[i], seen->times, parts);
            like += weigh(model, seen, parts);
            for (size_t k = 0; k < model->algorithms; k++) {
                if (isinf(seen->times[k].mean)) continue;
                add_to(&excess, seen->chances[2 * k + LIKE], after(model, seen, k, LIKE, seen->times[k], 1).excess);
            }
        }
        if (ct_constants.x_learn_like > 0)
            model->excesses[LIKE] = estimate_from(excess, CT_FREEDOM + like - CT_FREEDOM * ct_constants.default_share);
        model->like_share = like / (CT_FREEDOM + (double)model->seen.count);
    }
    free(around);
    free(parts);
}

void ct_default_at(const ct_default_model *model, const colltune_call *call,
                   const ct_estimate *times, ct_default_forecast *forecast)
{
    neighbourhood around = neighbours_of(model, call);
    if (!around.own)
        from_neighbours(model, &around, times, forecast->parts);
    forecast->count = 0;
    for (size_t i = 0; i < model->algorithms * LIKENESSES; i++) {
        if ((around.own ? around.own->chances[i] : forecast->parts[i].chance) < NEGLIGIBLE)
            continue;
        size_t k = i / LIKENESSES;
        forecast->parts[forecast->count++] =
            around.own ? after(model, around.own, k, (int)(i % LIKENESSES), times[k], 1) : forecast->parts[i];
    }
    normalise(forecast->parts, forecast->count);
}

ct_estimate ct_default_moments(const ct_default_forecast *untuned)
{
    moments sums = {0};
    for (size_t i = 0; i < untuned->count; i++)
        add_to(&sums, untuned->parts[i].chance, untuned->parts[i].time);
    return estimate_from(sums, 1);
}

static double quantile(const ct_default_forecast *untuned, double chance_above)
{
    const ct_default_part *end = untuned->parts + untuned->count;
    double low = INFINITY;
    double high = -INFINITY;
    for (const ct_default_part *part = untuned->parts; part < end; part++) {
        low = fmin(low, part->time.mean - ct_half_interval(part->time));
        high = fmax(high, part->time.mean + ct_half_interval(part->time));
    }
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2;
        double chance = 0;
        for (const ct_default_part *part = untuned->parts; part < end; part++)
            chance += part->chance * ct_chance_above(part->time, middle);
        *(chance > chance_above ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

ct_estimate ct_default_time(const ct_default_forecast *untuned)
{
    double half = (quantile(untuned, 0.05) - quantile(untuned, 0.95)) / 2;
    return (ct_estimate){quantile(untuned, 0.5),
                         pow(half / ct_half_interval((ct_estimate){0, 1}), 2)};
}

/* An algorithm's error cancels against a default that follows it. Choices with the same time are
 * the same algorithm, under parameters that make no difference to the call. */
ct_contrast ct_contrast_with(const ct_default_forecast *untuned, ct_estimate choice, double margin,
                             double harm)
{
    ct_contrast contrast = {0};
    moments sums = {0};
    double own = 0;
    for (size_t i = 0; i < untuned->count; i++) {
        const ct_default_part *part = &untuned->parts[i];
        bool follows = part->algorithm.mean == choice.mean;
        ct_estimate change = follows ? (ct_estimate){-part->excess.mean, part->excess.variance}
                                     : (ct_estimate){choice.mean - part->time.mean,
                                                     choice.variance + part->time.variance};
        add_to(&sums, part->chance, change);
        own += part->chance * (follows ? fmin(choice.variance, fmax(0, part->excess.variance - part->time.variance)) : choice.variance);
        contrast.chance_of_harm += part->chance * ct_chance_above(change, harm);
        contrast.missed_loss +=
            part->chance * ct_expected_excess((ct_estimate){change.mean - margin, change.variance});
        contrast.missed_gain +=
            part->chance * ct_expected_excess((ct_estimate){-change.mean - margin, change.variance});
    }
    contrast.change = estimate_from(sums, 1);
    contrast.unknown = fmax(0, contrast.change.variance - own);
    return contrast;
}
