/* The search's last word: times the choices that the rules name but that only a model vouches for.
 * On part of each node, a risky one gets no rule until it has been timed. With exact timings, which
 * no proof follows, the winners and the default on the whole allocation are timed too. */
#ifndef CT_CONFIRM_H
#define CT_CONFIRM_H

#include "tuner/measure/source.h"

/* Covers the calls that count for more than usual, then the risks, as long as the source has time.
 * It decides again and goes on for as long as that fits into `planning_s`. */
colltune_status ct_confirm(ct_site *site, ct_source *source, unsigned assumptions,
                           double planning_s, colltune_error *error);

#endif
