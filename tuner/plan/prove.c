#include "tuner/plan/prove.h"

#include "src/table/ruleset.h"
#include "tuner/decide/old_rules.h"
#include "tuner/plan/nominate.h"
#include "tuner/plan/stakes.h"
#include "tuner/system/progress.h"

#include <math.h>

/* A sweep takes this part of the time that is left, so that the stakes are soon weighed anew. */
static const double SWEEP_SHARE = 0.2;

enum { PROBLEMS = COLLTUNE_TARGET_COUNT * COLLTUNE_COLLECTIVE_COUNT };

typedef CT_LIST(ct_sampling) samplings;

static int by_merit(const void *a, const void *b)
{
    const ct_errand *left = a;
    const ct_errand *right = b;
    return CT_COMPARE(right->stake * left->price_s, left->stake * right->price_s);
}

/* Changing the layout takes time, so a sweep visits each only once, and the largest first. */
static int by_layout(const void *a, const void *b)
{
    const ct_sampling *left = a;
    const ct_sampling *right = b;
    int order = ct_layout_compare(right->call.layout, left->call.layout);
    order = order ? order : CT_COMPARE(left->call.bytes, right->call.bytes);
    order = order ? order : ct_call_compare(&left->call, &right->call);
    return order ? order : ct_choice_compare(&left->choice, &right->choice);
}

/* One failure may be a node's. */
static bool is_abandoned(const ct_prover *p, const ct_errand *errand)
{
    for (size_t i = 0; i < errand->samplings.count; i++) {
        ct_fault key = {errand->samplings.items[i].call, errand->samplings.items[i].choice,
                        CT_ABSENT};
        size_t at = CT_LOWER_BOUND(p->abandoned, &key, ct_order_faults);
        if (at + 1 < p->abandoned.count && ct_order_faults(&p->abandoned.items[at + 1], &key) == 0)
            return true;
    }
    return false;
}

static void abandon(ct_prover *p, const colltune_call *call, const colltune_choice *choice)
{
    if (p->source->left_s(p->source) <= 0)
        return;
    CT_APPEND(p->abandoned, (ct_fault){*call, *choice, CT_ABSENT});
    CT_SORT(p->abandoned, ct_order_faults);
}

/* No algorithm of the MPI's is tried before it has passed the battery. */
static colltune_status is_safe(ct_prover *p, const ct_errand *errand, unsigned assumptions,
                               bool *safe, colltune_error *error)
{
    ct_sampling first = errand->claim.rows ? (ct_sampling){errand->claim.rows->call,
                                                           .choice = errand->claim.rows->choice}
                                           : errand->samplings.items[0];
    p->testing->end_s = ct_clock_s() + p->source->left_s(p->source);
    CT_TRY(ct_test_choices(p->testing, first.call.collective, &(ct_choices){&first.choice, 1},
                           assumptions, error));
    *safe = ct_has_passed(p->testing, first.call.collective, &first.choice, assumptions);
    return COLLTUNE_OK;
}

static void add_claim(const ct_site *site, const ct_claim *claim, ct_checkpoints *rows)
{
    int number = (int)(site->records.checkpoints.count + rows->count) + 1;
    for (size_t i = 0; i < claim->count; i++) {
        CT_APPEND(*rows, claim->rows[i]);
        rows->items[rows->count - 1].claim = number;
    }
}

/* Picks the errands of one sweep, and stores their claims. Sets whether any was picked. */
static colltune_status plan_sweep(ct_prover *p, ct_errands *errands, unsigned assumptions,
                                  samplings *sweep, bool *any, colltune_error *error)
{
    ct_records claims = {0};
    colltune_status status = COLLTUNE_OK;
    double planned_s = 0;
    CT_SORT(*errands, by_merit);
    p->backlog_s = 0;
    for (const ct_errand *e = errands->items; e < errands->items + errands->count && !status; e++) {
        double left_s = p->source->left_s(p->source);
        if (is_abandoned(p, e))
            continue;
        if (planned_s + e->price_s > left_s ||
            (planned_s > 0 && planned_s + e->price_s > SWEEP_SHARE * left_s)) {
            p->exhausted = false;
            if (e->samplings.count > 0 &&
                p->source->weight(p->source, &e->samplings.items->call) > 1)
                p->backlog_s += e->price_s;
            planned_s += planned_s > 0 ? SWEEP_SHARE * left_s : 0;
            continue;
        }
        bool safe = false;
        status = is_safe(p, e, assumptions, &safe, error);
        if (!safe)
            continue;
        add_claim(p->testing->site, &e->claim, &claims.checkpoints);
        for (size_t i = 0; i < e->samplings.count; i++)
            CT_APPEND(*sweep, e->samplings.items[i]);
        planned_s += e->price_s;
    }
    *any = sweep->count + claims.checkpoints.count > 0;
    if (status == COLLTUNE_OK && claims.checkpoints.count > 0)
        status = ct_site_add(p->testing->site, &claims, error);
    ct_records_free(&claims);
    return status;
}

