#include "tuner/plan/conformance.h"

#include "src/core/units.h"
#include "tuner/decide/admission.h"
#include "tuner/measure/blame.h"
#include "tuner/measure/grid.h"
#include "tuner/measure/launch_settings.h"
#include "tuner/mpi/surveys.h"
#include "tuner/system/progress.h"

#include <math.h>

/* It cuts the battery's short messages, and falls within some of its elements. */
enum { TRIAL_SEGMENT_BYTES = 24 };

enum { CONTROL_BYTES = 4096 };

/* A choice's trials take a fraction of a second. The launch's time is added, for connections. */
static const double HANG_S = 5;

/* One choice on trial. */
typedef struct {
    ct_testing *testing;
    const ct_algorithm *algorithm;
    colltune_choice choice;
    colltune_call call; /* of the control, on the layout of the trials */
    int ranks;          /* the most that it is run on */
    ct_trial trial;     /* under investigation */
} subject;

/* As many ranks as the battery takes, on two levels if it can be, and on few nodes. */
static colltune_layout layout_within(colltune_layout all)
{
    colltune_layout best = {1, 1};
    for (int nodes = all.nodes > 1 ? 2 : 1; nodes <= all.nodes && nodes <= CT_MOST_TRIAL_RANKS;
         nodes++) {
        colltune_layout layout = {nodes,
                                  (int)fmin(all.ppn, floor((double)CT_MOST_TRIAL_RANKS / nodes))};
        if (ct_layout_ranks(layout) > ct_layout_ranks(best))
            best = layout;
    }
    return best;
}

static subject subject_of(ct_testing *testing, colltune_collective collective,
                          const colltune_choice *choice)
{
    subject s = {testing, ct_catalog_find(&testing->site->catalog, collective, choice->algorithm),
                 *choice,
                 .call = ct_call_snapped(collective, layout_within(testing->cluster->layout),
                                         CONTROL_BYTES)};
    s.choice.segment_bytes = choice->segment_bytes ? TRIAL_SEGMENT_BYTES : 0;
    s.ranks = s.algorithm && s.algorithm->needs == ct_needs_two_ranks
                  ? 2
                  : ct_layout_ranks(s.call.layout);
    return s;
}

static bool is_admitted(const subject *s, unsigned assumptions)
{
    return s->algorithm && !ct_is_barred(&s->testing->site->records.faults, s->algorithm) &&
           !ct_choice_lacks(s->testing->site->adapter, s->algorithm, &s->choice, assumptions);
}

/* colltune's own algorithms are held to the battery by its own tests. */
static unsigned trials_due(const subject *s)
{
    const ct_records *records = &s->testing->site->records;
    colltune_collective collective = s->algorithm->collective;
    if (ct_algorithm_is_own(s->algorithm) || ct_choice_is_default(&s->choice))
        return 0;
    unsigned due = ct_trials_of(collective) & ~ct_unsupported_trials(records->mpi, collective) &
                   ~ct_algorithm_hazards(s->algorithm, &s->choice);
    for (size_t i = 0; i < records->conformance.count; i++) {
        const ct_trial_outcome *outcome = &records->conformance.items[i];
        if (outcome->collective == collective && outcome->ranks >= s->ranks &&
            ct_choice_compare(&outcome->choice, &s->choice) == 0)
            due &= ~(1U << ct_trial_named(outcome->trial));
    }
    return due;
}

/* Starts the probe if need be. *deadline_s is 0 if the budget has no time for a command. */
static colltune_status get_ready(const subject *s, const colltune_choice *choice,
                                 double *deadline_s, colltune_error *error)
{
    const ct_testing *testing = s->testing;
    ct_cluster *cluster = testing->cluster;
    ct_cluster_choose(cluster, testing->probe, testing->site, s->call.collective, choice);
    CT_TRY(ct_cluster_relaunch(cluster, testing->probe, cluster->end_s, error));
    bool ready = testing->probe->process && ct_clock_s() < cluster->end_s;
    *deadline_s = ready ? fmin(cluster->end_s, ct_clock_s() + HANG_S + 2 * cluster->launch_s) : 0;
    return COLLTUNE_OK;
}

/* Sets the trials that passed, and the outcome of the first that did not. */
static colltune_status attempt(const subject *s, unsigned trials, unsigned *passed,
                               ct_run_outcome *outcome, colltune_error *error)
{
    double deadline_s = 0;
    *passed = 0;
    *outcome = CT_RUN_OUT_OF_TIME;
    CT_TRY(get_ready(s, &s->choice, &deadline_s, error));
    if (deadline_s == 0)
        return COLLTUNE_OK;
    ct_sample verdicts[CT_TRIAL_COUNT];
    ct_response response = ct_probe_test(s->testing->probe, &s->call, &s->choice, trials, s->ranks,
                                         deadline_s, verdicts);
    *outcome = CT_RUN_PASSED;
    for (ct_trial trial = 0; trial < CT_TRIAL_COUNT && *outcome == CT_RUN_PASSED; trial++) {
        if (!(trials >> trial & 1))
            continue;
        *outcome = ct_outcome_of(verdicts[trial].repeats ? CT_ANSWERED : response, &verdicts[trial],
                                 s->testing->cluster->end_s);
        *passed |= *outcome == CT_RUN_PASSED ? 1U << trial : 0;
    }
    return ct_check_interrupt(error);
}

