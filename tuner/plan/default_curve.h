/* Times the default over the sizes of each layout. The search does so only where a choice hangs on
 * it, but a replay needs the default's time everywhere. */
#ifndef CT_DEFAULT_CURVE_H
#define CT_DEFAULT_CURVE_H

#include "tuner/measure/source.h"

/* Ends when the curves are known, or when the default has had one candidate's share of the time
 * that the source has left. */
colltune_status ct_time_default_curves(ct_site *site, ct_source *source, colltune_error *error);

#endif
