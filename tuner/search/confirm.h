/* The search's last word: times the choices that the rules name but that only a model vouches for.
 * A wrong one would be withdrawn in the races, and its runner-up's gain lost with it. */
#ifndef CT_CONFIRM_H
#define CT_CONFIRM_H

#include "tuner/sources/source.h"

/* Covers the calls that count for more than usual, as long as the source has time. */
colltune_status ct_confirm(ct_site *site, ct_source *source, unsigned assumptions,
                           colltune_error *error);

#endif
