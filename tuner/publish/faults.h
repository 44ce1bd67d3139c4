/* Where an algorithm was wrong, crashed or hung, and so the reasons why it is barred. */
#ifndef CT_FAULTS_VIEW_H
#define CT_FAULTS_VIEW_H

#include "db/store/records.h"

#include <cjson/cJSON.h>

/* These add the lists "faults" and "failed_trials". */
void ct_json_add_faults(cJSON *document, const ct_faults *faults);
void ct_json_add_failed_trials(cJSON *document, const ct_trial_outcomes *outcomes);

/* These print them, unless they are empty. */
void ct_print_faults(const char *title, const cJSON *document);
void ct_print_failed_trials(const char *title, const cJSON *document);

#endif
