/* Why a call keeps the default, and what would change that. */
#ifndef CT_REASONS_H
#define CT_REASONS_H

#include "tuner/decide/tuning.h"

typedef enum {
    CT_NO_GAIN,      /* the default was measured to be as good */
    CT_HARMS_OTHERS, /* a rule would slow calls that the tuning cannot tell from this one */
    CT_NOT_MEASURED,
    CT_TOO_NOISY,
    CT_NEEDS_ASSUMPTION,
    CT_BARRED,
    CT_REASON_COUNT
} ct_reason_kind;

typedef enum {
    CT_FAILED_PROBE,
    CT_BREAKS_CALLS,
    CT_UNNAMEABLE,
    CT_FAILED_IN_FILES,
    CT_LOSES_OVERLAP,
    CT_BAR_COUNT
} ct_bar;

typedef struct {
    ct_reason_kind kind;
    double gain;            /* that is expected without this obstacle, in log time */
    colltune_choice choice; /* that would give it */
    unsigned assumptions;   /* that the choice lacks */
    double needed_s;        /* of a further budget; 0 where no live calibration covers the call */
    ct_bar bar;             /* of a choice that is barred */
    bool negligible;        /* the application spends too little time here for it to matter */
} ct_reason;

/* The weightiest reason among the collective's untuned calls on its largest layout. */
ct_reason ct_reason_for_collective(const ct_tuning *tuning, colltune_target target,
                                   colltune_collective collective);

/* A reason rests on the models' proposal, which after a calibration may be for its allocation
 * alone. */
bool ct_has_reasons_on(const ct_tuning *tuning, colltune_target target,
                       colltune_collective collective, colltune_layout layout);

/* For a call that the tuning leaves at the default. `overall` is its collective's reason. */
ct_reason ct_reason_for(const ct_tuning *tuning, colltune_target target, const colltune_call *call,
                        const ct_reason *overall);

/* Why a candidate is not admitted, without what it would gain. */
ct_reason ct_exclusion_of(const ct_candidates *candidates, const ct_candidate *candidate);

/* Whether the choice was rejected near this call for slowing a program that computes meanwhile. */
bool ct_loses_overlap(const ct_candidates *candidates, const colltune_choice *choice,
                      const colltune_call *call);

#endif
