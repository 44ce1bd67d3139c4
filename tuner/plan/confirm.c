#include "tuner/plan/confirm.h"

#include "tuner/decide/candidates.h"
#include "tuner/decide/decide.h"
#include "tuner/measure/grid.h"
#include "tuner/system/progress.h"

#include <math.h>

typedef struct {
    ct_step step;
    bool is_risk;
    double merit;
} check;

typedef CT_LIST(check) checks;

static double price_of(const ct_source *source, const ct_step *step)
{
    double price_s = 0;
    for (int i = 0; i < step->count; i++)
        price_s += source->price_s(source, &step->call, step->expected_s[i]);
    return price_s;
}

/* With the default, against which every gain is stated. */
static void add_winners(const ct_candidates *candidates, const ct_ruleset *rules,
                        const ct_source *source, checks *wanted)
{
    for (size_t i = 0; i < source->scope.count; i++) {
        const colltune_call *call = &source->scope.items[i];
        if (call->collective != candidates->collective || source->weight(source, call) <= 1)
            continue;
        const ct_candidate *sides[] = {
            ct_candidates_find(candidates, &ct_ruleset_lookup(rules, call)->choice),
            candidates->list.items};
        ct_step step = {.call = *call};
        for (size_t k = sides[0] == sides[1]; k < CT_LENGTH(sides); k++)
            if (ct_candidates_timings(candidates, &sides[k]->choice, call, NULL) == 0 &&
                source->offers(source, call, sides[k]->algorithm, &sides[k]->choice))
                ct_step_add(&step, &sides[k]->choice,
                            exp(ct_candidates_predict(candidates, sides[k], call).mean));
        if (step.count > 0)
            CT_APPEND(*wanted, (check){step, false, 1 / price_of(source, &step)});
    }
}

/* A risk that stays untimed costs its rule, so the rule's gain is what a timing can save. Noisy
 * timings are only comparable when taken in turns, so those take both sides anew. */
static void add_risk(const ct_candidates *candidates, const ct_risk *risk, const ct_source *source,
                     checks *wanted)
{
    const ct_candidate *sides[] = {&candidates->list.items[risk->candidate],
                                   &candidates->list.items[0]};
    ct_step step = {.call = ct_call_probed(&risk->call)};
    bool is_new = false;
    for (size_t i = 0; i < CT_LENGTH(sides); i++) {
        if (!source->offers(source, &step.call, sides[i]->algorithm, &sides[i]->choice) ||
            ct_candidates_lacks(candidates, &sides[i]->choice, &step.call))
            return;
        bool timed = ct_candidates_timings(candidates, &sides[i]->choice, &step.call, NULL) > 0;
        is_new |= !timed;
        if (!timed || !source->exact)
            ct_step_add(&step, &sides[i]->choice, exp(risk->time - (i ? risk->change : 0)));
    }
    if (is_new)
        CT_APPEND(*wanted, (check){step, true,
                                   (fmax(0, risk->stake) + CT_HARM) * risk->chance /
                                       price_of(source, &step)});
}

static void add_checks(const ct_candidates *candidates, colltune_target target,
                       const ct_source *source, checks *wanted)
{
    ct_risks risks = {0};
    ct_ruleset rules = ct_decide_with_risks(candidates, target, &risks);
    if (source->exact)
        add_winners(candidates, &rules, source, wanted);
    for (size_t i = 0; i < risks.count; i++)
        add_risk(candidates, &risks.items[i], source, wanted);
    free(risks.items);
    ct_ruleset_clear(&rules);
}

static int by_need(const void *a, const void *b)
{
    const check *left = a;
    const check *right = b;
    int order = CT_COMPARE(left->is_risk, right->is_risk);
    order = order ? order : CT_COMPARE(right->merit, left->merit);
    return order ? order : ct_call_compare(&left->step.call, &right->step.call);
}

/* One timing may settle the risks close to it, so they wait for the refit. */
static bool overlaps(const check *earlier, const check *next)
{
    const colltune_call *a = &earlier->step.call;
    const colltune_call *b = &next->step.call;
    return a->collective == b->collective &&
           ct_choice_compare(earlier->step.choices, next->step.choices) == 0 &&
           (earlier->is_risk ? ct_doublings_apart(a, b) < log2(CT_GRID_STEP)
                             : ct_call_compare(a, b) == 0);
}

static void thin_out(checks *wanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        size_t k = 0;
        while (k < kept && !overlaps(&wanted->items[k], &wanted->items[i]))
            k++;
        if (k == kept)
            wanted->items[kept++] = wanted->items[i];
    }
    wanted->count = kept;
}

static checks unconfirmed(ct_site *site, const ct_source *source, unsigned collectives,
                          unsigned assumptions)
{
    checks wanted = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (!(collectives >> each & 1) || source->choices[each].count == 0 ||
            source->left_s(source) <= 0)
            continue;
        ct_candidates candidates = ct_candidates_make(site, each, assumptions, NULL);
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
            add_checks(&candidates, target, source, &wanted);
        ct_candidates_free(&candidates);
    }
    CT_SORT(wanted, by_need);
    thin_out(&wanted);
    return wanted;
}

/* Marks the step's collective in `changed` if the step told anything. */
static colltune_status take(ct_site *site, ct_source *source, const ct_step *step,
                            unsigned *changed, colltune_error *error)
{
    if (price_of(source, step) > source->left_s(source))
        return COLLTUNE_OK;
    bool told = false;
    colltune_status status = ct_source_take(source, step, site, &told, error);
    *changed |= (unsigned)told << step->call.collective;
    return status;
}

colltune_status ct_confirm(ct_site *site, ct_source *source, unsigned assumptions,
                           double planning_s, colltune_error *error)
{
    colltune_status status = COLLTUNE_OK;
    ct_progress("timing what the rules put at risk");
    for (unsigned changed = ~0U; changed && status == COLLTUNE_OK;) {
        double began_s = ct_clock_s();
        checks wanted = unconfirmed(site, source, changed, assumptions);
        double took_s = ct_clock_s() - began_s;
        planning_s -= took_s;
        changed = 0;
        for (size_t i = 0; i < wanted.count && status == COLLTUNE_OK; i++)
            status = take(site, source, &wanted.items[i].step, &changed, error);
        free(wanted.items);
        ct_site_update(site);
        if (took_s > planning_s)
            break;
    }
    return status;
}
