/* Draws the cases of a trial. They are the same on every rank, and in every run. */
#ifndef CT_SAMPLING_H
#define CT_SAMPLING_H

#include "probes/conformance/case.h"
#include "src/core/trials.h"

typedef struct {
    colltune_collective collective;
    ct_trial trial;
    unsigned guards; /* the calls to leave out */
    int rank, ranks;
} ct_sampler;

/* This rank's part in a case. False if the collective has no such call, or a guard leaves it out.
 */
bool ct_draw_case(const ct_sampler *sampler, int index, ct_case *c);

#endif
