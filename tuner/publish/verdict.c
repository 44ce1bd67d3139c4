#include "tuner/publish/verdict.h"

#include "tuner/decide/claims.h"
#include "tuner/decide/coverage.h"
#include "tuner/publish/output.h"

#include <math.h>

static const double DEVIATIONS_AT_95 = 1.96;

void ct_gain_sum_add(ct_gain_sum *sum, ct_gain_sum more)
{
    *sum =
        (ct_gain_sum){sum->calls + more.calls, sum->sum + more.sum, sum->variance + more.variance};
}

ct_gain ct_gain_of(ct_gain_sum sum)
{
    double mean = sum.sum / (double)sum.calls;
    double reach = DEVIATIONS_AT_95 * sqrt(sum.variance) / (double)sum.calls;
    return (ct_gain){exp(mean), exp(mean - reach), exp(mean + reach)};
}

void ct_json_add_gain(cJSON *object, const char *key, ct_gain_sum sum)
{
    ct_gain gain = ct_gain_of(sum);
    const struct {
        const char *ending;
        double value;
    } members[] = {{"", gain.mean}, {"_low", gain.low}, {"_high", gain.high}};
    for (size_t i = 0; sum.calls > 0 && i < CT_LENGTH(members); i++) {
        char *name = ct_format("%s%s", key, members[i].ending);
        ct_json_add_figure(object, name, members[i].value);
        free(name);
    }
}

/* A launch shifts all of a collective's calls alike, so that part of the error does not average
 * out. */
static void add_call(ct_gain_sum *sum, const ct_comparison *c, double launch_shift)
{
    double shared = (2 * (double)sum->calls + 1) * launch_shift * launch_shift;
    ct_gain_sum_add(sum, (ct_gain_sum){1, c->latest_gain, c->error * c->error + shared});
}

static void count_claims(const ct_candidates *candidates, colltune_target target,
                         const ct_ruleset *rules, ct_verdict *verdict)
{
    ct_claims claims = ct_claims_of(candidates, target, &candidates->site->records.checkpoints);
    for (const ct_claim *claim = claims.items; claim < claims.items + claims.count; claim++) {
        if (ct_choice_is_default(&ct_ruleset_lookup(rules, &claim->rows->call)->choice)) {
            ct_claim_state state = ct_claim_judge(candidates, claim);
            ++*(state == CT_CLAIM_FAILED || state == CT_CLAIM_PROVED ? &verdict->failed_claims
                                                                     : &verdict->open_claims);
        }
    }
    free(claims.items);
}

ct_verdict ct_verdict_on(const ct_tuning *tuning, colltune_target target,
                         colltune_collective collective)
{
    const ct_proofs *proofs = &tuning->site->proofs;
    const ct_ruleset *rules = ct_tuning_rules(tuning, target, collective);
    const ct_campaign_record *campaign = ct_largest_campaign(&tuning->site->records, collective);
    ct_calls headline = ct_headline_calls(&tuning->candidates[collective]);
    ct_verdict verdict = {0};
    for (size_t i = ct_proofs_from(proofs, &(colltune_call){.collective = collective});
         i < proofs->comparisons.count &&
         proofs->comparisons.items[i].call.collective == collective;
         i++) {
        const ct_comparison *c = &proofs->comparisons.items[i];
        if (ct_choice_compare(&ct_ruleset_lookup(rules, &c->call)->choice, &c->choice) != 0)
            continue;
        CT_APPEND(verdict.samples, c);
        add_call(&verdict.tuned, c, proofs->launch_shift);
        if (campaign && ct_layout_compare(c->call.layout, campaign->allocation) == 0)
            add_call(&verdict.on_all_ranks, c, proofs->launch_shift);
        size_t at = CT_LOWER_BOUND(headline, &c->call, ct_order_calls);
        if (at < headline.count && ct_call_compare(&headline.items[at], &c->call) == 0)
            add_call(&verdict.overall, c, proofs->launch_shift);
    }
    verdict.overall.calls = headline.count;
    count_claims(&tuning->candidates[collective], target, rules, &verdict);
    free(headline.items);
    return verdict;
}
