/* The hardware that a directory's timings were taken on, which is kept among its facts. */
#ifndef CT_SITE_HARDWARE_H
#define CT_SITE_HARDWARE_H

#include "tuner/site/site.h"

bool ct_fact_is_hardware(const char *name);

/* Imports and the first release's stores name none, and timings on one node name no network. */
ct_hardware ct_hardware_of(const ct_facts *facts);

/* Fails if a probe has `found` other hardware than the site names. Adds to `news` what the site
 * does not name yet. */
colltune_status ct_compare_hardware(const ct_facts *found, const ct_site *site, ct_facts *news,
                                    colltune_error *error);

#endif
