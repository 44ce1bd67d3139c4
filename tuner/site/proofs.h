/* What the paired samples show: sequential sign tests, which no outlier can sway and which hold
 * their error rate whenever they are stopped. Gains are logarithms of the default's time over the
 * choice's. */
#ifndef CT_PROOFS_H
#define CT_PROOFS_H

#include "db/store/records.h"

/* An algorithm must prove a gain that the luck of one launch cannot explain. */
#define CT_CLEAR_GAIN 0.095
/* A choice must promise this much more to replace one that is proved. */
#define CT_BETTER_GAIN 0.05
/* A call must gain this much to be worth a rule, and may lose that much beside others that gain. */
#define CT_LEAST_GAIN 0.02
#define CT_TOLERABLE_GAIN (-0.05)

/* The e-value that decides one call, and the one that overturns an earlier decision. */
#define CT_DECISIVE 3
#define CT_OVERTURNING 10

/* How many pairs lay above a line, and how many below. */
typedef struct {
    int above, below;
} ct_signs;

void ct_signs_add(ct_signs *signs, double gain, double line);

/* The e-values for the median lying above the line, and below it. */
double ct_evidence_above(ct_signs signs);
double ct_evidence_below(ct_signs signs);

/* All pairs of one call and choice. */
typedef struct {
    colltune_call call;
    colltune_choice choice;
    int pairs;
    int pairs_losing_overlap; /* although the call alone was faster */
    double gain;
    ct_signs clear; /* about CT_CLEAR_GAIN */
    bool harmless, harmful, faster, no_faster;

    /* In the latest launch that has any: */
    int launch, launch_pairs;
    double latest_gain, error; /* the median, and its standard error */
    double default_s, at_s;
} ct_comparison;

/* Whether one algorithm gains anywhere in its collective. */
typedef struct {
    colltune_collective collective;
    char algorithm[COLLTUNE_NAME_SIZE];
    double evidence, most_evidence;
    bool proved;
} ct_hypothesis;

typedef struct {
    CT_LIST(ct_comparison) comparisons; /* by call, then by choice */
    CT_LIST(ct_hypothesis) hypotheses;  /* in the order of their first pairs */
    double launch_shift;                /* the standard deviation of a gain between launches */
    int last_launch;
} ct_proofs;

ct_proofs ct_proofs_of(const ct_pairs *pairs);
void ct_proofs_free(ct_proofs *proofs);

/* One with no pairs if there are none. */
const ct_comparison *ct_proofs_find(const ct_proofs *proofs, const colltune_call *call,
                                    const colltune_choice *choice);

/* The index of the first comparison whose call is not below this one. */
size_t ct_proofs_from(const ct_proofs *proofs, const colltune_call *call);

bool ct_proofs_have_algorithm(const ct_proofs *proofs, colltune_collective collective,
                              const colltune_choice *choice);

static inline bool ct_comparison_is_decided(const ct_comparison *c)
{
    return c->harmful || (c->harmless && (c->faster || c->no_faster));
}

#endif
