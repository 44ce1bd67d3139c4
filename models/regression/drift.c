#include "models/regression/drift.h"

#include <math.h>

/* The drift before any repeat has been seen, and how many repeats each guess counts for. */
static const double USUAL_DRIFT = 0.015;
static const double GUESS_WEIGHT = 2;

/* In log time. A repeat this much slower than another met a disturbance, such as someone else's
 * job, and says nothing about the others. */
static const double DISTURBED = 0.6;

typedef struct {
    double squares; /* beyond what the spreads explain */
    double freedom;
} scatter;

static int class_of(double time_s)
{
    return (int)fmax(0, fmin(CT_DRIFT_CLASSES - 1, log2(1e9 * time_s) / 2));
}

static double variance_of(scatter seen, double guess)
{
    return (fmax(0, seen.squares) + GUESS_WEIGHT * guess) / (seen.freedom + GUESS_WEIGHT);
}

static ct_drift fit(const ct_measurements *measurements)
{
    scatter classes[CT_DRIFT_CLASSES] = {0};
    scatter all = {0};
    for (size_t i = 1; i < measurements->count; i++) {
        const ct_measurement *a = &measurements->items[i - 1];
        const ct_measurement *b = &measurements->items[i];
        double apart = fabs(log(a->time_s / b->time_s));
        if (ct_order_measurements(a, b) != 0 || a->spread == 0 || b->spread == 0 ||
            apart > DISTURBED)
            continue;
        double excess = (apart * apart - pow(a->spread, 2) - pow(b->spread, 2)) / 2;
        scatter *own = &classes[class_of(a->time_s)];
        *own = (scatter){own->squares + excess, own->freedom + 1};
        all = (scatter){all.squares + excess, all.freedom + 1};
    }
    double overall = variance_of(all, USUAL_DRIFT * USUAL_DRIFT);
    ct_drift drift;
    for (int i = 0; i < CT_DRIFT_CLASSES; i++)
        drift.variances[i] = variance_of(classes[i], overall / 2);
    return drift;
}

double ct_drift_widen(const ct_drift *drift, double time_s, double spread)
{
    return sqrt(spread * spread + drift->variances[class_of(time_s)]);
}

static void widen_repeats(const ct_drift *drift, ct_measurement *repeats, size_t count)
{
    double quickest_s = INFINITY;
    for (size_t i = 0; i < count; i++)
        quickest_s = fmin(quickest_s, repeats[i].time_s);
    for (ct_measurement *m = repeats; m < repeats + count; m++) {
        double delay = log(m->time_s / quickest_s);
        if (m->spread > 0)
            m->spread = ct_drift_widen(drift, m->time_s, delay > DISTURBED ? delay : m->spread);
    }
}

ct_drift ct_add_drift(ct_measurements *measurements)
{
    ct_drift drift = fit(measurements);
    ct_measurement *all = measurements->items;
    for (size_t first = 0, end = 0; first < measurements->count; first = end) {
        while (end < measurements->count && ct_order_measurements(&all[first], &all[end]) == 0)
            end++;
        widen_repeats(&drift, all + first, end - first);
    }
    return drift;
}
