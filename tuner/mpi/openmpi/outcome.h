/* What a rules file makes of one call. */
#ifndef CT_RULES_OUTCOME_H
#define CT_RULES_OUTCOME_H

#include "tuner/mpi/openmpi/reading.h"

typedef struct {
    uint64_t key;                /* the size that Open MPI looks up */
    const ct_read_rule *rule;    /* NULL if none fits */
    const ct_algorithm *named;   /* NULL if the choice is Open MPI's, or the id is unknown */
    const ct_algorithm *running; /* after fallbacks */
    colltune_choice choice;      /* of what runs, or "default" */
    bool aborts;
    bool han_comes_first; /* unless it is switched off, the rule is not consulted */
} ct_outcome;

/* For a call with a commutative operation, on elements of `element_bytes`. */
ct_outcome ct_rules_outcome(const ct_reading *reading, const colltune_call *call,
                            int element_bytes);

#endif