/* The samplings of one call share their default. */
static colltune_status run_sweep(ct_prover *p, samplings *sweep, colltune_error *error)
{
    ct_site *site = p->testing->site;
    CT_SORT_UNIQUE(*sweep, by_layout);
    for (size_t i = 0; i < sweep->count;) {
        ct_step step = ct_paired_step(site, p->testing->cluster, &sweep->items[i++]);
        for (; i < sweep->count && step.count < CT_MAX_CHOICES &&
               !ct_call_compare(&sweep->items[i].call, &step.call);
             i++)
            ct_step_add(&step, &sweep->items[i].choice, sweep->items[i].tuned_s);
        size_t before = site->records.pairs.count;
        ct_progress("proving, %zu pairs", before);
        CT_TRY(ct_source_take(p->source, &step, site, &(bool){false}, error));
        for (int k = 1; k < step.count; k++) {
            bool sampled = false;
            for (size_t n = before; n < site->records.pairs.count; n++)
                sampled |=
                    !ct_choice_compare(&site->records.pairs.items[n].choice, &step.choices[k]);
            if (!sampled)
                abandon(p, &step.call, &step.choices[k]);
        }
    }
    return COLLTUNE_OK;
}

static colltune_status sweep_once(ct_prover *p, ct_tuning *tuning, ct_stakes *stakes,
                                  bool polishing, bool *any, colltune_error *error)
{
    ct_site_review(p->testing->site);
    ct_errands errands = {0};
    for (ct_stakes *s = stakes; s < stakes + PROBLEMS; s++) {
        if (!s->candidates)
            continue;
        ct_candidates_review(&tuning->candidates[s->candidates->collective]);
        ct_add_open_errands(s, &errands);
        if (polishing || p->verified)
            ct_add_review_errands(s, p->verified != NULL, &errands);
    }
    samplings sweep = {0};
    p->exhausted = true;
    colltune_status status =
        plan_sweep(p, &errands, tuning->table->assumptions, &sweep, any, error);
    ct_errands_free(&errands);
    if (status == COLLTUNE_OK)
        status = run_sweep(p, &sweep, error);
    free(sweep.items);
    return status;
}

static void nominate(const ct_prover *p, const ct_ruleset *proposed, ct_stakes *s)
{
    if (p->verified)
        ct_nominate(s->candidates, &p->verified->rulesets[s->target][s->candidates->collective],
                    s->cluster, &s->nominated);
    if (p->testing->site->detached)
        return;
    ct_ruleset old = ct_old_rules(s->candidates, s->target);
    if (!p->verified)
        ct_nominate(s->candidates, &old, s->cluster, &s->nominated);
    ct_ruleset_clear(&old);
    ct_nominate(s->candidates, proposed, s->cluster, &s->nominated);
}

colltune_status ct_prove(ct_prover *p, ct_tuning *tuning, bool polishing, colltune_error *error)
{
    ct_stakes stakes[PROBLEMS] = {0};
    for (int i = 0; i < PROBLEMS; i++) {
        colltune_collective each = (colltune_collective)(i / COLLTUNE_TARGET_COUNT);
        colltune_target target = (colltune_target)(i % COLLTUNE_TARGET_COUNT);
        ct_stakes *s = &stakes[i];
        if (!(p->collectives >> each & 1))
            continue;
        *s = (ct_stakes){&tuning->candidates[each], target, p->testing->cluster, p->source,
                         .first_launch = p->first_launch};
        nominate(p, &tuning->proposed[target][each], s);
    }
    colltune_status status = COLLTUNE_OK;
    bool going = true;
    p->exhausted = false;
    while (going && status == COLLTUNE_OK && p->source->left_s(p->source) > 0)
        status = sweep_once(p, tuning, stakes, polishing, &going, error);
    p->exhausted &= !going;
    for (int i = 0; i < PROBLEMS; i++)
        ct_stakes_free(&stakes[i]);
    ct_site_review(p->testing->site);
    return status;
}
