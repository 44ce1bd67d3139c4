/* Spends a source's budget where uncertainty about the winner costs most. */
#ifndef CT_SEARCH_H
#define CT_SEARCH_H

#include "tuner/measure/source.h"

typedef struct ct_search ct_search;

ct_search *ct_search_open(ct_site *site, ct_source *source, unsigned assumptions);

/* Goes on for as long as the source has time. If `focused`, it keeps to the calls that count for
 * more than usual. `settled` says whether it ended because nothing was left to gain there. */
colltune_status ct_search_run(ct_search *search, bool focused, bool *settled,
                              colltune_error *error);

/* Accepts NULL. */
void ct_search_close(ct_search *search);

#endif
