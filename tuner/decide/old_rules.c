#include "tuner/decide/old_rules.h"

#include "tuner/decide/shipping.h"

ct_ruleset ct_old_rules(const ct_candidates *candidates, colltune_target target)
{
    ct_site earlier = *candidates->site;
    earlier.records.checkpoints = earlier.carried.records.checkpoints;
    earlier.proofs = earlier.carried.proofs;
    ct_candidates judged = *candidates;
    judged.site = &earlier;
    judged.refuted.items = NULL;
    ct_candidates_review(&judged);
    ct_ruleset rules = ct_proved_rules(&judged, target);
    free(judged.refuted.items);
    return rules;
}
