/* Where UCC_TL_UCP_TUNE comes from: the site, or a tuning of colltune's. */
#ifndef CT_UCC_SETTINGS_H
#define CT_UCC_SETTINGS_H

#include "probes/control.h"

/* Before MPI_Init: undoes an installed tuning, and sets the variables of the mode's. Returns
 * whether that is one for UCC. */
bool ct_ucc_prepare(const ct_mode *mode);

/* `library` is the path of UCC's, near which its configuration file lies. */
void ct_ucc_report_site_rules(const char *library);

#endif
