#ifndef CT_OWN_H
#define CT_OWN_H

#include "models/algorithm.h"

/* The selector's algorithms. It sees each call's arguments, so none of them has a hazard. */
void ct_add_own_algorithms(ct_catalog *catalog);

#endif
