/* Proof for an MPI whose default and tuning cannot meet in one launch. A race is a launch with the
 * tuning file's settings and one without, and gives one pair for each call. */
#ifndef CT_RACING_H
#define CT_RACING_H

#include "tuner/plan/conformance.h"

/* Races the rules of `verified`, unless it is NULL, and then the most promising covers, until
 * `testing` ends. *complete is whether nothing is left to decide. */
colltune_status ct_race(ct_testing *testing, ct_source *source, unsigned assumptions,
                        const colltune_table *verified, bool *complete, colltune_error *error);

#endif
