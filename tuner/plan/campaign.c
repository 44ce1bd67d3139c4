#include "tuner/plan/campaign.h"

#include "src/core/units.h"
#include "tuner/decide/cover.h"
#include "tuner/decide/demands.h"
#include "tuner/measure/live.h"
#include "tuner/plan/confirm.h"
#include "tuner/plan/file_check.h"
#include "tuner/plan/prove.h"
#include "tuner/plan/racing.h"
#include "tuner/plan/screening.h"
#include "tuner/plan/search.h"
#include "tuner/system/progress.h"

#include <math.h>

/* Of the budget: for the battery before the search, for the check of the files beside its launch,
 * and for the outputs. A launch that would take more than its share is not waited for. */
static const double TESTING_SHARE = 0.04;
static const double CHECKING_SHARE = 0.03;
static const double WRITING_SHARE = 0.01;
static const double SIMULATED_WRITING_SHARE = 0.05;
static const double MOST_LAUNCH_SHARE = 0.35;

/* Where the MPI takes its algorithms at launch, they come last, with this share of the budget.
 * Their screening gets this share of that, and the races the rest. */
static const double RELAUNCHING_SHARE = 0.5;
static const double SCREENING_SHARE = 0.35;
enum { LEAST_RELAUNCHES = 3 * CT_LEAST_RACES };

/* The first rounds keep to the calls that count most, so that those are the first to be proved.
 * Each takes a share of the time that is left, and any later round all of it. Deciding for all
 * layouts is the dearest part of planning, so that is done again only if time is left over. */
enum { FOCUSED_ROUNDS = 2 };

/* A round is worth starting if it is this many times as long as deciding takes. */
enum { LEAST_ROUND_PER_DECIDING = 5 };

typedef struct {
    ct_campaign *campaign;
    ct_search *search;
    ct_testing testing;
    ct_prover prover;
    ct_tuning tuning;
    double deciding_s;
    double relaunching_s; /* that the rounds leave over */
    bool searched_out;
    bool carried; /* it takes over from another release of the MPI */
} progress;

static double checking_s(const ct_cluster *cluster, const ct_site *site)
{
    double budget_s = cluster->options->budget_s;
    return site->adapter->add_files && !site->adapter->setting_for &&
                   cluster->launch_s < MOST_LAUNCH_SHARE * budget_s
               ? cluster->launch_s + CHECKING_SHARE * budget_s
               : 0;
}

double ct_campaign_measuring_s(const ct_cluster *cluster, const ct_site *site)
{
    double share = site->adapter->simulates ? SIMULATED_WRITING_SHARE : WRITING_SHARE;
    return cluster->end_s - share * cluster->options->budget_s - checking_s(cluster, site) -
           ct_clock_s();
}

/* Where it builds on another release's search, a verification stands for a calibration. */
static colltune_status record(const progress *p, colltune_error *error)
{
    const ct_campaign *c = p->campaign;
    ct_records batch = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        if (c->collectives >> each & 1)
            CT_APPEND(batch.campaigns,
                      (ct_campaign_record){each, c->cluster->layout, (int)c->assumptions,
                                           c->site->application.digest, !c->verified || p->carried,
                                           c->settled, c->cluster->launch_s,
                                           ct_cluster_overhead_s(c->cluster, c->cluster->layout)});
    colltune_status status = ct_site_add(c->site, &batch, error);
    ct_records_free(&batch);
    return status;
}

/* A choice that there is no time for is tested later, if it wins. */
static colltune_status test_candidates(progress *p, double length_s, colltune_error *error)
{
    const ct_campaign *c = p->campaign;
    p->testing.end_s = ct_clock_s() + length_s;
    for (colltune_collective each = 0;
         c->site->adapter->add_files && each < COLLTUNE_COLLECTIVE_COUNT; each++)
        CT_TRY(
            ct_test_choices(&p->testing, each, &c->source->choices[each], c->assumptions, error));
    return COLLTUNE_OK;
}

