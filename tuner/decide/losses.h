/* What each candidate would lose or gain as a span's rule, size by size. */
#ifndef CT_LOSSES_H
#define CT_LOSSES_H

#include "tuner/decide/spans.h"
#include "tuner/decide/thresholds.h"

/* One collective, to be decided for one target. */
typedef struct {
    const ct_candidates *candidates;
    colltune_target target;
    ct_sizing sizing;
    ct_coverage coverage;
} ct_problem;

/* Whether its timings are those of a real, live calibration. */
static inline bool ct_problem_needs_proof(const ct_problem *problem)
{
    return problem->coverage.allocation.ppn > 0 && problem->candidates->noise > 0;
}

/* A call that a choice might harm, and where a timing would tell. */
typedef struct {
    colltune_call call;
    size_t candidate;
    double time, change; /* as expected, in log seconds, and against the default */
    double chance;       /* of harm; 0 for no risk */
    double stake;        /* what the rule gains at that size, in log time */
} ct_risk;

typedef CT_LIST(ct_risk) ct_risks;

typedef struct ct_sample_call ct_sample_call;

/* Calls that add no gain can only bar a choice. They are many, so they wait until it is picked. */
typedef struct {
    CT_LIST(ct_sample_call) waiting;
    ct_loss_table table;
    ct_risk *risks; /* for each of the losses, the greatest among the span's layouts */
    double weight;  /* of all calls whose losses were added up */
} ct_span_losses;

/* The size by which a call's rule is looked up. */
uint64_t ct_problem_key(const ct_problem *problem, colltune_layout layout, uint64_t bytes);

/* For each span. One with no layout of its own chooses among the winners of the others. */
ct_span_losses *ct_losses_of_spans(const ct_problem *problem, const ct_spans *spans);

/* Weighs the picks on the waiting calls. Returns false if that changes nothing. With `hopeful`, a
 * choice stays in use though it has a risk. */
bool ct_span_losses_check(const ct_problem *problem, const ct_picks *picks, bool hopeful,
                          ct_span_losses *losses);

/* Frees the forecasts that such checks keep for each other. */
void ct_span_losses_trim(ct_span_losses *losses);

void ct_span_losses_free(ct_span_losses *losses);

#endif
