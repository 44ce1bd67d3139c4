/* Runs a user's job under the profiler. */
#ifndef CT_PROFILING_H
#define CT_PROFILING_H

#include "db/workload/profile.h"
#include "src/core/tally.h"
#include "tuner/options/options.h"

/* Runs options->launcher to its end, and adds up all the MPI jobs that it starts. They leave their
 * tallies under `directory`. With options->json, the job's output goes to standard error. The
 * caller frees the profile's workload, which is set only on success. */
colltune_status ct_profile_job(const ct_options *options, bool selector, const char *directory,
                               ct_profile *profile, colltune_error *error);

ct_profile ct_profile_of(const ct_tally *tally);

#endif
