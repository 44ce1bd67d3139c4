#ifndef CT_SURVEY_H
#define CT_SURVEY_H

#include "probes/team.h"

/* Finds this rank's seat and reports the allocation: its layout, memory, hosts and processor.
 * Collective over `world`. */
ct_seat ct_survey(const ct_tree *world);

#endif
