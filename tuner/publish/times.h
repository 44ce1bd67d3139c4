/* The times in result.json, layout by layout. They come from the functions that explain uses. */
#ifndef CT_TIMES_H
#define CT_TIMES_H

#include "src/core/json.h"
#include "tuner/decide/tuning.h"

/* The part of one collective that a result shows. */
typedef struct {
    colltune_collective collective;
    ct_layouts layouts; /* sorted */
    ct_sizes sizes;     /* sorted; predicted on each layout */
} ct_excerpt;

/* Adds a row for each layout. Returns how many of the collective's timings they show. */
size_t ct_add_times(cJSON *rows, const ct_tuning *tuning, const ct_excerpt *excerpt);

#endif
