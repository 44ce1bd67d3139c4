/* A rules file also serves a rank count on more nodes than a calibration had. No proof can cover
 * those jobs, so the latest models have the last word on them. */
#ifndef CT_MORE_NODES_H
#define CT_MORE_NODES_H

#include "src/table/ruleset.h"
#include "tuner/decide/candidates.h"

/* Cuts those sizes out of the MPI's patches at which such a job is likely to be harmed. */
void ct_spare_more_nodes(const ct_candidates *candidates, ct_patches *patches);

#endif
