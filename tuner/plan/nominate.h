/* Cuts rules into claims: regions that stand or fall with the samples of a few calls. */
#ifndef CT_NOMINATE_H
#define CT_NOMINATE_H

#include "tuner/decide/claims.h"
#include "tuner/measure/cluster.h"

/* Adds the claims for as much of the rules as the allocation can reach. Their numbers only tell
 * them apart. */
void ct_nominate(const ct_candidates *candidates, const ct_ruleset *rules,
                 const ct_cluster *cluster, ct_checkpoints *rows);

#endif
