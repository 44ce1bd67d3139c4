/* Checks in one launch that the MPI's tuning files deliver what was proved without them. */
#ifndef CT_FILE_CHECK_H
#define CT_FILE_CHECK_H

#include "tuner/decide/tuning.h"
#include "tuner/measure/cluster.h"

/* Whether a proved rule of the MPI's has a choice that has not passed the check yet. */
bool ct_file_check_is_due(const ct_tuning *tuning);

/* Checks the proved rules, from files beside the site's own, and stores the outcomes. The probe is
 * left stopped. */
colltune_status ct_check_files(ct_site *site, const ct_tuning *tuning, ct_cluster *cluster,
                               ct_probe *probe, colltune_error *error);

#endif
