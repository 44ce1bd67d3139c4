/* What failing a trial of the conformance battery means for an algorithm. */
#ifndef CT_HAZARDS_H
#define CT_HAZARDS_H

#include "tuner/mpi/adapter.h"

typedef struct {
    const char *name;
    unsigned excuses;  /* the assumptions of which any rules its calls out */
    const char *calls; /* completes "a call with ..." */
} ct_trial_description;

extern const ct_trial_description ct_trials[CT_TRIAL_COUNT];

/* An assumption that nobody can make. */
enum { CT_NO_EXCUSE = 1 << CT_ASSUMPTION_COUNT };

/* What must be assumed, beyond `assumptions`, to rule out the calls of all `failed` trials. Huge
 * calls are kept away by thresholds instead. */
unsigned ct_assumptions_lacking(colltune_collective collective, unsigned failed,
                                unsigned assumptions);

/* The assumptions without which the MPI's rules cannot tell sizes apart, or CT_NO_EXCUSE. */
unsigned ct_threshold_needs(const ct_adapter *adapter, colltune_collective collective);

/* The assumptions that the choice needs beyond those made, or CT_NO_EXCUSE. */
unsigned ct_choice_lacks(const ct_adapter *adapter, const ct_algorithm *algorithm,
                         const colltune_choice *choice, unsigned assumptions);

/* Fails unless the install has the choice, and a tuning file may name it. */
colltune_status ct_check_file_choice(const ct_adapter *adapter, const ct_catalog *catalog,
                                     colltune_collective collective, const colltune_choice *choice,
                                     unsigned assumptions, colltune_error *error);

/* From this key up, a call on `ranks` ranks has 2 GiB or more in all. */
uint64_t ct_least_huge_key(colltune_collective collective, bool times_ranks, int64_t ranks);

/* CT_TRIAL_COUNT if there is none of that name. */
ct_trial ct_trial_named(const char *name);

/* Adds the trials that a site has seen its algorithms fail. */
void ct_add_site_hazards(ct_catalog *catalog, const ct_trial_outcomes *outcomes);

#endif
