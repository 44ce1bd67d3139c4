/* A timing that is imported twice would count as two that agree, and so make noise look like a
 * gain. */
#ifndef CT_REPEATS_H
#define CT_REPEATS_H

#include "db/store/records.h"

/* Takes the files in turn, each against `known` and the files before it. If its timings are all
 * known, or include all that are known, as a later export's do, the known ones are taken out and
 * counted in dropped[i]. Separate runs often print some of the same rounded times, so a lesser
 * overlap stays. */
void ct_drop_repeats(ct_records *files, int count, const ct_records *known, size_t *dropped);

#endif
