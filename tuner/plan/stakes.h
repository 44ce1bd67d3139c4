/* Which paired samples are worth taking next, and what is at stake in each. */
#ifndef CT_STAKES_H
#define CT_STAKES_H

#include "tuner/decide/claims.h"
#include "tuner/measure/cluster.h"

/* One side of a paired step, to be set against the default. */
typedef struct {
    colltune_call call;
    colltune_choice choice;
    double default_s, tuned_s; /* as expected */
} ct_sampling;

/* Samplings that are only of use together. */
typedef struct {
    double stake; /* the weighted gain in log time that hangs on them */
    double price_s;
    ct_claim claim; /* to be stored first, or one with no rows */
    CT_LIST(ct_sampling) samplings;
} ct_errand;

typedef CT_LIST(ct_errand) ct_errands;

/* The models' log times, kept for as long as the models are. */
typedef struct {
    colltune_call call;
    const ct_candidate *candidate;
    double time;
} ct_prediction;

/* One collective and target. */
typedef struct {
    const ct_candidates *candidates;
    colltune_target target;
    const ct_cluster *cluster;
    const ct_source *source;
    int first_launch;                   /* of this command */
    ct_checkpoints nominated;           /* not stored yet */
    CT_LIST(ct_prediction) predictions; /* sorted */
} ct_stakes;

/* For the claims that are still open. */
void ct_add_open_errands(ct_stakes *stakes, ct_errands *errands);

/* For the rules that ship: their gain on the headline's calls, and with `all` a fresh look at each.
 */
void ct_add_review_errands(ct_stakes *stakes, bool all, ct_errands *errands);

/* The step for one sampling, to which others of its call can be added. */
ct_step ct_paired_step(const ct_site *site, const ct_cluster *cluster, const ct_sampling *sampling);

void ct_errands_free(ct_errands *errands);
void ct_stakes_free(ct_stakes *stakes);

#endif
