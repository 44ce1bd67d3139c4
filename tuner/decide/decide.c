#include "tuner/decide/decide.h"

#include "tuner/decide/coverage.h"
#include "tuner/decide/ruleset.h"
#include "tuner/decide/spans.h"
#include "tuner/decide/thresholds.h"

#include <math.h>

/* In log time, summed over calls: what a threshold must gain, and more as timings get noisier. */
static const double RULE_PRICE = 0.02;
static const double RULE_PRICE_PER_NOISE = 1.5;

/* The largest layouts are timed most, and raced first, so noise misleads less there. */
static const double LARGEST_PRICE_PER_NOISE = 0.5;

/* A size between those of the records counts for this much of one. */
static const double IN_BETWEEN = 0.2;

/* With an application, its calls count for this many between them, and the others for less. */
static const double APPLICATION_WEIGHT = 100;
static const double BACKGROUND = 0.2;

/* Between equals, a rule should name the algorithm that really runs. */
static const double MISNOMER = 0.01;

static const double LIKELY = 0.6;

/* A radix that also changes the MPI's own choices must gain this much in the average call. */
static const double WORTH_ANOTHER_RADIX = 0.05;

/* Multiples of the largest size covered: where rules return to the default, and where those that
 * cannot are judged. */
enum { SIZE_REACH = 2, FAR_BEYOND = 16 };

typedef struct {
    const ct_contest *contest;
    colltune_target target;
    ct_coverage coverage;
    ct_sizing sizing;
    int radix; /* the only one that rules may use, or 0 for any */
} judge;

typedef struct {
    ct_ruleset ruleset;
    double mean_loss;
} verdict;

static uint64_t key_of(const judge *j, colltune_layout layout, uint64_t bytes)
{
    return bytes * (j->sizing.times_ranks ? (uint64_t)ct_layout_ranks(layout) : 1);
}

static uint64_t largest_size(const judge *j)
{
    return j->coverage.lattice.items[j->coverage.lattice.count - 1];
}

static int radix_of(const ct_candidate *candidate)
{
    return candidate->choice.radix ? candidate->choice.radix : CT_USUAL_RADIX;
}

static bool is_eligible(const judge *j, const ct_candidate *candidate, const colltune_call *call)
{
    bool radix_fits = !j->radix || !(candidate->algorithm->parameters & CT_USES_RADIX) ||
                      radix_of(candidate) == j->radix;
    return candidate->admitted && candidate->algorithm->target == j->target &&
           candidate->timings > 0 && radix_fits &&
           (ct_contest_can_run(j->contest, candidate, call) ||
            ct_candidate_stands_aside(candidate, call)) &&
           !ct_contest_lacks(j->contest, &candidate->choice, call);
}

static void find_losses(const judge *j, const colltune_call *call, bool extrapolated,
                        double *losses)
{
    const ct_contest *contest = j->contest;
    ct_forecast forecast = {0};
    ct_contest_forecast(contest, call, &forecast);
    for (size_t c = 1; c < contest->candidates.count; c++) {
        const ct_candidate *candidate = &contest->candidates.items[c];
        bool eligible = is_eligible(j, candidate, call);
        /* No gain elsewhere makes up for a call that is likely to be harmed. */
        if (eligible && ct_candidate_stands_aside(candidate, call))
            losses[c] = MISNOMER;
        else if (eligible && ct_chance_of_harm(&forecast, forecast.times[c]) < LIKELY)
            losses[c] = ct_contest_loss(contest, &forecast, c, extrapolated);
        else
            losses[c] = INFINITY;
    }
    free(forecast.times);
}

/* A rule serves every rank count of its span, whichever layouts stand for it. */
static void bar_misfits(const judge *j, const ct_span *span, uint64_t key, double *losses)
{
    const int counts[] = {span->from_ranks, span->from_ranks + 1, span->to_ranks};
    for (size_t i = 0; i < CT_LENGTH(counts); i++) {
        colltune_call call = {j->contest->collective, {counts[i], 1}, 0};
        call.bytes = (uint64_t)fmax((double)ct_size_after(0),
                                    floor((double)key / (double)key_of(j, call.layout, 1)));
        for (size_t c = 1; counts[i] <= span->to_ranks && c < j->contest->candidates.count; c++) {
            const ct_candidate *candidate = &j->contest->candidates.items[c];
            /* An own algorithm is right on any layout. */
            if (candidate->algorithm->target == COLLTUNE_TARGET_SELECTOR ||
                ct_candidate_stands_aside(candidate, &call))
                continue;
            if (!ct_contest_can_run(j->contest, candidate, &call))
                losses[c] = INFINITY;
            else if (i == 0 &&
                     !ct_algorithm_applies(candidate->algorithm, &candidate->choice, &call))
                losses[c] += MISNOMER;
        }
    }
}

/* A rule that cannot have thresholds is also judged at the sizes that it cannot escape. */
static ct_sizes sizes_judged(const judge *j, colltune_layout layout)
{
    ct_sizes sizes = ct_coverage_sizes(&j->coverage, layout);
    if (j->sizing.one_rule && largest_size(j) > 0) {
        CT_APPEND(sizes, ct_size_after(0));
        CT_APPEND(sizes, FAR_BEYOND * largest_size(j));
        CT_SORT_UNIQUE(sizes, ct_order_sizes);
    }
    return sizes;
}

