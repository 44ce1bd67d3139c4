#include "tuner/decide/losses.h"

#include "tuner/decide/harm.h"
#include "tuner/measure/grid.h"

#include <math.h>

/* In place of a size: all that lie outside those covered. */
#define OTHER_SIZES UINT64_MAX

/* A call, and the sizes and rows of the table that it speaks for. */
typedef struct ct_sample_call {
    colltune_call call;
    uint64_t last_bytes;
    size_t first_row, end_row;
    size_t previous_row; /* the first of the layout's next smaller size */
    size_t end_of_gain;  /* its gain is spread over the rows up to here */
    double weight;
    ct_forecast forecast;
    bool *weighed; /* for each candidate */
} sample;

uint64_t ct_problem_key(const ct_problem *problem, colltune_layout layout, uint64_t bytes)
{
    return bytes * (problem->sizing.times_ranks ? (uint64_t)ct_layout_ranks(layout) : 1);
}

static bool is_offered(const ct_problem *p, const ct_candidate *candidate)
{
    return candidate->admitted && candidate->algorithm->target == p->target &&
           candidate->timings > 0;
}

static bool is_timed(const ct_candidates *candidates, size_t candidate, const colltune_call *call)
{
    return ct_count_timings(&candidates->known, &candidates->list.items[0].choice, call, NULL) >
               0 &&
           ct_count_timings(&candidates->known, &candidates->list.items[candidate].choice, call,
                            NULL) > 0;
}

static double loss_of(const ct_problem *p, const ct_forecast *forecast, size_t c, const sample *s,
                      const ct_contrast *contrast)
{
    const ct_candidates *candidates = p->candidates;
    const colltune_call *call = &s->call;
    const ct_candidate *candidate = &candidates->list.items[c];
    if (ct_candidates_lacks(candidates, &candidate->choice, call) ||
        ct_candidates_refute(candidates, candidate, call, s->last_bytes) ||
        ct_harms_other_elements(candidates, forecast, candidate, call, s->last_bytes))
        return INFINITY;
    /* Between equals, a rule should name the algorithm that really runs. */
    if (ct_candidate_yields_to_default(candidate, call))
        return ct_constants.margin;
    return ct_is_likely_harm(contrast) || !ct_candidates_can_run(candidates, candidate, call)
               ? INFINITY
               : ct_loss(contrast);
}

static void add_loss(const sample *s, size_t c, double loss, ct_loss_table *table)
{
    for (size_t row = s->first_row; row < s->end_row; row++) {
        double *sum = &table->losses[row * table->candidates + c];
        if (isinf(loss))
            *sum = INFINITY;
        else if (row < s->end_of_gain)
            *sum += s->weight * loss / (double)(s->end_of_gain - s->first_row);
    }
}

/* On part of a node, which the search and the proofs spend little on, harm must be
 * unlikely, and no formula alone may vouch for that. The default may switch anywhere between two
 * sizes, so both must be safe. */
static void add_risk(const ct_problem *p, const sample *s, size_t c, double time,
                     const ct_contrast *contrast, ct_span_losses *losses)
{
    const ct_candidate *candidate = &p->candidates->list.items[c];
    if (!ct_algorithm_resolve(&p->candidates->site->catalog, candidate->algorithm,
                              &candidate->choice, &s->call) ||
        ct_candidate_yields_to_default(candidate, &s->call))
        return;
    double chance = contrast->chance_of_harm;
    bool is_known = is_timed(p->candidates, c, &s->call);
    if (chance <= ct_constants.tolerated_risk &&
        (is_known || ct_is_vouched_for(p->candidates, &candidate->choice, &s->call)))
        return;
    ct_risk risk = {s->call, c, time, contrast->change.mean,
                    .chance = fmax(chance, ct_constants.tolerated_risk)};
    for (size_t row = s->previous_row; row < s->end_row; row++) {
        size_t cell = row * losses->table.candidates + c;
        if (is_known)
            losses->table.losses[cell] = INFINITY;
        else if (risk.chance > losses->risks[cell].chance)
            losses->risks[cell] = risk;
    }
}

