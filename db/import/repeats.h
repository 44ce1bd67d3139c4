/* A timing that is imported twice would count as two that agree, and so make noise look like a
 * gain. */
#ifndef CT_REPEATS_H
#define CT_REPEATS_H

#include "db/import/exchange.h"

/* Takes the files in turn, each against `known` and the files before it, and takes out what a file
 * had before it grew. If its timings are all known, or include all that are known, as a later
 * export's do, the known ones go too. Separate runs often print some of the same rounded times, so
 * a lesser overlap stays. */
void ct_drop_repeats(ct_import_file *files, int count, const ct_records *known);

/* Whether a file times some call, with one choice, more than once. */
bool ct_times_a_call_twice(const ct_records *file);

#endif
