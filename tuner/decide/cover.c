#include "tuner/decide/cover.h"

#include "src/table/ruleset.h"
#include "tuner/decide/shipping.h"
#include "tuner/measure/grid.h"
#include "tuner/mpi/hazards.h"

#include <math.h>

/* Timings of different launches can differ by this much in log time for no reason, so only a
 * greater loss ends a choice's races early. */
static const double PLAIN_LOSS = -0.4;

/* From this many pairs on, the models have no say. */
enum { TELLING_PAIRS = 3 };

typedef enum { BY_SIZE, BY_RANKS } axis;

/* The calls that must share a choice, and how the best does. */
typedef struct {
    int64_t index;
    uint64_t least, most; /* the calls' ends on the axis */
    const ct_candidate *candidate;
    double score, gain;
    bool gains_clearly;
} cell;

typedef CT_LIST(cell) cells;

ct_cover ct_cover_of(const ct_candidates *candidates)
{
    const ct_calls *scope = &candidates->site->records.scope;
    ct_cover cover = {.candidates = candidates};
    for (size_t i = 0; i < scope->count; i++)
        if (scope->items[i].collective == candidates->collective)
            CT_APPEND(cover.calls, scope->items[i]);
    bool has_scope = cover.calls.count > 0;
    for (size_t i = 0; !has_scope && i < candidates->measurements.count; i++)
        CT_APPEND(cover.calls, candidates->measurements.items[i].call);
    CT_SORT_UNIQUE(cover.calls, ct_order_calls);
    cover.default_times = ct_allocate(cover.calls.count, sizeof(double));
    cover.gains = ct_allocate(cover.calls.count * candidates->list.count, sizeof(double));
    for (size_t i = 0; i < cover.calls.count; i++)
        cover.default_times[i] =
            ct_candidates_predict(candidates, candidates->list.items, &cover.calls.items[i]).mean;
    for (size_t i = 0; i < cover.calls.count * candidates->list.count; i++)
        cover.gains[i] = NAN;
    return cover;
}

void ct_cover_free(ct_cover *cover)
{
    free(cover->calls.items);
    free(cover->default_times);
    free(cover->gains);
}

static bool is_refuted(const ct_comparison *c)
{
    return c->harmful ? c->pairs >= CT_LEAST_RACES || c->gain < PLAIN_LOSS
                      : !c->harmless && c->pairs >= CT_MOST_RACES;
}

static bool is_cleared(const ct_comparison *c)
{
    return c->harmless && c->pairs >= CT_LEAST_RACES;
}

static bool has_proved_gain(const ct_proofs *proofs, const ct_comparison *c)
{
    return c->faster && c->gain > CT_CLEAR_GAIN &&
           ct_proofs_have_algorithm(proofs, c->call.collective, &c->choice);
}

bool ct_cover_awaits(const ct_proofs *proofs, const colltune_call *call,
                     const colltune_choice *choice)
{
    const ct_comparison *c = ct_proofs_find(proofs, call, choice);
    return !is_refuted(c) && c->pairs < CT_MOST_RACES &&
           (!is_cleared(c) || (c->gain > CT_CLEAR_GAIN && !has_proved_gain(proofs, c)));
}

static double expected_gain(const ct_cover *cover, size_t call, const ct_candidate *candidate,
                            const ct_comparison *c)
{
    if (c->pairs >= TELLING_PAIRS)
        return c->gain;
    const ct_candidates *all = cover->candidates;
    double *predicted =
        &cover->gains[call * all->list.count + (size_t)(candidate - all->list.items)];
    if (isnan(*predicted))
        *predicted = cover->default_times[call] -
                     ct_candidates_predict(all, candidate, &cover->calls.items[call]).mean;
    return (*predicted + c->pairs * c->gain) / (1 + c->pairs);
}

static uint64_t position_of(const colltune_call *call, axis along)
{
    return along == BY_RANKS ? (uint64_t)ct_layout_ranks(call->layout) : call->bytes;
}

static int64_t cell_of(const colltune_call *call, axis along)
{
    return along == BY_RANKS
               ? ct_layout_ranks(call->layout)
               : (int64_t)floor(log2(fmax(1, (double)call->bytes)) / log2(CT_GRID_STEP));
}

/* Races that have begun are not given up for a slightly better prospect. */
static double head_start(const ct_comparison *c, ct_cover_standard standard)
{
    if (c->pairs == 0)
        return 0;
    return standard == CT_COVER_NEAREST_TO_PROOF && c->gain > CT_TOLERABLE_GAIN ? -2 * PLAIN_LOSS
                                                                                : CT_CLEAR_GAIN;
}

