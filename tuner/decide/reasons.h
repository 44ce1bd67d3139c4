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

extern const char *const ct_reason_names[CT_REASON_COUNT];

typedef struct {
    ct_reason_kind kind;
    double gain;            /* that is expected without this obstacle, in log time */
    colltune_choice choice; /* that would give it */
    unsigned assumptions;   /* that the choice lacks */
    double needed_s;        /* of a further budget; 0 where no live calibration covers the call */
} ct_reason;

/* For a call that the tuning leaves at the default. */
ct_reason ct_reason_for(const ct_tuning *tuning, colltune_target target, const colltune_call *call);

/* The weightiest reason among the collective's untuned calls on its largest layout. */
ct_reason ct_reason_for_collective(const ct_tuning *tuning, colltune_target target,
                                   colltune_collective collective);

/* One line with the reason and its cure. The caller frees it. */
char *ct_say_reason(const ct_reason *reason);

/* As --assume takes them. The caller frees the text. */
char *ct_say_assumptions(unsigned assumptions);

#endif
