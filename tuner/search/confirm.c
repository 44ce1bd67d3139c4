#include "tuner/search/confirm.h"

#include "tuner/decide/decide.h"
#include "tuner/progress.h"

#include <math.h>

typedef CT_LIST(ct_step) steps;

static void add_unconfirmed(const ct_contest *contest, colltune_target target,
                            const ct_source *source, steps *wanted)
{
    ct_ruleset rules = ct_decide(contest, target, 0);
    for (size_t i = 0; i < source->scope.count; i++) {
        const colltune_call *call = &source->scope.items[i];
        if (call->collective != contest->collective || source->weight(source, call) <= 1)
            continue;
        const colltune_choice *choice = &ct_ruleset_lookup(&rules, call)->choice;
        const ct_candidate *candidate = ct_contest_find(contest, choice);
        if (ct_choice_is_default(choice) || ct_contest_timings(contest, choice, call, NULL) > 0 ||
            !source->offers(source, call, candidate))
            continue;
        double expected_s = exp(ct_contest_predict(contest, candidate, call).mean);
        CT_APPEND(*wanted, (ct_step){*call, 1, {*choice}, {expected_s}});
    }
    ct_ruleset_clear(&rules);
}

static int by_time(const void *a, const void *b)
{
    return CT_COMPARE(((const ct_step *)a)->expected_s[0], ((const ct_step *)b)->expected_s[0]);
}

static steps unconfirmed(ct_site *site, const ct_source *source, unsigned collectives,
                         unsigned assumptions)
{
    steps wanted = {0};
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        if (!(collectives >> each & 1) || source->choices[each].count == 0 ||
            source->left_s(source) <= 0)
            continue;
        ct_contest contest = ct_contest_make(site, each, assumptions, NULL);
        for (colltune_target target = 0; target < COLLTUNE_TARGET_COUNT; target++)
            add_unconfirmed(&contest, target, source, &wanted);
        ct_contest_free(&contest);
    }
    CT_SORT(wanted, by_time);
    return wanted;
}

/* Marks the step's collective in `changed` if the step told anything. */
static colltune_status take(ct_site *site, ct_source *source, const ct_step *step,
                            unsigned *changed, colltune_error *error)
{
    if (source->price_s(source, &step->call, step->expected_s[0]) > source->left_s(source))
        return COLLTUNE_OK;
    ct_records results = {0};
    colltune_status status = source->measure(source, step, &results, error);
    if (results.measurements.count + results.faults.count > 0)
        *changed |= 1U << step->call.collective;
    colltune_status stored = ct_site_add(site, &results, error);
    ct_records_free(&results);
    return status == COLLTUNE_OK ? stored : status;
}

colltune_status ct_confirm(ct_site *site, ct_source *source, unsigned assumptions,
                           colltune_error *error)
{
    colltune_status status = COLLTUNE_OK;
    ct_progress("confirming the winners");
    for (unsigned changed = ~0U; changed && status == COLLTUNE_OK;) {
        steps wanted = unconfirmed(site, source, changed, assumptions);
        changed = 0;
        for (size_t i = 0; i < wanted.count && status == COLLTUNE_OK; i++)
            status = take(site, source, &wanted.items[i], &changed, error);
        free(wanted.items);
        ct_site_refresh(site);
    }
    return status;
}
