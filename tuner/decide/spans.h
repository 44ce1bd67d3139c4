/* Cuts the rank counts into spans that are decided one at a time, and finds the layouts that stand
 * for each. */
#ifndef CT_SPANS_H
#define CT_SPANS_H

#include "tuner/decide/coverage.h"

typedef struct {
    int from_ppn; /* 1 where the tuning knows only the rank count */
    int to_ppn;
    int from_ranks;
    int to_ranks;
    ct_layouts layouts; /* of the known values of ppn; may be empty */
    ct_layouts others;  /* further jobs that its rules would meet, and must not harm */
} ct_span;

typedef CT_LIST(ct_span) ct_spans;

static inline bool ct_span_holds(const ct_span *span, colltune_layout layout)
{
    return layout.ppn >= span->from_ppn && layout.ppn <= span->to_ppn &&
           ct_layout_ranks(layout) >= span->from_ranks && ct_layout_ranks(layout) <= span->to_ranks;
}

/* The spans ascend as a table's blocks do. They reach from the smallest to the largest of the
 * coverage's layouts, or with `max_nodes` from two ranks up to that many nodes. */
ct_spans ct_spans_of(const ct_coverage *coverage, bool sees_layout, int max_nodes);

void ct_spans_free(ct_spans *spans);

#endif
