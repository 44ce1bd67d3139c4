/* The layouts and sizes for which one collective is decided. */
#ifndef CT_COVERAGE_H
#define CT_COVERAGE_H

#include "tuner/contest.h"

typedef struct {
    ct_calls calls;     /* measured, or in a calibration's scope; sorted */
    ct_layouts layouts; /* theirs; sorted */
    ct_layouts timed;   /* those that were measured, by ppn and then by nodes */
    ct_sizes lattice;   /* sizes from the smallest to the largest of the calls */
} ct_coverage;

ct_coverage ct_coverage_of(const ct_contest *contest);
void ct_coverage_free(ct_coverage *coverage);

/* The lattice, and the sizes of the layout's own calls. */
ct_sizes ct_coverage_sizes(const ct_coverage *coverage, colltune_layout layout);

bool ct_coverage_has(const ct_coverage *coverage, const colltune_call *call);

/* Whether the layout is larger or smaller than all measured ones like it. */
bool ct_coverage_extrapolates(const ct_coverage *coverage, colltune_layout layout);

#endif