static bool is_open(const ct_loss_table *table, const sample *s, size_t candidate)
{
    for (size_t row = s->previous_row; row < s->end_row; row++)
        if (isfinite(table->losses[row * table->candidates + candidate]))
            return true;
    return false;
}

static void weigh(const ct_problem *p, const sample *s, const ct_forecast *forecast, size_t c,
                  ct_span_losses *losses)
{
    ct_estimate time = ct_forecast_time(forecast, c);
    ct_contrast contrast = ct_contrast_with(&forecast->untuned, time);
    add_loss(s, c, loss_of(p, forecast, c, s, &contrast), &losses->table);
    if (ct_coverage_is_partial(&p->coverage, s->call.layout))
        add_risk(p, s, c, time.mean, &contrast, losses);
}

static void add_sample(const ct_problem *p, const sample *s, ct_forecast *forecast,
                       ct_span_losses *losses)
{
    bool is_forecast = false;
    for (size_t c = 1; c < losses->table.candidates; c++) {
        if (!is_open(&losses->table, s, c))
            continue;
        if (!is_forecast)
            ct_candidates_forecast(p->candidates, &s->call, forecast);
        is_forecast = true;
        weigh(p, s, forecast, c, losses);
    }
}

static double weight_of(const ct_problem *p, const colltune_call *call)
{
    const ct_application *application = &p->candidates->site->application;
    return ct_application_has(application, call->collective)
               ? ct_constants.background_weight +
                     ct_constants.application_weight * ct_application_share(application, call)
               : 1;
}

static size_t first_row_from(const ct_loss_table *table, uint64_t key)
{
    return CT_LOWER_BOUND(table->keys, &key, ct_order_sizes);
}

static void bar_at_all_sizes(ct_loss_table *table, size_t candidate)
{
    for (size_t row = 0; row < table->keys.count; row++)
        table->losses[row * table->candidates + candidate] = INFINITY;
}

/* Rules that need proof are coarse on all but the whole allocation, so other layouts are judged
 * only as finely as the search's grid. */
static int step_of(const ct_problem *p, colltune_layout layout, bool is_other)
{
    if (ct_problem_needs_proof(p))
        return ct_layout_compare(layout, p->coverage.allocation) != 0 ? CT_GRID_STEP : 1;
    return is_other ? 2 : 1;
}

/* A call can bar all rows up to its layout's next size. Where the table has rows between the two,
 * for other layouts, its gain is spread over those too, or thresholds would weave round them. The
 * gain counts for `layouts` layouts, which may be none. */
static void add_layout(const ct_problem *p, const ct_span *span, colltune_layout layout,
                       bool is_other, size_t layouts, ct_span_losses *losses)
{
    ct_loss_table *table = &losses->table;
    int step = step_of(p, layout, is_other);
    bool interleaved = step > 1 || (p->sizing.times_ranks && span->from_ranks < span->to_ranks);
    ct_sizes sizes = ct_coverage_sizes_apart(&p->coverage, layout, step);
    ct_forecast forecast = {0};
    sample s = {.call = {p->candidates->collective, layout, 0}};
    for (size_t k = 0; k < sizes.count; k++) {
        bool last = k + 1 == sizes.count;
        s.call.bytes = sizes.items[k];
        s.last_bytes = (last ? ct_size_after(s.call.bytes) : sizes.items[k + 1]) - 1;
        s.previous_row = s.first_row;
        s.first_row = first_row_from(table, ct_problem_key(p, layout, sizes.items[k]) + 1) - 1;
        s.end_row = last ? table->keys.count
                         : first_row_from(table, ct_problem_key(p, layout, sizes.items[k + 1]));
        s.end_of_gain = interleaved && !last ? s.end_row : s.first_row + 1;
        s.weight = (double)layouts * step * weight_of(p, &s.call);
        losses->weight += s.weight;
        if (layouts > 0)
            add_sample(p, &s, &forecast, losses);
        else
            CT_APPEND(losses->waiting, s);
    }
    if (p->sizing.one_rule)
        CT_APPEND(losses->waiting, (sample){{p->candidates->collective, layout, OTHER_SIZES},
                                            .end_row = table->keys.count});
    ct_forecast_free(&forecast);
    free(sizes.items);
}

