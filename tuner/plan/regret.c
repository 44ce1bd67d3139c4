#include "tuner/plan/regret.h"

/* The two least losses apart from the default's; 0 for none. */
typedef struct {
    size_t leader, second;
} ranking;

static bool competes(const ct_candidates *candidates, const ct_assessment *a, size_t i,
                     colltune_target target)
{
    const ct_candidate *candidate = &candidates->list.items[i];
    return a->prospects[i].offered && candidate->admitted &&
           candidate->algorithm->target == target &&
           !ct_candidates_refute(candidates, candidate, &a->call, a->call.bytes);
}

static double loss_of(const ct_assessment *a, size_t i)
{
    return i ? ct_loss(&a->prospects[i].contrast) : INFINITY;
}

static ranking rank(const ct_candidates *candidates, const ct_assessment *a, colltune_target target)
{
    ranking r = {0};
    for (size_t i = 1; i < candidates->list.count; i++) {
        if (!competes(candidates, a, i, target) || candidates->list.items[i].timings == 0)
            continue;
        if (loss_of(a, i) < loss_of(a, r.leader))
            r = (ranking){i, r.leader};
        else if (loss_of(a, i) < loss_of(a, r.second))
            r.second = i;
    }
    return r;
}

/* What goes wrong on average by leaving the default, or by keeping it. */
static double regret_with_default(const ct_contrast *contrast, bool leaves)
{
    return leaves ? (1 + ct_constants.loss_aversion) * contrast->mean_loss : contrast->mean_gain;
}

/* A side's share of a comparison's regret is its share of the variance. */
static double regret_between(const ct_prospect *own, const ct_prospect *other, bool leads)
{
    double lag = own->time.mean - other->time.mean;
    double variance = own->time.variance + other->time.variance + CT_LEAST_VARIANCE;
    return ct_excess_over((ct_estimate){leads ? lag : -lag, variance}, 0) * own->time.variance /
           variance;
}

/* An algorithm that no rule may name can still be what the default runs. */
static bool is_only_followed(const ct_candidate *candidate, colltune_target target)
{
    return target == COLLTUNE_TARGET_LIBRARY && candidate->algorithm->target == target &&
           !candidate->admitted && !candidate->faulty && candidate->choice.segment_bytes == 0;
}

/* The leader can be overtaken by either rival; another algorithm has to overtake both. */
static void add_regrets(const ct_candidates *candidates, colltune_target target, ct_assessment *a)
{
    ranking r = rank(candidates, a, target);
    bool wins = loss_of(a, r.leader) < 0;
    a->winners[target] = wins ? r.leader : 0;
    const ct_prospect *leader = &a->prospects[r.leader];
    for (size_t i = 1; i < candidates->list.count; i++) {
        ct_prospect *p = &a->prospects[i];
        if (is_only_followed(&candidates->list.items[i], target) && p->offered)
            p->regret = regret_between(p, a->prospects,
                                       candidates->list.items[i].timings > 0 &&
                                           p->time.mean < a->prospects[0].time.mean);
        if (!competes(candidates, a, i, target))
            continue;
        double with_default = regret_with_default(&p->contrast, p == leader && wins);
        double own = with_default * (1 - p->contrast.share_of_default);
        if (p == leader) {
            a->prospects[0].regret += with_default - own;
            p->regret =
                own + (wins && r.second ? regret_between(p, &a->prospects[r.second], true) : 0);
        } else {
            p->regret =
                fmin(wins ? INFINITY : own, r.leader ? regret_between(p, leader, false) : INFINITY);
        }
    }
}

void ct_assess(const ct_candidates *candidates, const ct_source *source, const colltune_call *call,
               ct_assessment *a)
{
    if (!a->prospects)
        a->prospects = ct_allocate(candidates->list.count, sizeof *a->prospects);
    a->call = *call;
    ct_candidates_forecast(candidates, call, &a->forecast);
    for (size_t i = 0; i < candidates->list.count; i++) {
        const ct_candidate *candidate = &candidates->list.items[i];
        ct_prospect *p = &a->prospects[i];
        *p = (ct_prospect){
            .offered = source->offers(source, call, candidate->algorithm, &candidate->choice)};
        if (i == 0) {
            p->time = ct_default_moments(&a->forecast.untuned);
        } else if (p->offered) {
            p->time = ct_forecast_time(&a->forecast, i);
            p->contrast = ct_contrast_with(&a->forecast.untuned, p->time);
        }
    }
    for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
        add_regrets(candidates, target, a);
    /* Until the default has been timed somewhere, nothing can be set against it. */
    if (candidates->list.items[0].timings == 0)
        a->prospects[0].regret = sqrt(a->prospects[0].time.variance);
}

void ct_assessment_free(ct_assessment *assessment)
{
    free(assessment->prospects);
    ct_forecast_free(&assessment->forecast);
}
