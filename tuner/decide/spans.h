/* Cuts the rank counts into spans that are decided one at a time, and finds the layouts that stand
 * for each. */
#ifndef CT_SPANS_H
#define CT_SPANS_H

#include "src/measurement.h"

typedef struct {
    int from_ppn; /* 1 where the tuning knows only the rank count */
    int to_ppn;
    int from_ranks;
    int to_ranks;
    ct_layouts layouts; /* may be empty */
} ct_span;

typedef CT_LIST(ct_span) ct_spans;

/* The spans ascend as a table's blocks do. They reach from the smallest to the largest of the
 * `known` layouts, which are sorted, or with `max_nodes` from two ranks up to that many nodes. */
ct_spans ct_spans_of(const ct_layouts *known, bool sees_layout, int max_nodes);

void ct_spans_free(ct_spans *spans);

#endif