/* The gain on a span's other layouts counts only if it has none of its own. Where rules need proof,
 * the fullest of the layouts that were not timed stands for them all. */
static void add_layouts(const ct_problem *p, const ct_span *span, bool are_others,
                        ct_span_losses *losses)
{
    const ct_layouts *all = are_others ? &span->others : &span->layouts;
    colltune_layout fullest = {0};
    size_t represented = 0;
    for (size_t i = 0; i < all->count; i++) {
        colltune_layout layout = all->items[i];
        bool gains = !are_others ||
                     (span->layouts.count == 0 && !ct_coverage_extrapolates(&p->coverage, layout));
        if (gains && ct_problem_needs_proof(p) && !ct_coverage_has_layout(&p->coverage, layout)) {
            fullest = layout.ppn >= fullest.ppn ? layout : fullest;
            represented++;
            gains = false;
        }
        add_layout(p, span, layout, are_others, gains, losses);
    }
    if (represented > 0)
        add_layout(p, span, fullest, are_others, represented, losses);
}

/* A rule serves every rank count of its span, whichever layouts stand for it. */
static void bar_misfits(const ct_problem *p, const ct_span *span, uint64_t key, double *losses)
{
    const int counts[] = {span->from_ranks, span->from_ranks + 1, span->to_ranks};
    for (size_t i = 0; i < CT_LENGTH(counts); i++) {
        colltune_call call = {p->candidates->collective, {counts[i], 1}, 0};
        call.bytes = (uint64_t)fmax((double)ct_size_after(0),
                                    floor((double)key / (double)ct_problem_key(p, call.layout, 1)));
        for (size_t c = 1; counts[i] <= span->to_ranks && c < p->candidates->list.count; c++) {
            const ct_candidate *candidate = &p->candidates->list.items[c];
            /* An own algorithm is right on any layout. */
            if (ct_algorithm_is_own(candidate->algorithm) ||
                ct_candidate_yields_to_default(candidate, &call))
                continue;
            if (!ct_candidates_can_run(p->candidates, candidate, &call))
                losses[c] = INFINITY;
            else if (i == 0 &&
                     !ct_algorithm_applies(candidate->algorithm, &candidate->choice, &call))
                losses[c] += ct_constants.margin;
        }
    }
}

static ct_sizes keys_of(const ct_problem *p, const ct_span *span)
{
    ct_sizes keys = {0};
    CT_APPEND(keys, 0);
    for (size_t i = 0; i < span->layouts.count || i == 0; i++) {
        colltune_layout layout =
            span->layouts.count ? span->layouts.items[i] : (colltune_layout){span->to_ranks, 1};
        ct_sizes sizes = ct_coverage_sizes(&p->coverage, layout);
        for (size_t k = 0; k < sizes.count; k++)
            CT_APPEND(keys, ct_problem_key(p, layout, sizes.items[k]));
        free(sizes.items);
    }
    CT_SORT_UNIQUE(keys, ct_order_sizes);
    return keys;
}

static ct_span_losses losses_of(const ct_problem *problem, const ct_span *span, const bool *offered)
{
    ct_span_losses losses = {
        .table = {keys_of(problem, span), problem->candidates->list.count, NULL}};
    ct_loss_table *table = &losses.table;
    table->losses = ct_allocate(table->keys.count * table->candidates, sizeof *table->losses);
    losses.risks = ct_allocate(table->keys.count * table->candidates, sizeof *losses.risks);
    for (size_t row = 0; row < table->keys.count; row++)
        bar_misfits(problem, span, table->keys.items[row], table->losses + row * table->candidates);
    /* Sizes below those that were covered keep the default. */
    bool starts_late =
        !problem->sizing.one_rule && problem->coverage.lattice.items[0] > ct_size_after(0);
    for (size_t c = 1; c < table->candidates; c++) {
        if (!offered[c])
            bar_at_all_sizes(table, c);
        else if (starts_late)
            table->losses[c] = INFINITY;
    }
    add_layouts(problem, span, false, &losses);
    add_layouts(problem, span, true, &losses);
    return losses;
}