static colltune_status search(progress *p, bool focused, double length_s, colltune_error *error)
{
    const ct_campaign *c = p->campaign;
    double end_s = ct_clock_s() + length_s;
    bool has_risks = !focused && c->cluster->layout.ppn > 1;
    ct_live_allow(c->source, end_s - (has_risks ? ct_constants.confirming_share * length_s : 0));
    CT_TRY(ct_search_run(p->search, focused, &p->searched_out, error));
    p->searched_out &= !focused;
    ct_live_allow(c->source, end_s);
    return focused ? COLLTUNE_OK
                   : ct_confirm(c->site, c->source, c->assumptions,
                                ct_constants.planning_share * length_s, error);
}

static void decide(progress *p, bool focused)
{
    ct_site *site = p->campaign->site;
    double began_s = ct_clock_s();
    ct_progress("deciding");
    ct_tuning_free(&p->tuning);
    ct_site_update(site);
    ct_weigh_application(site, 0);
    p->tuning =
        ct_tuning_propose(site, p->campaign->assumptions, !focused || site->application.digest);
    p->deciding_s = ct_clock_s() - began_s;
}

static double left_s(const progress *p)
{
    return ct_campaign_measuring_s(p->campaign->cluster, p->campaign->site) - 2 * p->deciding_s -
           p->relaunching_s;
}

static bool is_worth_a_round(const progress *p, double length_s)
{
    return length_s > fmax(LEAST_ROUND_PER_DECIDING * p->deciding_s,
                           ct_constants.planning_share * p->campaign->cluster->options->budget_s);
}

static size_t results_in(const ct_records *records)
{
    return records->measurements.count + records->pairs.count + records->faults.count;
}

static colltune_status prove(progress *p, double end_s, bool polishing, colltune_error *error)
{
    ct_live_allow(p->campaign->source, end_s);
    return ct_prove(&p->prover, &p->tuning, polishing, error);
}

/* In place of the focused rounds. The prover comes to the other releases' rules by itself, so a
 * search is needed only in so far as those fail. */
static colltune_status prove_old_rules(progress *p, colltune_error *error)
{
    ct_site *site = p->campaign->site;
    ct_weigh_application(site, 0);
    p->tuning = ct_tuning_begin(site, p->campaign->assumptions);
    CT_TRY(prove(p, ct_clock_s() + ct_constants.round_share * left_s(p), false, error));
    double overturned = ct_share_overturned(&site->carried, &site->proofs);
    if (overturned > 0 && p->search)
        CT_TRY(search(p, true, ct_constants.search_share * overturned * left_s(p), error));
    decide(p, true);
    CT_TRY(prove(p, ct_clock_s() + left_s(p), false, error));
    return COLLTUNE_OK;
}

/* What waits for proof comes before a search for more. */
static colltune_status run_rounds(progress *p, colltune_error *error)
{
    ct_campaign *c = p->campaign;
    CT_TRY(p->carried ? prove_old_rules(p, error) : COLLTUNE_OK);
    for (size_t round = p->search && !p->carried ? 0 : FOCUSED_ROUNDS, first = round;
         (round == first && !p->carried) || is_worth_a_round(p, left_s(p)); round++) {
        bool focused = round < FOCUSED_ROUNDS;
        bool is_last = round >= FOCUSED_ROUNDS ||
                       !is_worth_a_round(p, (1 - ct_constants.round_share) * left_s(p));
        double length_s = (is_last ? 1 : ct_constants.round_share) * left_s(p);
        double end_s = ct_clock_s() + length_s;
        size_t before = results_in(&c->site->records);
        if (p->search)
            CT_TRY(search(p, focused,
                          ct_constants.search_share *
                              fmax(length_s / 2, length_s - p->prover.backlog_s),
                          error));
        decide(p, focused);
        CT_TRY(prove(p, fmin(end_s, ct_clock_s() + left_s(p)), false, error));
        if (results_in(&c->site->records) == before && is_last && !focused)
            break;
    }
    CT_TRY(prove(p, ct_clock_s() + left_s(p), true, error));
    c->settled = (p->searched_out || !p->search) && p->prover.exhausted;
    return p->search && c->settled ? test_candidates(p, left_s(p), error) : COLLTUNE_OK;
}

