/* What is lost at one call, on average, by not knowing each candidate's time: its expected value of
 * perfect information, under the loss of candidates.h. */
#ifndef CT_REGRET_H
#define CT_REGRET_H

#include "tuner/measure/source.h"

#include "tuner/decide/candidates.h"

typedef struct {
    bool offered; /* by the source, for this call */
    ct_estimate time;
    ct_contrast contrast;
    double regret;
} ct_prospect;

typedef struct {
    colltune_call call;
    ct_prospect *prospects;                /* of each candidate */
    size_t winners[COLLTUNE_TARGET_COUNT]; /* 0 for the default */
    ct_forecast forecast;
} ct_assessment;

/* Overwrites *assessment, which starts out zeroed and serves one set of candidates. */
void ct_assess(const ct_candidates *candidates, const ct_source *source, const colltune_call *call,
               ct_assessment *assessment);
void ct_assessment_free(ct_assessment *assessment);

#endif
