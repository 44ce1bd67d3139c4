/* What each measurement that could be made next is expected to gain. */
#ifndef CT_ACQUISITION_H
#define CT_ACQUISITION_H

#include "tuner/measure/source.h"

#include "tuner/plan/design.h"

/* Adds the measurements worth making among `calls`, which are sorted and of the candidates'
 * collective. Where the winner changes between two of their sizes, it adds the size between to
 * `finer`. What is among the `earlier` timings, which are sorted, is not taken again. */
void ct_propose(const ct_candidates *candidates, const ct_source *source, const ct_calls *calls,
                const ct_measurements *earlier, ct_proposals *proposals, ct_calls *finer);

#endif
