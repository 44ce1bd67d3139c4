#include "tuner/site/carried.h"

#include "db/store/comparable.h"
#include "models/regression/drift.h"

#include <math.h>
#include <string.h>

/* How far a patch release moves a log time, until timings show otherwise. */
static const double USUAL_CHANGE = 0.03;

/* One call and choice that both releases have timed in the same way. */
typedef struct {
    colltune_collective collective;
    const char *algorithm;
    double change; /* in log time */
} sighting;

typedef CT_LIST(sighting) sightings;

static int by_algorithm(const void *a, const void *b)
{
    const sighting *left = a;
    const sighting *right = b;
    int order = CT_COMPARE(left->collective, right->collective);
    return order ? order : strcmp(left->algorithm, right->algorithm);
}

/* One for each call and choice; sorted. */
static ct_measurements merged(const ct_measurements *measurements)
{
    ct_drift drift = ct_drift_fit(measurements);
    ct_measurements all = {0};
    for (size_t i = 0; i < measurements->count; i++)
        CT_APPEND(all, measurements->items[i]);
    CT_SORT(all, ct_order_measurements);
    size_t distinct = 0;
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        ct_measurement m = all.items[first];
        while (end < all.count && ct_order_measurements(&m, &all.items[end]) == 0)
            end++;
        ct_estimate time = ct_merge_timings(&drift, all.items + first, end - first);
        all.items[distinct++] =
            (ct_measurement){m.call, m.choice, exp(time.mean), sqrt(time.variance)};
    }
    all.count = distinct;
    return all;
}

static const ct_measurement *same_in(const ct_measurements *sorted, const ct_measurement *m)
{
    size_t i = CT_LOWER_BOUND(*sorted, m, ct_order_measurements);
    return i < sorted->count && !ct_order_measurements(&sorted->items[i], m) ? &sorted->items[i]
                                                                             : NULL;
}

static sightings sightings_of(const ct_carried *carried, const ct_measurements *timings,
                              const ct_proofs *proofs)
{
    sightings seen = {0};
    for (const ct_measurement *m = timings->items; m < timings->items + timings->count; m++) {
        const ct_measurement *old = same_in(&carried->timings, m);
        if (old)
            CT_APPEND(seen, (sighting){m->call.collective, m->choice.algorithm,
                                       log(m->time_s / old->time_s)});
    }
    for (size_t i = 0; i < proofs->comparisons.count; i++) {
        const ct_comparison *c = &proofs->comparisons.items[i];
        const ct_comparison *old = ct_proofs_find(&carried->proofs, &c->call, &c->choice);
        if (old->pairs == 0)
            continue;
        double change = log(c->default_s / old->default_s);
        CT_APPEND(seen, (sighting){c->call.collective, CT_DEFAULT, change});
        CT_APPEND(seen, (sighting){c->call.collective, c->choice.algorithm,
                                   change - c->latest_gain + old->latest_gain});
    }
    CT_SORT(seen, by_algorithm);
    return seen;
}

/* What all algorithms share, as from another placement of the job. */
static double common_change(const sightings *seen)
{
    CT_LIST(double) changes = {0};
    CT_APPEND(changes, 0);
    for (size_t i = 0; i < seen->count; i++)
        CT_APPEND(changes, seen->items[i].change);
    CT_SORT(changes, ct_order_doubles);
    double median = changes.items[changes.count / 2];
    free(changes.items);
    return median;
}

/* No change counts as one further sighting. A change may be of some calls alone, so all of it also
 * goes into the variance. */
static ct_estimate change_of(const ct_measurement *m, const sightings *seen, double common)
{
    sighting key = {m->call.collective, m->choice.algorithm, 0};
    double sum = 0;
    double squares = 0;
    double count = 1;
    for (size_t i = CT_LOWER_BOUND(*seen, &key, by_algorithm);
         i < seen->count && by_algorithm(&seen->items[i], &key) == 0; i++) {
        sum += seen->items[i].change - common;
        squares += pow(seen->items[i].change - common, 2);
        count++;
    }
    return (ct_estimate){common + sum / count, USUAL_CHANGE * USUAL_CHANGE + squares / count};
}