static ct_sizes keys_of(const judge *j, const ct_span *span)
{
    ct_sizes keys = {0};
    CT_APPEND(keys, 0);
    for (size_t i = 0; i < span->layouts.count || i == 0; i++) {
        colltune_layout layout =
            span->layouts.count ? span->layouts.items[i] : (colltune_layout){span->to_ranks, 1};
        ct_sizes sizes = sizes_judged(j, layout);
        for (size_t k = 0; k < sizes.count; k++)
            CT_APPEND(keys, key_of(j, layout, sizes.items[k]));
        free(sizes.items);
    }
    CT_SORT_UNIQUE(keys, ct_order_sizes);
    return keys;
}

static double weight_of(const judge *j, const colltune_call *call)
{
    const ct_application *application = &j->contest->site->application;
    double usual = ct_coverage_has(&j->coverage, call) ? 1 : IN_BETWEEN;
    return application->demands.count
               ? BACKGROUND * usual + APPLICATION_WEIGHT * ct_application_share(application, call)
               : usual;
}

static size_t row_of(const judge *j, const ct_loss_table *table, colltune_layout layout,
                     uint64_t bytes)
{
    uint64_t key = key_of(j, layout, bytes);
    return CT_LOWER_BOUND(table->keys, &key, ct_order_sizes);
}

/* Where keys depend on the rank count, those of a span's layouts lie between each other. A call
 * then speaks for all rows up to its layout's next size, or thresholds would weave round them. */
static double add_layout(const judge *j, const ct_span *span, colltune_layout layout,
                         ct_loss_table *table)
{
    bool interleaved = j->sizing.times_ranks && span->from_ranks < span->to_ranks;
    bool extrapolated = ct_coverage_extrapolates(&j->coverage, layout);
    ct_sizes sizes = sizes_judged(j, layout);
    double *losses = ct_allocate(table->candidates, sizeof *losses);
    double weight = 0;
    for (size_t k = 0; k < sizes.count; k++) {
        colltune_call call = {j->contest->collective, layout, sizes.items[k]};
        size_t first = row_of(j, table, layout, call.bytes);
        size_t end = interleaved && k + 1 < sizes.count
                         ? row_of(j, table, layout, sizes.items[k + 1])
                         : first + 1;
        double share = weight_of(j, &call);
        find_losses(j, &call, extrapolated, losses);
        for (size_t row = first; row < end; row++)
            for (size_t c = 1; c < table->candidates; c++)
                table->losses[row * table->candidates + c] +=
                    share * losses[c] / (double)(end - first);
        weight += share;
    }
    free(losses);
    free(sizes.items);
    return weight;
}

/* Adds the weights of the calls that were judged to *weight. */
static ct_loss_table losses_in(const judge *j, const ct_span *span, double *weight)
{
    ct_loss_table table = {keys_of(j, span), j->contest->candidates.count, NULL};
    table.losses = ct_allocate(table.keys.count * table.candidates, sizeof *table.losses);
    for (size_t row = 0; row < table.keys.count; row++)
        bar_misfits(j, span, table.keys.items[row], table.losses + row * table.candidates);
    /* Sizes below those that were covered keep the default. */
    bool starts_late = !j->sizing.one_rule && j->coverage.lattice.items[0] > ct_size_after(0);
    for (size_t row = 0; row < table.keys.count; row++)
        for (size_t c = 1; c < table.candidates; c++)
            if ((starts_late && row == 0) ||
                j->contest->candidates.items[c].algorithm->target != j->target)
                table.losses[row * table.candidates + c] = INFINITY;
    for (size_t i = 0; i < span->layouts.count; i++)
        *weight += add_layout(j, span, span->layouts.items[i], &table);
    return table;
}

/* A span shares the rules of the next larger one unless its own would be clearly better. */
static ct_picks pick_for(const judge *j, const ct_loss_table *table, const ct_picks *larger,
                         double *loss)
{
    double rule_price =
        RULE_PRICE + (larger ? RULE_PRICE_PER_NOISE : LARGEST_PRICE_PER_NOISE) * j->contest->noise;
    ct_picks own = ct_best_picks(table, j->sizing.one_rule ? INFINITY : rule_price);
    double own_loss = ct_picks_loss(&own, table);
    double shared_loss = larger ? ct_picks_loss(larger, table) : INFINITY;
    bool share = shared_loss <= fmin(0, own_loss + rule_price * (double)(own.count + 1) *
                                                       (j->contest->noise > 0 ? 2 : 1));
    *loss += share ? shared_loss : own_loss;
    if (!share || !larger)
        return own;
    own.count = 0;
    for (size_t i = 0; i < larger->count; i++)
        CT_APPEND(own, larger->items[i]);
    return own;
}

