/* result.json and report.html, and calibrate's --upload. */
#ifndef CT_PUBLISH_H
#define CT_PUBLISH_H

#include "tuner/options/options.h"
#include "tuner/publish/summary.h"

extern const ct_option ct_publish_options[];

/* Refuses a bad --upload or token, before anything is measured. */
colltune_status ct_check_publish_options(colltune_error *error);

/* Replaces both files in the site's directory. */
colltune_status ct_publish(const ct_summary *summary, colltune_error *error);

/* A failure is only reported. */
void ct_upload_if_asked(const ct_site *site);

#endif
