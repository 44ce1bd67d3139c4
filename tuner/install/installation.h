/* One directory's tuning on its way into one place. */
#ifndef CT_INSTALLATION_H
#define CT_INSTALLATION_H

#include "tuner/decide/tuning.h"
#include "tuner/install/change.h"
#include "tuner/install/tunings.h"

typedef struct {
    const ct_site *site;
    const ct_change_options *asked;
    unsigned vouched;  /* the assumptions that hold for every user's programs */
    bool any_hardware; /* it is to be used on other hardware too */

    /* ct_installation_prepare fills in the rest. */
    colltune_target target;
    const ct_flavour *flavour; /* the selector may do without */
    ct_tuning tuning;
    ct_destination place;
    ct_copies copies;
    ct_settings settings;         /* of rules */
    ct_installed_tunings tunings; /* that the place is to have, with this one first */
    ct_strings remarks;
} ct_installation;

/* Makes every check, and changes nothing. The caller frees the job, also on failure. */
colltune_status ct_installation_prepare(ct_installation *job, colltune_error *error);
void ct_installation_free(ct_installation *job);

/* What the place's file is to hold. The caller frees it. */
char *ct_installation_text(const ct_installation *job);

#endif
