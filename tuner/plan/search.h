/* Spends a source's budget where uncertainty about the winner costs most. */
#ifndef CT_SEARCH_H
#define CT_SEARCH_H

#include "tuner/measure/source.h"

/* `settled` says whether the search ended because nothing was left to gain. */
colltune_status ct_search(ct_site *site, ct_source *source, unsigned assumptions, bool *settled,
                          colltune_error *error);

#endif
