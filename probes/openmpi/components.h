/* The components that come before Open MPI's tuned: han and ucc, which can be steered, and the
 * rest. */
#ifndef CT_COMPONENTS_H
#define CT_COMPONENTS_H

#include "probes/control.h"

/* Before MPI_Init. NULL unsets it. The environment beats every file but the site's override. */
void ct_set_mca_parameter(const char *name, const char *value);

/* Before MPI_Init: shuts out the site's rules for han. */
void ct_components_prepare(const ct_mode *mode);

/* After MPI_Init: reports what comes before tuned, and the choices of han or UCC. False if a
 * component would keep tuned's rules from taking effect. */
bool ct_components_start(const ct_mode *mode);

bool ct_is_han_choice(const colltune_choice *choice);

/* Adds what makes han run one of its choices, or pass the call on for one of tuned's. */
void ct_han_steer(colltune_collective collective, const colltune_choice *choice,
                  ct_steering *steering);

#endif
