/* How calibrate, tune and verify end: they decide from the store, write, and say what they wrote.
 */
#ifndef CT_OUTCOME_H
#define CT_OUTCOME_H

#include "tuner/options/options.h"
#include "tuner/publish/summary.h"

/* `summary` lacks only its tuning. The files of a detached site are left alone. */
colltune_status ct_conclude(ct_site *site, unsigned assumptions, int max_nodes, ct_summary summary,
                            bool json, colltune_error *error);

/* For a command that was stopped, or failed, after the site had `earlier_pairs` pairs: writes what
 * it has proved since. */
void ct_salvage(ct_site *site, unsigned assumptions, int max_nodes, size_t earlier_pairs);

#endif