/* The control is one ordinary call. In a whole trial, the default may well pick the suspect. */
static colltune_status rerun(void *context, bool control, ct_run_outcome *outcome,
                             colltune_error *error)
{
    const subject *s = context;
    if (!control)
        return attempt(s, 1U << s->trial, &(unsigned){0}, outcome, error);
    double deadline_s = 0;
    *outcome = CT_RUN_OUT_OF_TIME;
    CT_TRY(get_ready(s, &ct_default_decision.choice, &deadline_s, error));
    if (deadline_s == 0)
        return COLLTUNE_OK;
    const ct_cluster *cluster = s->testing->cluster;
    ct_step step = {s->call, 1, .choices = {ct_default_decision.choice}};
    ct_sample sample = {0};
    ct_response response = ct_probe_time(s->testing->probe, ct_collectives[s->call.collective].name,
                                         &step, cluster->options, 0, deadline_s, &sample);
    *outcome = ct_outcome_of(response, &sample, cluster->end_s);
    return ct_check_interrupt(error);
}

/* What no assumption excuses is a fault too, which bars the algorithm wherever its timings go. */
static colltune_status record(const subject *s, unsigned passed, unsigned failed,
                              ct_fault_kind kind, colltune_error *error)
{
    ct_site *site = s->testing->site;
    colltune_collective collective = s->algorithm->collective;
    ct_records batch = {0};
    for (ct_trial trial = 0; trial < CT_TRIAL_COUNT; trial++) {
        ct_trial_outcome outcome = {collective, s->choice, "", s->ranks, passed >> trial & 1, kind};
        snprintf(outcome.trial, sizeof outcome.trial, "%s", ct_trials[trial].name);
        if ((passed | failed) >> trial & 1)
            CT_APPEND(batch.conformance, outcome);
    }
    if (ct_assumptions_lacking(collective, failed, 0) == CT_NO_EXCUSE)
        CT_APPEND(batch.faults, (ct_fault){s->call, s->choice, kind});
    ct_add_site_hazards(&site->catalog, &batch.conformance);
    colltune_status status = ct_site_add(site, &batch, error);
    ct_records_free(&batch);
    return status;
}

static void note_failure(const subject *s, ct_fault_kind kind)
{
    ct_note("%s %s%s %s in a call with %s", ct_collectives[s->algorithm->collective].name,
            s->choice.algorithm, s->choice.segment_bytes ? " with segments" : "",
            kind == CT_WRONG ? "returned wrong data" : ct_fault_names[kind],
            ct_trials[s->trial].calls);
}

static bool can_go_on(const subject *s, unsigned assumptions)
{
    return is_admitted(s, assumptions) && trials_due(s) && ct_clock_s() < s->testing->end_s &&
           !(s->testing->untestable >> s->algorithm->collective & 1);
}

/* A trial that gets no verdict stays due, and so do those after it. */
static colltune_status test(subject *s, unsigned assumptions, colltune_error *error)
{
    for (ct_finding finding = {CT_NO_FAULT, CT_ABSENT}; can_go_on(s, assumptions);) {
        unsigned due = trials_due(s);
        unsigned passed = 0;
        ct_run_outcome outcome = CT_RUN_PASSED;
        ct_progress("testing the MPI's algorithms");
        CT_TRY(attempt(s, due, &passed, &outcome, error));
        CT_TRY(record(s, passed, 0, CT_ABSENT, error));
        if (outcome == CT_RUN_PASSED || outcome == CT_RUN_OUT_OF_TIME)
            break;
        s->trial = (ct_trial)__builtin_ctz(due & ~passed);
        CT_TRY(ct_investigate(outcome, rerun, s, &finding, error));
        if (finding.blame == CT_AT_FAULT) {
            note_failure(s, finding.kind);
            CT_TRY(record(s, 0, 1U << s->trial, finding.kind, error));
        } else if (finding.blame != CT_NO_FAULT) {
            ct_note_finding(finding, &s->call, &s->choice, s->testing->probe);
            s->testing->untestable |=
                finding.blame == CT_DEFAULT_FAILS ? 1U << s->call.collective : 0;
            break;
        }
    }
    return COLLTUNE_OK;
}

colltune_status ct_test_choices(ct_testing *testing, colltune_collective collective,
                                const ct_choices *choices, unsigned assumptions,
                                colltune_error *error)
{
    for (size_t i = 0; i < choices->count; i++) {
        subject s = subject_of(testing, collective, &choices->items[i]);
        CT_TRY(test(&s, assumptions, error));
    }
    return COLLTUNE_OK;
}

bool ct_has_passed(ct_testing *testing, colltune_collective collective,
                   const colltune_choice *choice, unsigned assumptions)
{
    subject s = subject_of(testing, collective, choice);
    return is_admitted(&s, assumptions) && !trials_due(&s);
}