ct_measurements ct_priors_of(const ct_carried *carried, const ct_measurements *measurements,
                             const ct_proofs *proofs)
{
    ct_measurements priors = {0};
    if (carried->timings.count == 0)
        return priors;
    ct_measurements own = merged(measurements);
    sightings seen = sightings_of(carried, &own, proofs);
    double common = common_change(&seen);
    for (size_t i = 0; i < carried->timings.count; i++) {
        const ct_measurement *m = &carried->timings.items[i];
        if (same_in(&own, m))
            continue;
        ct_estimate change = change_of(m, &seen, common);
        CT_APPEND(priors, (ct_measurement){m->call, m->choice, m->time_s * exp(change.mean),
                                           sqrt(m->spread * m->spread + change.variance)});
    }
    free(seen.items);
    free(own.items);
    return priors;
}

double ct_share_overturned(const ct_carried *carried, const ct_proofs *proofs)
{
    double tried = 0;
    double overturned = 0;
    for (size_t i = 0; i < proofs->comparisons.count; i++) {
        const ct_comparison *c = &proofs->comparisons.items[i];
        const ct_comparison *old = ct_proofs_find(&carried->proofs, &c->call, &c->choice);
        if (!old->faster || !ct_comparison_is_decided(c))
            continue;
        tried++;
        overturned += c->gain < old->gain - fmax(CT_CLEAR_GAIN, old->gain / 2);
    }
    return overturned / fmax(1, tried);
}

static bool reaches(const ct_link_samples *links, const ct_link_sample *sample)
{
    for (const ct_link_sample *each = links->items; each < links->items + links->count; each++)
        if (each->quantity == sample->quantity && each->bytes >= sample->bytes &&
            ct_layout_compare(each->layout, sample->layout) == 0)
            return true;
    return false;
}

ct_link_samples ct_links_with_carried(const ct_carried *carried, const ct_link_samples *own)
{
    ct_link_samples all = {0};
    for (size_t i = 0; i < carried->records.links.count; i++)
        if (!reaches(own, &carried->records.links.items[i]))
            CT_APPEND(all, carried->records.links.items[i]);
    for (size_t i = 0; i < own->count; i++)
        CT_APPEND(all, own->items[i]);
    return all;
}

/* The next release's results take the place of what they have timed again. */
static void take_in(ct_carried *carried, ct_records *next)
{
    ct_select_like_a_probes(next);
    ct_proofs proofs = ct_proofs_of(&next->pairs);
    ct_measurements priors = ct_priors_of(carried, &next->measurements, &proofs);
    ct_proofs_free(&proofs);
    free(carried->timings.items);
    carried->timings = merged(&next->measurements);
    for (size_t i = 0; i < priors.count; i++)
        CT_APPEND(carried->timings, priors.items[i]);
    CT_SORT(carried->timings, ct_order_measurements);
    free(priors.items);

    ct_link_samples links = ct_links_with_carried(carried, &next->links);
    free(carried->records.links.items);
    carried->records.links = links;
    ct_records_append(&carried->records, &(ct_records){.pairs = next->pairs,
                                                       .checkpoints = next->checkpoints,
                                                       .facts = next->facts});
    ct_proofs_free(&carried->proofs);
    carried->proofs = ct_proofs_of(&carried->records.pairs);
}

colltune_status ct_carried_load(ct_store *store, const char *mpi, ct_carried *carried,
                                colltune_error *error)
{
    *carried = (ct_carried){0};
    CT_TRY(ct_store_other_releases(store, mpi, &carried->releases, error));
    colltune_status status = COLLTUNE_OK;
    for (size_t i = 0; i < carried->releases.count && status == COLLTUNE_OK; i++) {
        ct_records records = {0};
        status = ct_store_load(store, carried->releases.items[i].mpi, &records, error);
        if (status == COLLTUNE_OK)
            take_in(carried, &records);
        ct_records_free(&records);
    }
    return status;
}

void ct_carried_free(ct_carried *carried)
{
    free(carried->releases.items);
    free(carried->timings.items);
    ct_records_free(&carried->records);
    ct_proofs_free(&carried->proofs);
    *carried = (ct_carried){0};
}
