/* A timing that is imported twice would count as two that agree, and so make noise look like a
 * gain. */
#ifndef CT_REPEATS_H
#define CT_REPEATS_H

#include "db/records.h"

/* A copy in the order that ct_drop_repeats needs for `known`. */
ct_records ct_known_timings(const ct_records *records);

/* If one file's timings are all known, or include all that are known, as a later export's do, this
 * takes the known ones out of `file` and returns how many. Separate runs often print some of the
 * same rounded times, so a lesser overlap stays. */
size_t ct_drop_repeats(ct_records *file, const ct_records *known);

#endif
