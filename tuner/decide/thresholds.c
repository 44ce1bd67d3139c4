#include "tuner/decide/thresholds.h"

#include <math.h>

size_t ct_cheapest(const double *totals, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (totals[i] < totals[best])
            best = i;
    return best;
}

/* Dynamic programming from the largest size down: totals[c] is the least cost of the sizes from
 * here up, given that candidate c serves this one. */
ct_picks ct_best_picks(const ct_loss_table *table, double rule_price)
{
    size_t count = table->candidates;
    double *totals = ct_allocate(count, sizeof *totals);
    size_t *next = ct_allocate(table->keys.count * count, sizeof *next);
    for (size_t row = table->keys.count; row-- > 0;) {
        size_t best = ct_cheapest(totals, count);
        double after_switch = totals[best] + rule_price;
        for (size_t c = 0; c < count; c++) {
            next[row * count + c] = after_switch < totals[c] ? best : c;
            totals[c] = fmin(totals[c], after_switch) + table->losses[row * count + c];
        }
    }
    ct_picks picks = {0};
    size_t current = ct_cheapest(totals, count);
    CT_APPEND(picks, (ct_pick){0, current});
    for (size_t row = 0; row + 1 < table->keys.count; row++) {
        if (next[row * count + current] != current) {
            current = next[row * count + current];
            CT_APPEND(picks, (ct_pick){table->keys.items[row + 1], current});
        }
    }
    free(next);
    free(totals);
    return picks;
}

size_t ct_pick_at(const ct_picks *picks, uint64_t key)
{
    size_t pick = 0;
    while (pick + 1 < picks->count && picks->items[pick + 1].from_key <= key)
        pick++;
    return picks->items[pick].candidate;
}

double ct_picks_loss(const ct_picks *picks, const ct_loss_table *table)
{
    double loss = 0;
    for (size_t row = 0; row < table->keys.count; row++)
        loss += table->losses[row * table->candidates + ct_pick_at(picks, table->keys.items[row])];
    return loss;
}