/* Fills in the outlook of `trial`. Returns false if its candidate falls short of the standard. */
static bool assess(const ct_cover *cover, axis along, ct_cover_standard standard, cell *trial)
{
    const ct_proofs *proofs = &cover->candidates->site->proofs;
    for (size_t i = 0; i < cover->calls.count; i++) {
        const colltune_call *call = &cover->calls.items[i];
        if (cell_of(call, along) != trial->index)
            continue;
        const ct_comparison *c = ct_proofs_find(proofs, call, &trial->candidate->choice);
        if (is_refuted(c) || (standard == CT_COVER_PROVED && !is_cleared(c)))
            return false;
        double gain = expected_gain(cover, i, trial->candidate, c);
        if (standard == CT_COVER_PREDICTED && !is_cleared(c) && gain < CT_TOLERABLE_GAIN)
            return false;
        trial->gain += c->pairs > 0 ? gain : fmax(gain, PLAIN_LOSS);
        trial->score += gain + head_start(c, standard);
        trial->gains_clearly |=
            standard == CT_COVER_PROVED ? has_proved_gain(proofs, c) : gain > CT_CLEAR_GAIN;
    }
    return true;
}

static bool can_serve(const ct_candidates *all, const ct_candidate *candidate)
{
    const ct_file_check *check =
        ct_file_check_of(&all->site->records, all->collective, &candidate->choice);
    return candidate->admitted && candidate->timings > 0 &&
           candidate->algorithm->target == COLLTUNE_TARGET_LIBRARY && (!check || check->passed);
}

static void fill(const ct_cover *cover, axis along, ct_cover_standard standard, cell *best)
{
    const ct_candidates *all = cover->candidates;
    const cell empty = *best;
    for (size_t k = 1; k < all->list.count; k++) {
        cell trial = empty;
        trial.candidate = &all->list.items[k];
        if (can_serve(all, trial.candidate) && assess(cover, along, standard, &trial) &&
            (!best->candidate || trial.score > best->score))
            *best = trial;
    }
}

static int by_index(const void *a, const void *b)
{
    return CT_COMPARE(((const cell *)a)->index, ((const cell *)b)->index);
}

static cells cells_along(const ct_cover *cover, axis along)
{
    cells all = {0};
    for (size_t i = 0; i < cover->calls.count; i++)
        CT_APPEND(all, (cell){cell_of(&cover->calls.items[i], along), .least = UINT64_MAX});
    CT_SORT_UNIQUE(all, by_index);
    for (size_t i = 0; i < cover->calls.count; i++) {
        const colltune_call *call = &cover->calls.items[i];
        cell *own =
            &all.items[CT_LOWER_BOUND(all, &(cell){.index = cell_of(call, along)}, by_index)];
        uint64_t at = position_of(call, along);
        own->least = at < own->least ? at : own->least;
        own->most = at > own->most ? at : own->most;
    }
    return all;
}

/* No algorithm has been tried on huge calls, so the rules by size end below those. */
static ct_ruleset rules_of(const ct_cover *cover, const cells *all, axis along,
                           ct_cover_standard standard)
{
    ct_ruleset rules = {0};
    ct_block *block = NULL;
    for (const cell *c = all->items; c < all->items + all->count; c++) {
        uint64_t below = c > all->items ? c[-1].most : 0;
        uint64_t between = (uint64_t)sqrt((double)below * (double)c->least) + 1;
        if (!block || along == BY_RANKS)
            block = ct_ruleset_add_block(&rules, 1, block ? (int)below + 1 : 1);
        ct_block_add_rule(block, along == BY_SIZE && c > all->items ? between : 0,
                          &(colltune_decision){c->candidate->choice, COLLTUNE_MEASURED,
                                               standard == CT_COVER_PROVED});
    }
    const colltune_call *largest = &cover->calls.items[cover->calls.count - 1];
    uint64_t huge = ct_least_huge_key(largest->collective, false, ct_layout_ranks(largest->layout));
    if (along == BY_SIZE && huge > all->items[all->count - 1].most)
        ct_block_add_rule(block, huge, &ct_default_decision);
    ct_ruleset_tidy(&rules);
    return rules;
}

/* Replaces `best` if this axis gives more than *best_gain, which is a sum over the calls. */
static void try_axis(const ct_cover *cover, axis along, ct_cover_standard standard,
                     ct_ruleset *best, double *best_gain)
{
    cells all = cells_along(cover, along);
    bool is_complete = true;
    bool gains_clearly = false;
    double gain = 0;
    for (cell *c = all.items; is_complete && c < all.items + all.count; c++) {
        fill(cover, along, standard, c);
        is_complete = c->candidate != NULL;
        gains_clearly |= c->gains_clearly;
        gain += c->gain;
    }
    if (is_complete && gains_clearly && gain > *best_gain && all.count < CT_MOST_COVERING_RULES) {
        ct_ruleset_clear(best);
        *best = rules_of(cover, &all, along, standard);
        *best_gain = gain;
    }
    free(all.items);
}

ct_ruleset ct_cover_rules(const ct_cover *cover, ct_cover_standard standard)
{
    ct_ruleset best = {0};
    bool ships = standard == CT_COVER_PROVED || standard == CT_COVER_PREDICTED;
    double best_gain = (ships ? CT_LEAST_GAIN : -CT_CLEAR_GAIN) * (double)cover->calls.count;
    if (!cover->candidates->sizings[COLLTUNE_TARGET_LIBRARY].one_rule)
        try_axis(cover, BY_SIZE, standard, &best, &best_gain);
    try_axis(cover, BY_RANKS, standard, &best, &best_gain);
    return best;
}
