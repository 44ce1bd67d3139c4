/* The fewest rules over message size that keep nearly all of the gain. */
#ifndef CT_THRESHOLDS_H
#define CT_THRESHOLDS_H

#include "src/core/measurement.h"

/* What each candidate would lose against the default, at ascending sizes. Candidate 0 is the
 * default, and one that may not be used at a size loses INFINITY there. */
typedef struct {
    ct_sizes keys;
    size_t candidates;
    double *losses; /* a row for each key */
} ct_loss_table;

typedef struct {
    uint64_t from_key;
    size_t candidate;
} ct_pick;

typedef CT_LIST(ct_pick) ct_picks; /* ascending from key 0 */

/* The index of the least, and of equals the first. */
size_t ct_cheapest(const double *totals, size_t count);

/* Minimises the summed loss plus `rule_price` for each threshold. */
ct_picks ct_best_picks(const ct_loss_table *table, double rule_price);

/* The candidate that serves a key. */
size_t ct_pick_at(const ct_picks *picks, uint64_t key);

/* The summed loss alone. */
double ct_picks_loss(const ct_picks *picks, const ct_loss_table *table);

#endif
