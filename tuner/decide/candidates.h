/* One collective's candidates, and what the records and the model say about each. */
#ifndef CT_CANDIDATES_H
#define CT_CANDIDATES_H

#include "models/regression/default_model.h"
#include "models/regression/drift.h"
#include "tuner/site/site.h"

/* In log time: a call that takes over a tenth longer than with the default is harmed. */
#define CT_HARM 0.095

/* A model is far off more often than its variance says, at a protocol switch for example. */
#define CT_CHANCE_OF_SURPRISE 0.1

typedef struct {
    colltune_choice choice;
    const ct_algorithm *algorithm;
    size_t timings;            /* of this very choice */
    unsigned timed_ppns;       /* ct_ppn_bit of each of those */
    uint64_t timed_grid_cells; /* and ct_grid_cell_bit */
    bool timed_falling_back;   /* where the MPI ran another algorithm in its place */
    bool faulty;               /* its algorithm crashed, hung or returned wrong data */
    bool admitted;             /* sound, safe under the assumptions, and fit for the tuning file */
} ct_candidate;

static inline int ct_candidate_radix(const ct_candidate *candidate)
{
    return candidate->choice.radix ? candidate->choice.radix : CT_USUAL_RADIX;
}

/* A grid cell spans a factor of eight in size and in nodes. */
uint64_t ct_grid_cell_bit(const colltune_call *call);

static inline unsigned ct_ppn_bit(colltune_layout layout)
{
    return (unsigned)ct_power_of_two_floor(layout.ppn);
}

typedef struct {
    const ct_site *site;
    colltune_collective collective;
    CT_LIST(ct_candidate) list;     /* the default comes first */
    ct_measurements measurements;   /* sorted */
    ct_faults faults;               /* sorted */
    CT_LIST(ct_comparison) refuted; /* the paired samples that showed no gain; sorted */
    unsigned assumptions;
    double noise; /* the lower quartile of the spreads; 0 for exact timings */
    ct_drift drift;
    ct_sizing sizings[COLLTUNE_TARGET_COUNT];
    ct_model *model;
    ct_default_model untuned;
} ct_candidates;

/* What is expected of one call, in log seconds. */
typedef struct {
    ct_gaussian *times; /* of each candidate */
    ct_default_forecast untuned;
} ct_forecast;

/* The candidates are the default, whatever has been timed, and `untried`, which may be NULL. */
ct_candidates ct_candidates_make(const ct_site *site, colltune_collective collective,
                                 unsigned assumptions, const ct_choices *untried);
void ct_candidates_free(ct_candidates *candidates);

/* Takes in the site's further proofs. */
void ct_candidates_review(ct_candidates *candidates);

/* Overwrites *forecast, which starts out zeroed and serves one set of candidates. The caller frees
 * its times.
 */
void ct_candidates_forecast(const ct_candidates *candidates, const colltune_call *call,
                            ct_forecast *forecast);

/* The same, but the selector's algorithms are left out unless it is the target. */
void ct_candidates_forecast_for(const ct_candidates *candidates, colltune_target target,
                                const colltune_call *call, ct_forecast *forecast);

/* One candidate's log time in seconds. */
ct_gaussian ct_candidates_predict(const ct_candidates *candidates, const ct_candidate *candidate,
                                  const colltune_call *call);

/* Whether any of the target's algorithms has been timed. */
bool ct_candidates_has_timed(const ct_candidates *candidates, colltune_target target);

/* NULL if the choice is no candidate. */
const ct_candidate *ct_candidates_find(const ct_candidates *candidates,
                                       const colltune_choice *choice);

/* How often the choice was timed for this very call. `first` may be NULL. */
size_t ct_candidates_timings(const ct_candidates *candidates, const colltune_choice *choice,
                             const colltune_call *call, const ct_measurement **first);

/* How often the algorithm was timed, with any parameters and for any call. */
size_t ct_candidates_algorithm_timings(const ct_candidates *candidates,
                                       const ct_algorithm *algorithm);

/* Whether the choice failed, or could not be had, for this very call. */
bool ct_candidates_lacks(const ct_candidates *candidates, const colltune_choice *choice,
                         const colltune_call *call);

/* Whether paired samples speak against the candidate for a call from this size up to `last_bytes`.
 */
bool ct_candidates_refute(const ct_candidates *candidates, const ct_candidate *candidate,
                          const colltune_call *call, uint64_t last_bytes);

/* The algorithm that a rule names must be the one that runs, unless timings show what happens
 * when the MPI falls back. */
bool ct_candidates_can_run(const ct_candidates *candidates, const ct_candidate *candidate,
                           const colltune_call *call);

/* Whether a rule that names the candidate would leave this call to the default all the same. */
bool ct_candidate_yields_to_default(const ct_candidate *candidate, const colltune_call *call);

/* The chance that leaving the default for a choice of this log time makes the call clearly slower.
 */
double ct_chance_of_harm(const ct_forecast *forecast, ct_gaussian time);

/* What leaving the default is expected to cost, in log time, with the risks counted in. It is
 * negative where that is worth doing. */
double ct_candidates_loss(const ct_candidates *candidates, const ct_forecast *forecast,
                          size_t candidate, bool extrapolated);

#endif
