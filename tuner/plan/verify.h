/* Proves a tuning by fresh runs of its files, and withdraws what does not hold. */
#ifndef CT_VERIFY_H
#define CT_VERIFY_H

#include "tuner/plan/races.h"

/* A call that looks slower than this loses its rule. If it surely is, it counts as harmed. */
#define CT_TOLERABLE_GAIN 0.95

typedef struct {
    size_t calls;     /* raced, and still tuned */
    ct_gain gain;     /* over those calls */
    size_t withdrawn; /* rules that were cut back or dropped for what the races showed */
    size_t unraced;   /* rules that the budget or the allocation did not reach */
    size_t harmed;    /* calls that were clearly slower */
    bool wrong;
} ct_verdict;

typedef struct {
    ct_verdict of[COLLTUNE_TARGET_COUNT][COLLTUNE_COLLECTIVE_COUNT];
    colltune_layout allocation;
    ct_races races; /* sorted by call; the caller frees them */
} ct_verdicts;

/* With `needs_proof`, a rule that was not raced is withdrawn too, unless it is for layouts that
 * are larger than the allocation. The site's own files are not touched. */
colltune_status ct_verify(ct_site *site, ct_tuning *tuning, unsigned collectives,
                          ct_cluster *cluster, bool needs_proof, ct_verdicts *verdicts,
                          colltune_error *error);

/* The race of a call that stays tuned, or NULL. `verdicts` may be NULL. */
const ct_race *ct_find_race(const ct_verdicts *verdicts, const ct_tuning *tuning,
                            colltune_target target, const colltune_call *call);

/* Judges one collective's rules by the races of that target and collective among `races`. Rules
 * from `unprovable_ranks` up may stay without a race. */
ct_verdict ct_judge(ct_ruleset *ruleset, colltune_target target, colltune_collective collective,
                    bool one_rule, const ct_races *races, int unprovable_ranks);

#endif
