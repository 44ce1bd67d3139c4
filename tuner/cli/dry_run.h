#ifndef CT_DRY_RUN_H
#define CT_DRY_RUN_H

#include "tuner/measure/source.h"
#include "tuner/options/options.h"

/* Prints what a search of the source could choose from, and how the budget would be split. */
void ct_print_plan(const ct_options *options, const ct_site *site, const ct_source *source);

#endif
