/* A workload file: an application's calls, and what else one run of it showed. */
#ifndef CT_PROFILE_H
#define CT_PROFILE_H

#include "db/workload/workload.h"
#include "src/core/status.h"
#include "src/core/tally.h"

#include <cjson/cJSON.h>

#define CT_WORKLOAD_FILE "workload.json"

typedef struct {
    ct_workload workload;
    unsigned broken_assumptions; /* one that is neither met nor broken could not be told */
    int ranks;
    bool selector; /* it was at work in the run */
    /* On the average rank: */
    double run_s;
    bool has_split; /* which older files lack, and most_saved_s with it */
    ct_split split;
    double most_saved_s; /* by tuning */
    double collective_s;
    double unlisted_s; /* the part of that which is in no entry */
    double size_error; /* the share by which a call's size may differ from its entry's */
} ct_profile;

/* The workload is settled, and the caller frees it. It is set only on success. */
colltune_status ct_profile_read(const char *path, ct_profile *profile, colltune_error *error);

/* Fails if the file is a workload of a newer format, which must not be replaced. */
colltune_status ct_profile_refuse_newer(const char *path, colltune_error *error);

/* All of the file but its calls, and the whole file. The caller frees both. */
cJSON *ct_profile_heading(const ct_profile *profile);
char *ct_profile_text(const ct_profile *profile);

#endif