static void mark_winners(const ct_loss_table *table, bool *winners)
{
    for (size_t row = 0; row < table->keys.count; row++)
        winners[ct_cheapest(table->losses + row * table->candidates, table->candidates)] = true;
}

ct_span_losses *ct_losses_of_spans(const ct_problem *problem, const ct_spans *spans)
{
    size_t count = problem->candidates->list.count;
    bool *offered = ct_allocate(count, sizeof *offered);
    bool *winners = ct_allocate(count, sizeof *winners);
    for (size_t c = 1; c < count; c++)
        offered[c] = is_offered(problem, &problem->candidates->list.items[c]);
    ct_span_losses *losses = ct_allocate(spans->count, sizeof *losses);
    for (size_t i = 0; i < spans->count; i++) {
        if (spans->items[i].layouts.count > 0) {
            losses[i] = losses_of(problem, &spans->items[i], offered);
            mark_winners(&losses[i].table, winners);
        }
    }
    for (size_t i = 0; i < spans->count; i++)
        if (spans->items[i].layouts.count == 0)
            losses[i] = losses_of(problem, &spans->items[i], winners);
    free(offered);
    free(winners);
    return losses;
}

static bool is_usable(const ct_span_losses *losses, size_t row, size_t c, bool hopeful)
{
    size_t cell = row * losses->table.candidates + c;
    return isfinite(losses->table.losses[cell]) && (hopeful || losses->risks[cell].chance == 0);
}

static void check(const ct_problem *p, sample *s, size_t c, ct_span_losses *losses)
{
    if (!s->weighed)
        s->weighed = ct_allocate(losses->table.candidates, sizeof *s->weighed);
    if (s->weighed[c])
        return;
    s->weighed[c] = true;
    if (s->call.bytes == OTHER_SIZES) {
        if (ct_harms_other_sizes(p->candidates, &p->coverage, s->call.layout, c))
            bar_at_all_sizes(&losses->table, c);
        return;
    }
    if (!s->forecast.times)
        ct_candidates_forecast(p->candidates, &s->call, &s->forecast);
    weigh(p, s, &s->forecast, c, losses);
}

bool ct_span_losses_check(const ct_problem *problem, const ct_picks *picks, bool hopeful,
                          ct_span_losses *losses)
{
    const ct_sizes *keys = &losses->table.keys;
    for (size_t i = 0; i < losses->waiting.count; i++) {
        sample *s = &losses->waiting.items[i];
        for (size_t row = s->previous_row; row < s->end_row; row++) {
            size_t c = ct_pick_at(picks, keys->items[row]);
            if (c > 0 && is_usable(losses, row, c, hopeful))
                check(problem, s, c, losses);
        }
    }
    for (size_t row = 0; row < keys->count; row++)
        if (!is_usable(losses, row, ct_pick_at(picks, keys->items[row]), hopeful))
            return true;
    return false;
}

void ct_span_losses_trim(ct_span_losses *losses)
{
    for (size_t i = 0; i < losses->waiting.count; i++) {
        ct_forecast_free(&losses->waiting.items[i].forecast);
        losses->waiting.items[i].forecast = (ct_forecast){0};
    }
}

void ct_span_losses_free(ct_span_losses *losses)
{
    ct_span_losses_trim(losses);
    for (size_t i = 0; i < losses->waiting.count; i++)
        free(losses->waiting.items[i].weighed);
    free(losses->waiting.items);
    free(losses->table.keys.items);
    free(losses->table.losses);
    free(losses->risks);
}
