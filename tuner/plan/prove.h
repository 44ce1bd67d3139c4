/* Takes paired samples for claims, the largest stake for its price first. */
#ifndef CT_PROVE_H
#define CT_PROVE_H

#include "tuner/decide/tuning.h"
#include "tuner/plan/conformance.h"

typedef struct {
    ct_testing *testing; /* with the site and the cluster */
    ct_source *source;
    unsigned collectives;
    int first_launch;               /* of this command */
    const colltune_table *verified; /* whose every rule gets a fresh look, or NULL */
    ct_faults abandoned;            /* each time that a call and choice gave no samples; sorted */
    double backlog_s; /* the price of what was left open on the calls that count most */
    bool exhausted;   /* nothing of value was left open */
} ct_prover;

/* Tries the rules that the tuning proposes, as long as the source has time. If `polishing`, time
 * that is left goes to the precision of the headline. */
colltune_status ct_prove(ct_prover *prover, ct_tuning *tuning, bool polishing,
                         colltune_error *error);

#endif
