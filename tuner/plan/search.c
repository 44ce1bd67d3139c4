#include "tuner/plan/search.h"

#include "tuner/decide/candidates.h"
#include "tuner/measure/grid.h"
#include "tuner/plan/acquisition.h"
#include "tuner/system/progress.h"

#include <math.h>

struct ct_search {
    ct_site *site;
    ct_source *source;
    unsigned assumptions;
    ct_measurements earlier; /* the steady ones from before this search; sorted */
    ct_calls calls[COLLTUNE_COLLECTIVE_COUNT];
    ct_candidates candidates[COLLTUNE_COLLECTIVE_COUNT];
};

static int by_merit(const void *a, const void *b)
{
    const ct_proposal *left = a;
    const ct_proposal *right = b;
    int order = CT_COMPARE(right->merit, left->merit);
    order = order ? order : ct_call_compare(&left->call, &right->call);
    return order ? order : CT_COMPARE(left->candidate, right->candidate);
}

/* Changing the layout takes time, so a batch visits each only once. */
static int by_layout(const void *a, const void *b)
{
    const ct_proposal *left = a;
    const ct_proposal *right = b;
    int order = ct_layout_compare(left->call.layout, right->call.layout);
    order = order ? order : ct_call_compare(&left->call, &right->call);
    return order ? order : CT_COMPARE(left->candidate, right->candidate);
}

static double price_of(const ct_source *source, const ct_proposal *proposal, double time_s)
{
    return source->price_s(source, &proposal->call, time_s);
}

/* The models are refitted after each batch. Batches grow with what is known, so that the number
 * of refits grows only with its logarithm. */
static ct_proposals choose_batch(const ct_search *s, ct_proposals *proposals, double thinking_s)
{
    const ct_source *source = s->source;
    double left_s = source->left_s(source);
    double wanted = fmax(ct_constants.least_batch,
                         ct_constants.batch_growth * (double)s->site->records.measurements.count);
    double least_s = source->wall_clock ? thinking_s / ct_constants.planning_share : 0;
    double planned_s = 0;
    ct_proposals batch = {0};
    CT_SORT(*proposals, by_merit);
    for (size_t i = 0; i < proposals->count; i++) {
        const ct_proposal *next = &proposals->items[i];
        bool full = (double)batch.count >= wanted || planned_s > ct_constants.batch_budget * left_s;
        if (full && planned_s >= least_s)
            break;
        if (planned_s + price_of(source, next, ct_longest_s(next->time)) > left_s)
            continue;
        planned_s += next->price_s;
        CT_APPEND(batch, *next);
    }
    return batch;
}

/* Noisy timings are only comparable when taken in turns, so the default joins a call's first. */
static void add_default(const ct_search *s, ct_step *step)
{
    const ct_candidates *candidates = &s->candidates[step->call.collective];
    const ct_candidate *untuned = &candidates->list.items[0];
    if (s->source->exact || ct_choice_is_default(&step->choices[0]) ||
        ct_candidates_timings(candidates, &untuned->choice, &step->call, NULL) > 0 ||
        ct_candidates_lacks(candidates, &untuned->choice, &step->call))
        return;
    ct_step_add(step, &untuned->choice,
                exp(ct_candidates_predict(candidates, untuned, &step->call).mean));
}

/* A source that takes real time has each result committed at once; another, each batch. */
static colltune_status run_batch(ct_search *s, ct_proposals *batch, colltune_error *error)
{
    ct_source *source = s->source;
    ct_records results = {0};
    colltune_status status = COLLTUNE_OK;
    CT_SORT(*batch, by_layout);
    for (size_t i = 0; i < batch->count && status == COLLTUNE_OK;) {
        ct_step step = {.call = batch->items[i].call};
        for (; i < batch->count && !ct_call_compare(&batch->items[i].call, &step.call) &&
               step.count + 1 < CT_MAX_CHOICES;
             i++)
            ct_step_add(&step, &batch->items[i].candidate->choice, exp(batch->items[i].time.mean));
        add_default(s, &step);
        status = source->measure(source, &step, &results, error);
        if (source->wall_clock || i == batch->count) {
            colltune_status stored = ct_site_add(s->site, &results, error);
            status = status == COLLTUNE_OK ? stored : status;
            ct_records_free(&results);
        }
        ct_progress("searching, %zu timings", s->site->records.measurements.count);
    }
    ct_records_free(&results);
    return status;
}

static ct_calls calls_in_view(const ct_search *s, colltune_collective collective, bool focused)
{
    ct_calls calls = {0};
    for (size_t i = 0; i < s->calls[collective].count; i++)
        if (!focused || s->source->weight(s->source, &s->calls[collective].items[i]) > 1)
            CT_APPEND(calls, s->calls[collective].items[i]);
    return calls;
}

static ct_proposals think(ct_search *s, bool focused, bool *refined)
{
    ct_proposals proposals = {0};
    ct_site_update(s->site);
    for (colltune_collective each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++) {
        ct_calls *calls = &s->calls[each];
        ct_calls in_view = calls_in_view(s, each, focused);
        if (in_view.count == 0)
            continue;
        s->candidates[each] =
            ct_candidates_make(s->site, each, s->assumptions, &s->source->choices[each]);
        ct_calls finer = {0};
        ct_propose(&s->candidates[each], s->source, &in_view, &s->earlier, &proposals, &finer);
        free(in_view.items);
        for (size_t i = 0; i < finer.count; i++)
            CT_APPEND(*calls, finer.items[i]);
        CT_SORT(*calls, ct_order_calls);
        *refined |= finer.count > 0;
        free(finer.items);
    }
    return proposals;
}

ct_search *ct_search_open(ct_site *site, ct_source *source, unsigned assumptions)
{
    ct_search *s = ct_allocate(1, sizeof *s);
    *s = (ct_search){.site = site, .source = source, .assumptions = assumptions};
    for (size_t i = 0; i < source->scope.count; i++)
        CT_APPEND(s->calls[source->scope.items[i].collective], source->scope.items[i]);
    /* A search that resumes spends its time on what is new, or was very noisy. */
    for (size_t i = 0; i < site->records.measurements.count; i++)
        if (site->records.measurements.items[i].spread <= ct_constants.steady_spread)
            CT_APPEND(s->earlier, site->records.measurements.items[i]);
    CT_SORT(s->earlier, ct_order_measurements);
    return s;
}

colltune_status ct_search_run(ct_search *s, bool focused, bool *settled, colltune_error *error)
{
    colltune_status status = COLLTUNE_OK;
    *settled = false;
    for (bool going = true; going && status == COLLTUNE_OK && s->source->left_s(s->source) > 0;) {
        double began_s = ct_clock_s();
        bool refined = false;
        ct_proposals proposals = think(s, focused, &refined);
        ct_proposals batch = choose_batch(s, &proposals, ct_clock_s() - began_s);
        *settled = proposals.count == 0 && !refined;
        going = batch.count > 0 || refined;
        status = run_batch(s, &batch, error);
        status = status == COLLTUNE_OK ? ct_check_interrupt(error) : status;
        free(batch.items);
        free(proposals.items);
        for (int each = 0; each < COLLTUNE_COLLECTIVE_COUNT; each++)
            ct_candidates_free(&s->candidates[each]);
    }
    ct_site_update(s->site);
    return status;
}

void ct_search_close(ct_search *s)
{
    for (int each = 0; s && each < COLLTUNE_COLLECTIVE_COUNT; each++)
        free(s->calls[each].items);
    if (s)
        free(s->earlier.items);
    free(s);
}
