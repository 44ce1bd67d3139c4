/* The search among algorithms that an MPI takes only at launch. Each launch times and tests one
 * algorithm of every collective. */
#ifndef CT_SCREENING_H
#define CT_SCREENING_H

#include "tuner/plan/conformance.h"

/* Takes those that have not been timed on this allocation, by their ids, until `testing` ends.
 * *complete is whether none is left. */
colltune_status ct_screen(ct_testing *testing, ct_source *source, unsigned assumptions,
                          bool *complete, colltune_error *error);

#endif
