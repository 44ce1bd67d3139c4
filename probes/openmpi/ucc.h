/* Steers UCC's UCP transport, where Open MPI's ucc component comes before the others. */
#ifndef CT_PROBE_UCC_H
#define CT_PROBE_UCC_H

#include "probes/control.h"

/* After MPI_Init: whether UCC is running, and in a form that can be steered. */
bool ct_ucc_can_be_steered(void);

/* Reports its version, the site's rules and the choices. */
void ct_ucc_start(void);

/* Whether it has been started, and gets the calls of this collective. */
bool ct_ucc_serves(colltune_collective collective);

bool ct_is_ucc_choice(const colltune_choice *choice);

ct_steering ct_ucc_steer(MPI_Comm parent, colltune_collective collective,
                         const colltune_choice *choice);

#endif
