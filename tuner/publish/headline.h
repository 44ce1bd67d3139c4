/* The few figures by which a dashboard follows a cluster. */
#ifndef CT_HEADLINE_H
#define CT_HEADLINE_H

#include "src/core/json.h"
#include "tuner/site/site.h"

/* Fills the result's "headline", from the site and the result's "verification". */
void ct_fill_headline(cJSON *result, const ct_site *site);

#endif
