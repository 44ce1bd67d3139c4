#ifndef CT_SURVEY_H
#define CT_SURVEY_H

#include "probes/team.h"

/* Finds this rank's seat and reports the allocation: its layout, memory, hosts and processor.
 * `with_links`, it also looks for a slow link. Collective over `world`. */
ct_seat ct_survey(const ct_tree *world, bool with_links);

#endif