static colltune_basis basis_of(const judge *j, const ct_span *span, const colltune_choice *choice,
                               uint64_t from_key, uint64_t end_key)
{
    const ct_measurements *all = &j->contest->measurements;
    colltune_basis basis = COLLTUNE_INTERPOLATED;
    bool beyond =
        span->layouts.count == 0 &&
        ct_coverage_extrapolates(
            &j->coverage, (colltune_layout){span->to_ranks / span->from_ppn, span->from_ppn});
    for (size_t i = 0; i < span->layouts.count; i++) {
        colltune_layout layout = span->layouts.items[i];
        beyond |= ct_coverage_extrapolates(&j->coverage, layout);
        ct_measurement first = {.call = {j->contest->collective, layout, 0}};
        for (size_t k = CT_LOWER_BOUND(*all, &first, ct_order_measurements);
             k < all->count && ct_layout_compare(all->items[k].call.layout, layout) == 0; k++) {
            uint64_t key = key_of(j, layout, all->items[k].call.bytes);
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
        const colltune_choice *choice = &j->contest->candidates.items[pick.candidate].choice;
        uint64_t end_key = i + 1 < picks->count ? picks->items[i + 1].from_key : UINT64_MAX;
        colltune_decision decision = {*choice, basis_of(j, span, choice, pick.from_key, end_key),
                                      false};
        ct_block_add_rule(block, pick.from_key, &decision);
    }
}

/* Whatever no span covers gets a block that says "default". */
static ct_ruleset assemble(const judge *j, const ct_spans *spans, const ct_picks *picks)
{
    ct_ruleset ruleset = {.times_ranks = j->sizing.times_ranks};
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
        if (last && span->to_ppn < CT_MAX_RANKS)
            ct_ruleset_add_block(&ruleset, span->to_ppn + 1, 1);
    }
    ct_ruleset_tidy(&ruleset);
    return ruleset;
}

/* Sizes far beyond the largest that was covered keep the default. */
static void end_with_default(const judge *j, const ct_span *span, ct_picks *picks)
{
    uint64_t end_key =
        key_of(j, (colltune_layout){span->to_ranks, 1}, SIZE_REACH * largest_size(j));
    while (picks->count > 1 && picks->items[picks->count - 1].from_key > 2 * end_key)
        picks->count--;
    if (!j->sizing.one_rule && picks->items[picks->count - 1].candidate != 0)
        CT_APPEND(*picks, (ct_pick){(uint64_t)fmax((double)end_key + 1,
                                                   (double)picks->items[picks->count - 1].from_key),
                                    0});
}

static verdict decide_spans(const judge *j, const ct_spans *spans)
{
    ct_picks *picks = ct_allocate(spans->count, sizeof *picks);
    double loss = 0;
    double weight = 0;
    for (size_t i = spans->count; i-- > 0;) {
        const ct_span *span = &spans->items[i];
        bool has_larger = i + 1 < spans->count && span[1].from_ppn == span->from_ppn;
        ct_loss_table table = losses_in(j, span, &weight);
        picks[i] = pick_for(j, &table, has_larger ? &picks[i + 1] : NULL, &loss);
        end_with_default(j, span, &picks[i]);
        free(table.keys.items);
        free(table.losses);
    }
    verdict result = {assemble(j, spans, picks), loss / fmax(1, weight)};
    for (size_t i = 0; i < spans->count; i++)
        free(picks[i].items);
    free(picks);
    return result;
}

static ct_ints other_radixes(const ct_contest *contest)
{
    ct_ints radixes = {0};
    for (size_t c = 0; c < contest->candidates.count; c++)
        if (radix_of(&contest->candidates.items[c]) != CT_USUAL_RADIX)
            CT_APPEND(radixes, radix_of(&contest->candidates.items[c]));
    CT_SORT_UNIQUE(radixes, ct_order_ints);
    return radixes;
}

ct_ruleset ct_decide(const ct_contest *contest, colltune_target target, int max_nodes)
{
    /* With no timing of the default, there is nothing to show a gain against. */
    if (contest->candidates.items[0].timings == 0 || !ct_contest_has_timed(contest, target))
        return (ct_ruleset){0};
    ct_sizing sizing = contest->sizings[target];
    judge j = {.contest = contest,
               .coverage = ct_coverage_of(contest),
               .target = target,
               .sizing = sizing,
               .radix = sizing.one_radix ? CT_USUAL_RADIX : 0};
    ct_spans spans = ct_spans_of(&j.coverage.layouts, sizing.sees_layout, max_nodes);
    verdict best = decide_spans(&j, &spans);
    best.mean_loss -= WORTH_ANOTHER_RADIX;
    ct_ints radixes = other_radixes(contest);
    for (size_t i = 0; sizing.one_radix && i < radixes.count; i++) {
        j.radix = radixes.items[i];
        verdict other = decide_spans(&j, &spans);
        ct_ruleset_clear(other.mean_loss < best.mean_loss ? &best.ruleset : &other.ruleset);
        best = other.mean_loss < best.mean_loss ? other : best;
    }
    free(radixes.items);
    ct_spans_free(&spans);
    ct_coverage_free(&j.coverage);
    return best.ruleset;
}
