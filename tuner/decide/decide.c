#include "tuner/decide/decide.h"

#include "src/table/ruleset.h"

#include <math.h>

/* Rules return to the default at this multiple of the largest size covered. */
enum { SIZE_REACH = 2 };

typedef struct {
    ct_problem problem;
    ct_spans spans;
    ct_span_losses *losses; /* of each span */
    bool hopeful;           /* untimed risks bar nothing, since they are about to be timed */
    int radix;              /* the only one that rules may use, or 0 for any */
} judge;

typedef struct {
    ct_ruleset ruleset;
    double mean_loss;
    ct_risks risks;
} verdict;

/* A copy of the losses, with those candidates barred that this judge may not use. */
static ct_loss_table usable_losses(const judge *j, const ct_span_losses *all)
{
    ct_loss_table table = all->table;
    size_t cells = table.keys.count * table.candidates;
    table.losses = ct_allocate(cells, sizeof *table.losses);
    for (size_t i = 0; i < cells; i++) {
        const ct_candidate *candidate = &j->problem.candidates->list.items[i % table.candidates];
        bool radix_fits = !j->radix || !(candidate->algorithm->parameters & CT_USES_RADIX) ||
                          ct_candidate_radix(candidate) == j->radix;
        bool usable = radix_fits && (j->hopeful || all->risks[i].chance == 0);
        table.losses[i] = usable ? all->table.losses[i] : INFINITY;
    }
    return table;
}

static void add_risks_taken(const ct_span_losses *all, const ct_picks *picks, ct_risks *risks)
{
    const ct_loss_table *table = &all->table;
    for (size_t row = 0; row < table->keys.count; row++) {
        size_t cell = row * table->candidates + ct_pick_at(picks, table->keys.items[row]);
        ct_risk risk = all->risks[cell];
        risk.stake = -table->losses[cell];
        if (risk.chance > 0)
            CT_APPEND(*risks, risk);
    }
}

/* A span shares the rules of the next larger one unless its own would be clearly better. */
static ct_picks pick_for(const judge *j, const ct_loss_table *table, const ct_picks *larger,
                         double *loss)
{
    double rule_price =
        ct_constants.margin + (ct_problem_needs_proof(&j->problem) ? ct_constants.proof_price : 0);
    ct_picks own = ct_best_picks(table, j->problem.sizing.one_rule ? INFINITY : rule_price);
    double own_loss = ct_picks_loss(&own, table);
    double shared_loss = larger ? ct_picks_loss(larger, table) : INFINITY;
    bool share = shared_loss <= fmin(0, own_loss + rule_price * (double)(own.count + 1));
    *loss = share ? shared_loss : own_loss;
    if (!share || !larger)
        return own;
    own.count = 0;
    for (size_t i = 0; i < larger->count; i++)
        CT_APPEND(own, larger->items[i]);
    return own;
}

/* Picks again for as long as the span's further calls bar something that was picked. */
static ct_picks pick_safely(const judge *j, ct_span_losses *losses, const ct_picks *larger,
                            double *loss)
{
    ct_picks picks = {0};
    do {
        ct_loss_table table = usable_losses(j, losses);
        free(picks.items);
        picks = pick_for(j, &table, larger, loss);
        free(table.losses);
    } while (ct_span_losses_check(&j->problem, &picks, j->hopeful, losses));
    ct_span_losses_trim(losses);
    return picks;
}

