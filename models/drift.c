#include "models/drift.h"

#include <math.h>

/* Timings are pooled by their length, in steps of four from a nanosecond. */
enum { CLASSES = 24 };

/* The drift before any repeat has been seen, and how many repeats each guess counts for. */
static const double USUAL_DRIFT = 0.015;
static const double GUESS_WEIGHT = 2;

typedef struct {
    double squares; /* beyond what the spreads explain */
    double freedom;
} scatter;

static int class_of(const ct_measurement *m)
{
    return (int)fmax(0, fmin(CLASSES - 1, log2(1e9 * m->time_s) / 2));
}

static double variance_of(scatter seen, double guess)
{
    return (fmax(0, seen.squares) + GUESS_WEIGHT * guess) / (seen.freedom + GUESS_WEIGHT);
}

void ct_add_drift(ct_measurements *measurements)
{
    scatter classes[CLASSES] = {0};
    scatter all = {0};
    for (size_t i = 1; i < measurements->count; i++) {
        const ct_measurement *a = &measurements->items[i - 1];
        const ct_measurement *b = &measurements->items[i];
        if (a->spread == 0 || b->spread == 0 || ct_order_measurements(a, b) != 0)
            continue;
        double excess =
            (pow(log(a->time_s / b->time_s), 2) - pow(a->spread, 2) - pow(b->spread, 2)) / 2;
        scatter *own = &classes[class_of(a)];
        *own = (scatter){own->squares + excess, own->freedom + 1};
        all = (scatter){all.squares + excess, all.freedom + 1};
    }
    double overall = variance_of(all, USUAL_DRIFT * USUAL_DRIFT);
    for (size_t i = 0; i < measurements->count; i++) {
        ct_measurement *m = &measurements->items[i];
        if (m->spread > 0)
            m->spread =
                sqrt(m->spread * m->spread + variance_of(classes[class_of(m)], overall / 2));
    }
}
