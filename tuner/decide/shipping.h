/* Which rules ship: the proved claims, and the models' rules where nothing has tried them. */
#ifndef CT_SHIPPING_H
#define CT_SHIPPING_H

#include "src/table/ruleset.h"
#include "tuner/decide/claims.h"

/* The rules of the proved claims alone, whatever the checks of the files found. */
ct_ruleset ct_proved_rules(const ct_candidates *candidates, colltune_target target);

/* Whether a calibration has had its chance to prove whatever the models propose. */
bool ct_is_calibrated(const ct_candidates *candidates, colltune_target target);

/* `proposed` has the models' rules. After a calibration, those beyond its reach ship only if
 * `extrapolating`. */
ct_ruleset ct_shipped_rules(const ct_candidates *candidates, colltune_target target,
                            const ct_ruleset *proposed, bool extrapolating);

/* The default as it is without the files, which may have changed its radix. */
extern const colltune_choice ct_default_with_usual_radix;

/* The latest check of the tuning files for this choice, or NULL. */
const ct_file_check *ct_file_check_of(const ct_records *records, colltune_collective collective,
                                      const colltune_choice *choice);

/* The most ranks in the region's band of ppn that an allocation can form, or 0. */
int ct_ranks_in_reach(const ct_region *region, colltune_layout allocation);

#endif
