#include "models/regression/drift.h"

enum { STEPS = 16 };

/* Two timings of the same thing. */
typedef struct {
    int length_class;
    double scatter; /* half of the squared difference */
    double spread_variance;
} repeat;

typedef CT_LIST(repeat) repeat_list;

typedef struct {
    double squares; /* beyond what the spreads explain */
    double count;
} tally;

static int class_of(double time_s)
{
    return (int)fmax(0, fmin(CT_DRIFT_CLASSES - 1, log2(1e9 * time_s) / 2));
}

static repeat_list repeats_among(const ct_measurements *measurements)
{
    ct_measurements noisy = {0};
    for (size_t i = 0; i < measurements->count; i++)
        if (measurements->items[i].spread > 0)
            CT_APPEND(noisy, measurements->items[i]);
    CT_SORT(noisy, ct_order_measurements);
    repeat_list repeats = {0};
    for (size_t i = 1; i < noisy.count; i++) {
        const ct_measurement *a = &noisy.items[i - 1];
        const ct_measurement *b = &noisy.items[i];
        if (ct_order_measurements(a, b) == 0)
            CT_APPEND(repeats, (repeat){class_of(fmin(a->time_s, b->time_s)),
                                        pow(log(a->time_s / b->time_s), 2) / 2,
                                        (a->spread * a->spread + b->spread * b->spread) / 2});
    }
    free(noisy.items);
    return repeats;
}

static double pulled_toward(tally seen, double guess)
{
    return (fmax(0, seen.squares) + CT_FREEDOM * guess) / (seen.count + CT_FREEDOM);
}

/* Expectation maximisation, with each class pulled toward all of them together. */
ct_drift ct_drift_fit(const ct_measurements *measurements)
{
    repeat_list repeats = repeats_among(measurements);
    ct_drift drift = {0};
    for (int step = 0; step < STEPS; step++) {
        tally classes[CT_DRIFT_CLASSES] = {0};
        tally all = {0};
        for (size_t i = 0; i < repeats.count; i++) {
            repeat r = repeats.items[i];
            double expected = r.spread_variance + drift.variances[r.length_class];
            double excess = r.scatter / ct_outlier_factor(r.scatter / expected) - r.spread_variance;
            tally *own = &classes[r.length_class];
            *own = (tally){own->squares + excess, own->count + 1};
            all = (tally){all.squares + excess, all.count + 1};
        }
        double overall = pulled_toward(all, pow(ct_constants.least_error, 2));
        for (int i = 0; i < CT_DRIFT_CLASSES; i++)
            drift.variances[i] = pulled_toward(classes[i], overall);
    }
    free(repeats.items);
    return drift;
}

double ct_noise_variance(const ct_drift *drift, double time_s, double spread)
{
    return spread > 0 ? spread * spread + drift->variances[class_of(time_s)] : 0;
}

/* Reweighted least squares. It starts from the quickest, since a disturbance only ever delays.
 * Repeats that scatter more than their variances say widen all of those. */
ct_estimate ct_merge_repeats(const ct_estimate *repeats, size_t count)
{
    ct_estimate merged = repeats[0];
    for (size_t i = 1; i < count; i++)
        merged.mean = fmin(merged.mean, repeats[i].mean);
    double widening = 1;
    for (int step = 0; count > 1 && step < STEPS; step++) {
        double total = 0;
        double shift = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            double miss = repeats[i].mean - merged.mean;
            double variance = repeats[i].variance + CT_LEAST_VARIANCE;
            double weight = 1 / variance / ct_outlier_factor(miss * miss / (widening * variance));
            total += weight;
            shift += weight * miss;
            squares += weight * miss * miss;
        }
        widening = fmax(1, (CT_FREEDOM + squares) / (CT_FREEDOM + (double)count));
        merged = (ct_estimate){merged.mean + shift / total, widening / total};
    }
    return merged;
}

ct_estimate ct_merge_timings(const ct_drift *drift, const ct_measurement *first, size_t count)
{
    ct_estimate *repeats = ct_allocate(count, sizeof *repeats);
    for (size_t i = 0; i < count; i++)
        repeats[i] = (ct_estimate){log(first[i].time_s),
                                   ct_noise_variance(drift, first[i].time_s, first[i].spread)};
    ct_estimate merged = ct_merge_repeats(repeats, count);
    free(repeats);
    return merged;
}
