#ifndef CT_DEMANDS_H
#define CT_DEMANDS_H

#include "tuner/site/site.h"

/* Finds the calls that matter to the site's application, if it has one, by the time that the models
 * expect of them. A profile's own times would not do: they include waiting for late ranks, which no
 * algorithm can shorten. A trace's ranks are put `ppn` to a node; 0 takes the most in the store. */
void ct_weigh_application(ct_site *site, int ppn);

#endif
