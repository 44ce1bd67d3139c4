/* Where an application's time goes, as `profile` shows it. */
#ifndef CT_PROFILE_SUMMARY_H
#define CT_PROFILE_SUMMARY_H

#include "db/workload/profile.h"
#include "tuner/publish/output.h"

/* `before` is an earlier run to compare with, or NULL. The caller frees the document. */
cJSON *ct_profile_summary(const ct_profile *profile, const ct_profile *before, const char *path);

void ct_print_profile_summary(const cJSON *document);

#endif
