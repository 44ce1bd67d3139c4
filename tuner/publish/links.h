/* The point-to-point timings in result.json. */
#ifndef CT_PUBLISH_LINKS_H
#define CT_PUBLISH_LINKS_H

#include "src/core/json.h"
#include "src/core/measurement.h"

/* Adds "links". */
void ct_add_links(cJSON *result, const ct_link_samples *links);

#endif
