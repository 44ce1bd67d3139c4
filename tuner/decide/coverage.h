/* The layouts and sizes for which one collective is decided. */
#ifndef CT_COVERAGE_H
#define CT_COVERAGE_H

#include "tuner/decide/candidates.h"

typedef struct {
    ct_calls calls;         /* measured, or in a calibration's scope; sorted */
    ct_layouts layouts;     /* theirs, but for the spot checks; sorted */
    ct_layouts spot_checks; /* on part of each node, between those of the scope; sorted */
    ct_layouts timed;       /* all that were measured, by ppn and then by nodes */
    ct_sizes lattice;       /* sizes from the smallest to the largest of the calls */
    colltune_layout most;   /* the most nodes, and the most ranks on a node, that are known */

    /* The same for live calibrations of this collective alone; its ppn is 0 if there was none. */
    colltune_layout allocation;
} ct_coverage;

/* Records what a live calibration sets out to cover. */
colltune_status ct_store_coverage(ct_site *site, const ct_calls *scope, colltune_layout allocation,
                                  colltune_error *error);

/* False if all timings are from recordings and imports. */
bool ct_was_calibrated_live(const ct_records *records);

/* The site's campaign for this collective with the largest allocation, or NULL. */
const ct_campaign_record *ct_largest_campaign(const ct_records *records,
                                              colltune_collective collective);

/* The calls over which the overall gain is taken: the collective's calibrated sizes on that
 * allocation. There are none without a campaign. The caller frees them. */
ct_calls ct_headline_calls(const ct_candidates *candidates);

ct_coverage ct_coverage_of(const ct_candidates *candidates);
void ct_coverage_free(ct_coverage *coverage);

/* The lattice, and the sizes of the layout's own calls. */
ct_sizes ct_coverage_sizes(const ct_coverage *coverage, colltune_layout layout);

/* The same, with the lattice's sizes thinned to be this factor apart. */
ct_sizes ct_coverage_sizes_apart(const ct_coverage *coverage, colltune_layout layout, int factor);

static inline uint64_t ct_coverage_largest(const ct_coverage *coverage)
{
    return coverage->lattice.items[coverage->lattice.count - 1];
}

/* Whether it is one of the layouts or of the spot checks. */
bool ct_coverage_has_layout(const ct_coverage *coverage, colltune_layout layout);

/* Whether the layout is larger or smaller than all measured ones like it. */
bool ct_coverage_extrapolates(const ct_coverage *coverage, colltune_layout layout);

/* Whether the layout uses part of each node, and a calibration can form it. */
bool ct_coverage_is_partial(const ct_coverage *coverage, colltune_layout layout);

#endif
