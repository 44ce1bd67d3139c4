/* Timings of bench beside the plain models, as commands show them. */
#ifndef CT_EXCLUDED_H
#define CT_EXCLUDED_H

#include "tuner/publish/output.h"
#include "tuner/site/site.h"

/* What was timed and how, but not the size or the time. */
void ct_json_add_series(cJSON *row, const ct_excluded_timing *timing);

/* What a plain model expects, or NAN where it lacks the schedule or the parameters. */
double ct_plain_time_s(const ct_site *site, ct_theory theory, const ct_excluded_timing *timing);

/* One row for each series of the site's excluded timings. Those of quantities come with all
 * collectives. */
void ct_json_add_excluded(cJSON *document, const ct_site *site, unsigned collectives);
void ct_print_excluded(const cJSON *document);

#endif