static colltune_basis basis_of(const judge *j, const ct_span *span, const colltune_choice *choice,
                               uint64_t from_key, uint64_t end_key)
{
    const ct_measurements *all = &j->problem.candidates->measurements;
    colltune_basis basis = COLLTUNE_INTERPOLATED;
    int ppn = j->problem.sizing.sees_layout ? span->to_ppn : 1;
    colltune_layout largest = {span->to_ranks > ppn ? span->to_ranks / ppn : 1, ppn};
    bool beyond =
        span->layouts.count == 0 && ct_coverage_extrapolates(&j->problem.coverage, largest);
    for (size_t i = 0; beyond && i < span->others.count; i++)
        beyond = ct_coverage_extrapolates(&j->problem.coverage, span->others.items[i]);
    for (size_t i = 0; i < span->layouts.count; i++) {
        colltune_layout layout = span->layouts.items[i];
        beyond |= ct_coverage_extrapolates(&j->problem.coverage, layout);
        ct_measurement first = {.call = {j->problem.candidates->collective, layout, 0}};
        for (size_t k = CT_LOWER_BOUND(*all, &first, ct_order_measurements);
             k < all->count && ct_layout_compare(all->items[k].call.layout, layout) == 0; k++) {
            uint64_t key = ct_problem_key(&j->problem, layout, all->items[k].call.bytes);
            if (key >= from_key && key < end_key &&
                !ct_choice_compare(&all->items[k].choice, choice))
                basis = COLLTUNE_MEASURED;
        }
    }
    return beyond ? COLLTUNE_EXTRAPOLATED : basis;
}

static void add_span(const judge *j, const ct_span *span, const ct_picks *picks,
                     ct_ruleset *ruleset)
{
    ct_block *block = ct_ruleset_add_block(ruleset, span->from_ppn, span->from_ranks);
    for (size_t i = 0; i < picks->count; i++) {
        ct_pick pick = picks->items[i];
        const colltune_choice *choice = &j->problem.candidates->list.items[pick.candidate].choice;
        uint64_t end_key = i + 1 < picks->count ? picks->items[i + 1].from_key : UINT64_MAX;
        colltune_decision decision = {*choice, basis_of(j, span, choice, pick.from_key, end_key),
                                      false};
        ct_block_add_rule(block, pick.from_key, &decision);
    }
}

/* Whatever no span covers gets a block that says "default". */
static ct_ruleset assemble(const judge *j, const ct_spans *spans, const ct_picks *picks)
{
    ct_ruleset ruleset = {.times_ranks = j->problem.sizing.times_ranks};
    for (size_t i = 0; i < spans->count; i++) {
        const ct_span *span = &spans->items[i];
        if (i == 0 && span->from_ppn > 1)
            ct_ruleset_add_block(&ruleset, 1, 1);
        if (i == 0 || span[-1].from_ppn != span->from_ppn)
            ct_ruleset_add_block(&ruleset, span->from_ppn, 1);
        add_span(j, span, &picks[i], &ruleset);
        bool last = i + 1 == spans->count;
        if (last || span[1].from_ppn != span->from_ppn)
            ct_ruleset_add_block(&ruleset, span->from_ppn, span->to_ranks + 1);
        if (last ? span->to_ppn < CT_MAX_RANKS : span[1].from_ppn > span->to_ppn + 1)
            ct_ruleset_add_block(&ruleset, span->to_ppn + 1, 1);
    }
    ct_ruleset_tidy(&ruleset);
    return ruleset;
}

/* Sizes far beyond the largest that was covered keep the default. */
static void end_with_default(const judge *j, const ct_span *span, ct_picks *picks)
{
    uint64_t end_key = ct_problem_key(&j->problem, (colltune_layout){span->to_ranks, 1},
                                      SIZE_REACH * ct_coverage_largest(&j->problem.coverage));
    while (picks->count > 1 && picks->items[picks->count - 1].from_key > 2 * end_key)
        picks->count--;
    if (!j->problem.sizing.one_rule && picks->items[picks->count - 1].candidate != 0)
        CT_APPEND(*picks, (ct_pick){(uint64_t)fmax((double)end_key + 1,
                                                   (double)picks->items[picks->count - 1].from_key),
                                    0});
}

static verdict decide_spans(const judge *j)
{
    const ct_spans *spans = &j->spans;
    ct_picks *picks = ct_allocate(spans->count, sizeof *picks);
    verdict result = {0};
    double loss = 0;
    double weight = 0;
    for (size_t i = spans->count; i-- > 0;) {
        const ct_span *span = &spans->items[i];
        bool has_larger = i + 1 < spans->count && span[1].from_ppn == span->from_ppn;
        double own_loss = 0;
        picks[i] = pick_safely(j, &j->losses[i], has_larger ? &picks[i + 1] : NULL, &own_loss);
        loss += own_loss;
        add_risks_taken(&j->losses[i], &picks[i], &result.risks);
        end_with_default(j, span, &picks[i]);
        weight += j->losses[i].weight;
    }
    result.ruleset = assemble(j, spans, picks);
    result.mean_loss = loss / fmax(1, weight);
    for (size_t i = 0; i < spans->count; i++)
        free(picks[i].items);
    free(picks);
    return result;
}