static double relaunching_s(const ct_campaign *c)
{
    if (!c->site->adapter->setting_for)
        return 0;
    double least_budget_s = LEAST_RELAUNCHES * c->cluster->launch_s / RELAUNCHING_SHARE;
    if (c->cluster->options->budget_s >= least_budget_s)
        return RELAUNCHING_SHARE * c->cluster->options->budget_s;
    ct_note("this MPI needs a launch for each of its algorithms, and that takes %s here. For its "
            "tuning file, give --budget %.0fs or more",
            ct_say_time(c->cluster->launch_s).text, ceil(2 * least_budget_s));
    return 0;
}

/* The races run on the file's own settings, and so are also its check. */
static colltune_status screen_and_race(progress *p, colltune_error *error)
{
    ct_campaign *c = p->campaign;
    bool screened = true;
    bool decided = false;
    ct_tuning_free(&p->tuning);
    p->relaunching_s = 0;
    p->testing.end_s = ct_clock_s() + SCREENING_SHARE * left_s(p);
    if (p->search)
        CT_TRY(ct_screen(&p->testing, c->source, c->assumptions, &screened, error));
    p->testing.end_s = ct_clock_s() + left_s(p);
    CT_TRY(ct_race(&p->testing, c->source, c->assumptions, c->verified, &decided, error));
    c->settled &= screened && decided;
    return record(p, error);
}

static colltune_status run(progress *p, colltune_error *error)
{
    ct_campaign *c = p->campaign;
    size_t earlier_claims = c->site->records.checkpoints.count;
    CT_TRY(record(p, error));
    if (p->search && !p->carried)
        CT_TRY(test_candidates(p, TESTING_SHARE * c->cluster->options->budget_s, error));
    CT_TRY(run_rounds(p, error));
    if (c->site->adapter->setting_for)
        return screen_and_race(p, error);
    CT_TRY(record(p, error));
    for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        ct_candidates_review(&p->tuning.candidates[each]);
    bool due = c->verified || c->site->records.checkpoints.count > earlier_claims ||
               ct_file_check_is_due(&p->tuning);
    return due && c->site->adapter->add_files
               ? ct_check_files(c->site, &p->tuning, c->cluster, c->probe, error)
               : COLLTUNE_OK;
}

/* An earlier campaign may have been stopped before its first claim. */
static bool takes_over(const ct_campaign *c)
{
    bool any = c->site->priors.count > 0 && c->site->records.checkpoints.count == 0;
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
        any |= c->collectives >> each & 1 && ct_site_awaits_proof(c->site, each);
    return any && !c->site->detached;
}

colltune_status ct_campaign_run(ct_campaign *c, colltune_error *error)
{
    progress p = {c, c->verified ? NULL : ct_search_open(c->site, c->source, c->assumptions),
                  .testing = {c->site, c->cluster, .probe = c->probe},
                  .relaunching_s = relaunching_s(c), .carried = takes_over(c)};
    p.prover = (ct_prover){&p.testing, c->source, c->collectives, c->cluster->launch_id,
                           .verified = c->verified};
    colltune_status status = run(&p, error);
    ct_probe_close(c->probe);
    ct_search_close(p.search);
    ct_tuning_free(&p.tuning);
    free(p.prover.abandoned.items);
    ct_site_update(c->site);
    return status;
}

colltune_status ct_campaign_simulate(ct_campaign *c, colltune_error *error)
{
    double end_s = ct_clock_s() + ct_campaign_measuring_s(c->cluster, c->site);
    ct_live_allow(c->source, end_s - ct_constants.confirming_share * c->cluster->options->budget_s);
    ct_search *search = ct_search_open(c->site, c->source, c->assumptions);
    colltune_status status = ct_search_run(search, false, &c->settled, error);
    ct_search_close(search);
    CT_TRY(status);
    ct_live_allow(c->source, end_s);
    return ct_confirm(c->site, c->source, c->assumptions, INFINITY, error);
}
