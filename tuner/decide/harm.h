/* Harm to calls that were not timed: on other layouts, of other elements, and of other sizes. */
#ifndef CT_HARM_H
#define CT_HARM_H

#include "tuner/decide/coverage.h"

/* A chance of harm: more likely than not. */
#define CT_LIKELY 0.5

/* No gain elsewhere makes up for such a call. */
static inline bool ct_is_likely_harm(const ct_contrast *contrast)
{
    return contrast->chance_of_harm >= CT_LIKELY && ct_loss(contrast) > 0;
}

/* Whether the default was timed for calls like this one, and the choice was not seen to harm any.
 * Those lie within a step of the search's grid in size, and less than a factor of two away in nodes
 * and in ranks per node. */
bool ct_is_vouched_for(const ct_candidates *candidates, const colltune_choice *choice,
                       const colltune_call *call);

/* Some algorithms fall back to another when there are too few elements. Whether the one that runs
 * with elements of 1 to 16 bytes might harm a call from this size up to `last_bytes`. */
bool ct_harms_other_elements(const ct_candidates *candidates, const ct_forecast *forecast,
                             const ct_candidate *candidate, const colltune_call *call,
                             uint64_t last_bytes);

/* Whether the candidate, as the only rule for all sizes, is likely to harm a call on this layout
 * that is smaller or larger than those covered. */
bool ct_harms_other_sizes(const ct_candidates *candidates, const ct_coverage *coverage,
                          colltune_layout layout, size_t candidate);

#endif
