/* A recorded sweep as a source. Which rows exist is open to see; a row's time must be paid for. */
#ifndef CT_RECORDING_H
#define CT_RECORDING_H

#include "tuner/measure/source.h"
#include "tuner/options/options.h"

/* Begins a run of the site, and stores the recording's scope and gaps. */
colltune_status ct_recording_open(const ct_options *options, ct_site *site, ct_source **source,
                                  colltune_error *error);

#endif
