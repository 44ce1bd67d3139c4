#include "tuner/plan/stakes.h"

#include "tuner/decide/coverage.h"
#include "tuner/decide/shipping.h"

#include <math.h>
#include <string.h>

/* The rounds of a step: few for a long call, and enough for a short one to outvote an outlier. */
enum { LEAST_ROUNDS = 2, MOST_ROUNDS = 9 };

/* A call that is still undecided after this many pairs of one launch is too noisy. */
enum { MOST_PAIRS = 45 };

/* Until a call is decided, its prediction counts for this many pairs. */
enum { PAIRS_OF_A_MODEL = 4 };

/* What a claim that failed in an earlier command counts for, when it is tried again. */
static const double SECOND_CHANCE = 0.1;

/* A gain of the headline is sampled until its standard error is this small. */
static const double PRECISE = 0.03;

/* Most programs reduce doubles. */
enum { USUAL_ELEMENT_BYTES = 8, LARGEST_ELEMENT_BYTES = 16 };

static int element_bytes_for(const ct_site *site, const colltune_call *call)
{
    const ct_demand *demand = ct_application_demand(&site->application, call);
    int wanted = demand && demand->element_bytes ? demand->element_bytes : USUAL_ELEMENT_BYTES;
    const ct_collective *c = &ct_collectives[call->collective];
    uint64_t block =
        call->bytes /
        (c->reduces && c->flow & CT_BLOCK_TO_EACH ? (uint64_t)ct_layout_ranks(call->layout) : 1);
    int bytes = (int)fmin(LARGEST_ELEMENT_BYTES, wanted & -wanted);
    while (block % (uint64_t)bytes != 0)
        bytes /= 2;
    return bytes;
}