static ct_ints other_radixes(const ct_candidates *candidates)
{
    ct_ints radixes = {0};
    for (size_t c = 0; c < candidates->list.count; c++)
        if (ct_candidate_radix(&candidates->list.items[c]) != CT_USUAL_RADIX)
            CT_APPEND(radixes, ct_candidate_radix(&candidates->list.items[c]));
    CT_SORT_UNIQUE(radixes, ct_order_ints);
    return radixes;
}

static verdict decide_radix(judge *j)
{
    bool one_radix = j->problem.sizing.one_radix;
    j->radix = one_radix ? CT_USUAL_RADIX : 0;
    verdict best = decide_spans(j);
    /* Another radix also changes the MPI's own choices, so it must be clearly better. */
    best.mean_loss -= CT_BETTER_GAIN;
    ct_ints radixes = other_radixes(j->problem.candidates);
    for (size_t i = 0; one_radix && i < radixes.count; i++) {
        j->radix = radixes.items[i];
        verdict other = decide_spans(j);
        verdict worse = other.mean_loss < best.mean_loss ? best : other;
        best = other.mean_loss < best.mean_loss ? other : best;
        ct_ruleset_clear(&worse.ruleset);
        free(worse.risks.items);
    }
    free(radixes.items);
    return best;
}

typedef enum { WHOLE_ALLOCATION, ALL_LAYOUTS, WITH_RISKS } breadth;

static void keep_only(ct_spans *spans, colltune_layout layout)
{
    ct_spans dropped = {0};
    size_t kept = 0;
    for (size_t i = 0; i < spans->count; i++) {
        if (ct_span_holds(&spans->items[i], layout))
            spans->items[kept++] = spans->items[i];
        else
            CT_APPEND(dropped, spans->items[i]);
    }
    spans->count = kept;
    ct_spans_free(&dropped);
}

static verdict decide(const ct_candidates *candidates, colltune_target target, int max_nodes,
                      breadth wanted)
{
    /* With no timing of the default, there is nothing to show a gain against. */
    if (candidates->list.items[0].timings == 0 || !ct_candidates_has_timed(candidates, target))
        return (verdict){0};
    judge j = {{candidates, target, candidates->sizings[target], ct_coverage_of(candidates)},
               .hopeful = wanted == WITH_RISKS};
    j.spans = ct_spans_of(&j.problem.coverage, j.problem.sizing.sees_layout, max_nodes);
    if (wanted == WHOLE_ALLOCATION)
        keep_only(&j.spans, j.problem.coverage.allocation);
    j.losses = ct_losses_of_spans(&j.problem, &j.spans);
    verdict best = decide_radix(&j);
    for (size_t i = 0; i < j.spans.count; i++)
        ct_span_losses_free(&j.losses[i]);
    free(j.losses);
    ct_spans_free(&j.spans);
    ct_coverage_free(&j.problem.coverage);
    return best;
}

ct_ruleset ct_decide(const ct_candidates *candidates, colltune_target target, int max_nodes)
{
    verdict result = decide(candidates, target, max_nodes, ALL_LAYOUTS);
    free(result.risks.items);
    return result.ruleset;
}

ct_ruleset ct_decide_for_allocation(const ct_candidates *candidates, colltune_target target)
{
    verdict result = decide(candidates, target, 0, WHOLE_ALLOCATION);
    free(result.risks.items);
    return result.ruleset;
}

ct_ruleset ct_decide_with_risks(const ct_candidates *candidates, colltune_target target,
                                ct_risks *risks)
{
    verdict result = decide(candidates, target, 0, WITH_RISKS);
    *risks = result.risks;
    return result.ruleset;
}
