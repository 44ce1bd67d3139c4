/* One collective's candidates, and what the records and the model say about each. */
#ifndef CT_CANDIDATES_H
#define CT_CANDIDATES_H

#include "models/regression/default_model.h"
#include "models/regression/model.h"
#include "tuner/site/site.h"

typedef struct {
    colltune_choice choice;
    const ct_algorithm *algorithm;
    size_t timings;          /* of this very choice, with its priors */
    bool timed_falling_back; /* where the MPI ran another algorithm in its place */
    bool may_be_default;
    bool faulty;   /* its algorithm crashed, hung or returned wrong data */
    bool admitted; /* sound, safe under the assumptions, and fit for the tuning file */
} ct_candidate;

static inline int ct_candidate_radix(const ct_candidate *candidate)
{
    return candidate->choice.radix ? candidate->choice.radix : CT_USUAL_RADIX;
}

typedef struct {
    const ct_site *site;
    colltune_collective collective;
    CT_LIST(ct_candidate) list;     /* the default comes first */
    ct_measurements measurements;   /* sorted */
    ct_measurements known;          /* those and the priors, on which the models rest; sorted */
    ct_faults faults;               /* sorted */
    CT_LIST(ct_comparison) refuted; /* the paired samples that showed no gain; sorted */
    unsigned assumptions;
    double noise; /* the lower quartile of the spreads; 0 for exact timings */
    ct_sizing sizings[COLLTUNE_TARGET_COUNT];
    ct_model *model;
    ct_default_model *untuned;
} ct_candidates;

/* What is expected of one call, in log seconds. */
typedef struct {
    const ct_candidates *candidates;
    colltune_call call;
    ct_estimate *times;    /* of each candidate, or NAN until it is asked for */
    ct_estimate *followed; /* the same for those that the default may be, or else INFINITY */
    ct_default_forecast untuned;
} ct_forecast;

/* The candidates are the default, whatever has been timed, and `untried`, which may be NULL. */
ct_candidates ct_candidates_make(const ct_site *site, colltune_collective collective,
                                 unsigned assumptions, const ct_choices *untried);
void ct_candidates_free(ct_candidates *candidates);

/* Takes in the site's further proofs. */
void ct_candidates_review(ct_candidates *candidates);

/* Overwrites *forecast, which starts out zeroed and serves one set of candidates. */
void ct_candidates_forecast(const ct_candidates *candidates, const colltune_call *call,
                            ct_forecast *forecast);

void ct_forecast_free(ct_forecast *forecast);

/* A candidate's time, or the default's for 0. */
ct_estimate ct_forecast_time(const ct_forecast *forecast, size_t candidate);

/* One candidate's log time in seconds. */
ct_estimate ct_candidates_predict(const ct_candidates *candidates, const ct_candidate *candidate,
                                  const colltune_call *call);

/* Whether any of the target's algorithms has been timed. */
bool ct_candidates_has_timed(const ct_candidates *candidates, colltune_target target);

/* NULL if the choice is no candidate. */
const ct_candidate *ct_candidates_find(const ct_candidates *candidates,
                                       const colltune_choice *choice);

/* How often the choice was timed for this very call. `first` may be NULL. */
size_t ct_candidates_timings(const ct_candidates *candidates, const colltune_choice *choice,
                             const colltune_call *call, const ct_measurement **first);

/* The same among any measurements that are in the order of ct_order_measurements. */
size_t ct_count_timings(const ct_measurements *sorted, const colltune_choice *choice,
                        const colltune_call *call, const ct_measurement **first);

/* Its repeats at this very call as one time, with disturbed ones discounted. NAN for none. */
double ct_candidates_measured_s(const ct_candidates *candidates, const colltune_choice *choice,
                                const colltune_call *call);

/* The same, or else its prior. */
double ct_candidates_known_s(const ct_candidates *candidates, const colltune_choice *choice,
                             const colltune_call *call);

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

#endif