/* Steps of the golden ratio spread the first few roots evenly, and visit every rank in time. */
static int root_stride_for(int ranks)
{
    for (int stride = (int)lround(0.618 * ranks);; stride++) {
        int divisor = stride;
        for (int rest = ranks; rest > 0;) {
            int next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (divisor == 1)
            return stride;
    }
}

/* An application's roots are not recorded, and are mostly rank 0. */
ct_step ct_paired_step(const ct_site *site, const ct_cluster *cluster, const ct_sampling *sampling)
{
    const colltune_call *call = &sampling->call;
    int earlier = ct_proofs_find(&site->proofs, call, &sampling->choice)->pairs;
    double round_s =
        sampling->default_s + sampling->tuned_s + 2 * ct_cluster_overhead_s(cluster, call->layout);
    ct_step step = {*call,
                    .rounds = (int)fmax(
                        LEAST_ROUNDS, fmin(MOST_ROUNDS, ceil(2 * cluster->seconds_each / round_s))),
                    .first_round = earlier, .element_bytes = element_bytes_for(site, call),
                    .root_stride = ct_application_has(&site->application, call->collective)
                                       ? 0
                                       : root_stride_for(ct_layout_ranks(call->layout))};
    ct_step_add(&step, &ct_default_decision.choice, sampling->default_s);
    ct_step_add(&step, &sampling->choice, sampling->tuned_s);
    return step;
}

static int by_subject(const void *a, const void *b)
{
    int order = ct_order_calls(a, b);
    return order ? order
                 : CT_COMPARE(((const ct_prediction *)a)->candidate,
                              ((const ct_prediction *)b)->candidate);
}

static double predicted(ct_stakes *s, const colltune_call *call, const ct_candidate *candidate)
{
    ct_prediction wanted = {*call, candidate, 0};
    size_t at = CT_LOWER_BOUND(s->predictions, &wanted, by_subject);
    if (at < s->predictions.count && by_subject(&s->predictions.items[at], &wanted) == 0)
        return s->predictions.items[at].time;
    wanted.time = ct_candidates_predict(s->candidates, candidate, call).mean;
    CT_APPEND(s->predictions, wanted);
    memmove(s->predictions.items + at + 1, s->predictions.items + at,
            (s->predictions.count - 1 - at) * sizeof wanted);
    s->predictions.items[at] = wanted;
    return wanted.time;
}

static const ct_comparison *comparison_of(const ct_stakes *s, const colltune_call *call,
                                          const ct_candidate *candidate)
{
    return ct_proofs_find(&s->candidates->site->proofs, call, &candidate->choice);
}

/* By the models, and by its pairs as far as it has any. */
static ct_sampling expect(ct_stakes *s, const colltune_call *call, const ct_candidate *candidate)
{
    const ct_comparison *c = comparison_of(s, call, candidate);
    if (ct_comparison_is_decided(c))
        return (ct_sampling){*call, candidate->choice, c->default_s, c->default_s * exp(-c->gain)};
    double untuned = predicted(s, call, s->candidates->list.items);
    double gain =
        (PAIRS_OF_A_MODEL * (untuned - predicted(s, call, candidate)) + c->pairs * c->gain) /
        (PAIRS_OF_A_MODEL + c->pairs);
    double default_s = c->pairs > 0 ? c->default_s : exp(untuned);
    return (ct_sampling){*call, candidate->choice, default_s, default_s * exp(-gain)};
}

static double expected_gain(ct_stakes *s, const colltune_call *call, const ct_candidate *candidate)
{
    ct_sampling sampling = expect(s, call, candidate);
    return log(sampling.default_s / sampling.tuned_s);
}

static int fresh_pairs(const ct_stakes *s, const ct_comparison *c)
{
    return c->launch >= s->first_launch ? c->launch_pairs : 0;
}

static bool can_sample(const ct_stakes *s, const colltune_call *call, const ct_candidate *candidate)
{
    return ct_cluster_can_run(s->cluster, call) &&
           ct_algorithm_applies(candidate->algorithm, &candidate->choice, call) &&
           fresh_pairs(s, comparison_of(s, call, candidate)) < MOST_PAIRS;
}

static double price_of(ct_stakes *s, const ct_sampling *sampling)
{
    ct_step step = ct_paired_step(s->candidates->site, s->cluster, sampling);
    return ct_cluster_paired_price_s(s->cluster, &step);
}

static void add_sampling(ct_stakes *s, ct_errand *errand, const colltune_call *call,
                         const ct_candidate *candidate)
{
    ct_sampling sampling = expect(s, call, candidate);
    CT_APPEND(errand->samplings, sampling);
    errand->price_s += price_of(s, &sampling);
}

static const ct_candidate *incumbent_at(const ct_stakes *s, const ct_ruleset *proved,
                                        const colltune_call *call)
{
    return ct_candidates_find(s->candidates, &ct_ruleset_lookup(proved, call)->choice);
}

/* What the claim would add to the rules that are proved. To replace one, it must be clearly better.
 */
static double stake_of(ct_stakes *s, const ct_claim *claim, const ct_ruleset *proved)
{
    double stake = 0;
    for (const ct_checkpoint *row = claim->rows; row < claim->rows + claim->count; row++) {
        const ct_candidate *incumbent = incumbent_at(s, proved, &row->call);
        if (incumbent == claim->candidate)
            continue;
        double gain = expected_gain(s, &row->call, claim->candidate);
        gain -= incumbent == s->candidates->list.items
                    ? CT_LEAST_GAIN
                    : expected_gain(s, &row->call, incumbent) + CT_BETTER_GAIN;
        stake += s->source->weight(s->source, &row->call) * gain;
    }
    return stake;
}

/* Whether the proved rules leave a corner of the claim's region at the default. */
static bool adds_ground(const ct_claim *claim, const ct_ruleset *proved)
{
    const ct_region *region = &claim->rows->region;
    const int ranks[] = {region->from_ranks, region->to_ranks};
    const uint64_t keys[] = {region->from_key, region->to_key};
    for (size_t b = 0; b < proved->block_count; b++) {
        ct_region block = ct_rule_region(proved, b, 0);
        for (int i = 0;
             block.from_ppn <= region->from_ppn && region->from_ppn <= block.to_ppn && i < 4; i++)
            if (block.from_ranks <= ranks[i / 2] && ranks[i / 2] <= block.to_ranks &&
                ct_choice_is_default(
                    &ct_block_rule(&proved->blocks[b], keys[i % 2])->decision.choice))
                return true;
    }
    return proved->block_count == 0;
}

static bool is_stored(const ct_claim *claim, const ct_claims *stored)
{
    for (const ct_claim *each = stored->items; each < stored->items + stored->count; each++)
        if (each->candidate == claim->candidate &&
            !memcmp(&each->rows->region, &claim->rows->region, sizeof(ct_region)))
            return true;
    return false;
}

/* Returns false, and adds nothing, if one of its calls cannot be decided here. */
static bool add_claim_errand(ct_stakes *s, const ct_claim *claim, const ct_ruleset *proved,
                             ct_errand errand, ct_errands *errands)
{
    bool possible = true;
    for (const ct_checkpoint *row = claim->rows; possible && row < claim->rows + claim->count;
         row++) {
        const ct_comparison *c = comparison_of(s, &row->call, claim->candidate);
        if (ct_comparison_is_decided(c) && (!c->no_faster || fresh_pairs(s, c) > 0))
            continue;
        possible = can_sample(s, &row->call, claim->candidate);
        add_sampling(s, &errand, &row->call, claim->candidate);
        const ct_candidate *incumbent = incumbent_at(s, proved, &row->call);
        if (incumbent != s->candidates->list.items && incumbent != claim->candidate &&
            comparison_of(s, &row->call, incumbent)->pairs == 0 &&
            can_sample(s, &row->call, incumbent))
            add_sampling(s, &errand, &row->call, incumbent);
    }
    if (possible && (errand.samplings.count > 0 || errand.claim.rows))
        CT_APPEND(*errands, errand);
    else
        free(errand.samplings.items);
    return possible;
}

/* An algorithm's gain is proved wherever that is cheapest, for all of its claims at once. */
static bool add_witness(ct_stakes *s, const ct_claims *claims, const ct_algorithm *algorithm,
                        double stake, ct_errands *errands)
{
    ct_errand best = {0};
    double best_merit = 0;
    for (const ct_claim *claim = claims->items; claim < claims->items + claims->count; claim++) {
        for (size_t i = 0; claim->candidate->algorithm == algorithm && i < claim->count; i++) {
            const colltune_call *call = &claim->rows[i].call;
            ct_signs clear = comparison_of(s, call, claim->candidate)->clear;
            double excess = expected_gain(s, call, claim->candidate) - CT_CLEAR_GAIN;
            if (excess <= 0 || clear.below > clear.above || !can_sample(s, call, claim->candidate))
                continue;
            ct_sampling sampling = expect(s, call, claim->candidate);
            ct_step step = ct_paired_step(s->candidates->site, s->cluster, &sampling);
            double price_s = ct_cluster_paired_price_s(s->cluster, &step);
            double merit = pow(fmin(1, 2 * excess), 2) * (clear.above + 1.0) /
                           (clear.above + 2 * clear.below + 2) * step.rounds / price_s;
            if (merit <= best_merit)
                continue;
            best_merit = merit;
            best.samplings.count = 0;
            best.price_s = price_s;
            CT_APPEND(best.samplings, sampling);
        }
    }
    best.stake = stake;
    if (best_merit > 0)
        CT_APPEND(*errands, best);
    return best_merit > 0;
}

static bool failed_in_this_command(const ct_stakes *s, const ct_claim *claim)
{
    for (size_t i = 0; i < claim->count; i++)
        if (fresh_pairs(s, comparison_of(s, &claim->rows[i].call, claim->candidate)) > 0)
            return true;
    return false;
}

/* Returns what hangs on the claim's algorithm being proved. */
static double add_claim(ct_stakes *s, const ct_claim *claim, bool is_new, const ct_ruleset *proved,
                        ct_errands *errands)
{
    ct_claim_state state = ct_claim_judge(s->candidates, claim);
    ct_errand errand = {.claim = is_new ? *claim : (ct_claim){0}};
    if (state == CT_CLAIM_FAILED) {
        const colltune_call *call = &claim->rows->call;
        errand.stake = SECOND_CHANCE * s->source->weight(s->source, call) *
                       (predicted(s, call, s->candidates->list.items) -
                        predicted(s, call, claim->candidate) - CT_CLEAR_GAIN);
        if (errand.stake > 0 && !is_new && !failed_in_this_command(s, claim) &&
            incumbent_at(s, proved, call) == s->candidates->list.items)
            add_claim_errand(s, claim, proved, errand, errands);
        return 0;
    }
    errand.stake = stake_of(s, claim, proved);
    if (state == CT_CLAIM_OPEN)
        return errand.stake > 0 && add_claim_errand(s, claim, proved, errand, errands)
                   ? errand.stake
                   : 0;
    if (is_new && (errand.stake > 0 || (errand.stake == 0 && adds_ground(claim, proved)))) {
        errand.stake += CT_LEAST_GAIN;
        CT_APPEND(*errands, errand);
    }
    return fmax(0, errand.stake);
}

void ct_add_open_errands(ct_stakes *s, ct_errands *errands)
{
    const ct_site *site = s->candidates->site;
    ct_ruleset proved = ct_proved_rules(s->candidates, s->target);
    ct_claims claims = ct_claims_of(s->candidates, s->target, &site->records.checkpoints);
    const ct_claims stored = {claims.items, claims.count};
    ct_claims nominated = ct_claims_of(s->candidates, s->target, &s->nominated);
    size_t kept = 0;
    for (size_t i = 0; i < nominated.count; i++)
        if (!is_stored(&nominated.items[i], &stored))
            nominated.items[kept++] = nominated.items[i];
    for (size_t i = 0; i < kept; i++)
        CT_APPEND(claims, nominated.items[i]);
    for (const ct_algorithm *algorithm = site->catalog.items;
         algorithm < site->catalog.items + site->catalog.count; algorithm++) {
        size_t first = errands->count;
        double stake = 0;
        for (size_t i = 0; algorithm->collective == s->candidates->collective && i < claims.count;
             i++)
            if (claims.items[i].candidate->algorithm == algorithm)
                stake += add_claim(s, &claims.items[i], i >= stored.count, &proved, errands);
        colltune_choice any = ct_choice_named(algorithm->name);
        if (stake > 0 && !ct_proofs_have_algorithm(&site->proofs, algorithm->collective, &any) &&
            !add_witness(s, &claims, algorithm, stake, errands))
            while (errands->count > first)
                free(errands->items[--errands->count].samplings.items);
    }
    free(claims.items);
    free(nominated.items);
    ct_ruleset_clear(&proved);
}

static void add_review(ct_stakes *s, const colltune_call *call, const ct_candidate *candidate,
                       double worth, ct_errands *errands)
{
    ct_errand errand = {.stake = s->source->weight(s->source, call) * worth};
    if (!can_sample(s, call, candidate))
        return;
    add_sampling(s, &errand, call, candidate);
    CT_APPEND(*errands, errand);
}

/* A rule may cover layouts that only a later allocation can form, and that its search has timed. */
static void add_doubted_calls(ct_stakes *s, const ct_ruleset *proved, ct_errands *errands)
{
    const ct_measurements *all = &s->candidates->measurements;
    for (const ct_measurement *m = all->items; m < all->items + all->count; m++) {
        if (ct_choice_is_default(&m->choice) ||
            (m > all->items && !ct_order_measurements(m - 1, m)) ||
            ct_choice_compare(&ct_ruleset_lookup(proved, &m->call)->choice, &m->choice) != 0)
            continue;
        const ct_candidate *candidate = ct_candidates_find(s->candidates, &m->choice);
        double gain = expected_gain(s, &m->call, candidate);
        if (gain < CT_TOLERABLE_GAIN &&
            !ct_comparison_is_decided(comparison_of(s, &m->call, candidate)))
            add_review(s, &m->call, candidate, -gain, errands);
    }
}

void ct_add_review_errands(ct_stakes *s, bool all, ct_errands *errands)
{
    const ct_proofs *proofs = &s->candidates->site->proofs;
    ct_ruleset proved = ct_proved_rules(s->candidates, s->target);
    ct_calls headline = ct_headline_calls(s->candidates);
    for (const colltune_call *call = headline.items; call < headline.items + headline.count;
         call++) {
        const ct_candidate *candidate = incumbent_at(s, &proved, call);
        const ct_comparison *c = comparison_of(s, call, candidate);
        if (candidate != s->candidates->list.items &&
            (c->pairs == 0 || (c->error > PRECISE && fresh_pairs(s, c) > 0)))
            add_review(s, call, candidate, c->pairs ? c->error / c->launch_pairs : 1, errands);
    }
    for (size_t i = 0; all && i < proofs->comparisons.count; i++) {
        const ct_comparison *c = &proofs->comparisons.items[i];
        if (c->call.collective == s->candidates->collective &&
            !ct_choice_compare(&ct_ruleset_lookup(&proved, &c->call)->choice, &c->choice) &&
            (fresh_pairs(s, c) == 0 || c->latest_gain < CT_TOLERABLE_GAIN))
            add_review(s, &c->call, ct_candidates_find(s->candidates, &c->choice), 1, errands);
    }
    add_doubted_calls(s, &proved, errands);
    free(headline.items);
    ct_ruleset_clear(&proved);
}

void ct_errands_free(ct_errands *errands)
{
    for (size_t i = 0; i < errands->count; i++)
        free(errands->items[i].samplings.items);
    free(errands->items);
    *errands = (ct_errands){0};
}

void ct_stakes_free(ct_stakes *stakes)
{
    free(stakes->nominated.items);
    free(stakes->predictions.items);
}
