#include "probes/conformance/sampling.h"

#include "src/core/status.h"

/* Longer than the pieces into which an MPI cuts a block by itself. */
enum { LONG_UNITS = 9001, CASES_PER_LONG_ONE = 23 };

static const ct_element_kind KINDS[CT_TRIAL_COUNT][2] = {
    [CT_TRIAL_PADDED] = {CT_LOCATED, CT_LOCATED},
    [CT_TRIAL_DERIVED] = {CT_GAPPED, CT_WHOLE},
    [CT_TRIAL_COLUMNS] = {CT_COLUMN, CT_TALL},
    [CT_TRIAL_NEGATIVE_STRIDE] = {CT_BACKWARD, CT_BACKWARD},
    [CT_TRIAL_NEGATIVE_EXTENT] = {CT_DESCENDING, CT_DESCENDING},
    [CT_TRIAL_OFFSET] = {CT_SHIFTED, CT_DISTANT},
    [CT_TRIAL_ORDERED] = {CT_PAIR, CT_GAPPED},
};

/* These describe the same data. */
static const ct_element_kind ALIKE[] = {CT_WORD, CT_WHOLE, CT_GAPPED, CT_TALL, CT_PAIR};

/* SplitMix64. */
static int draw(uint64_t *state, int below)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (int)((bits ^ bits >> 31) % (uint64_t)below);
}

/* Algorithms change course at one element, at one for each rank, and at a segment for each. */
static int draw_units(uint64_t *state, int index, int ranks)
{
    if (index >= CT_USUAL_CASES && index % CASES_PER_LONG_ONE == 0)
        return LONG_UNITS;
    const int units[] = {0,     1,         ranks / 2,     ranks - 1,
                         ranks, ranks + 1, 2 * ranks + 1, 7 * ranks + 3};
    return units[draw(state, CT_LENGTH(units))];
}

static void draw_kinds(uint64_t *state, ct_trial trial, int rank, ct_case *c)
{
    const int kinds = CT_LENGTH(ALIKE);
    c->sent = c->received = KINDS[trial][draw(state, 2)];
    bool by_rank = trial == CT_TRIAL_RANKS_DIFFER || trial == CT_TRIAL_ALL_DIFFER;
    bool by_side = trial == CT_TRIAL_SIDES_DIFFER || trial == CT_TRIAL_ALL_DIFFER;
    if (!by_rank && !by_side)
        return;
    int sent = draw(state, kinds);
    sent += by_rank ? rank * (1 + draw(state, kinds - 1)) : 0;
    int received = by_side ? sent + 1 + draw(state, kinds - 1) : sent;
    c->sent = ALIKE[sent % kinds];
    c->received = ALIKE[received % kinds];
}

/* MPI defines its own operations on its own datatypes alone. */
static ct_reduction reduction_for(ct_trial trial, const ct_case *c)
{
    if (!ct_collectives[c->collective].reduces || c->sent == CT_WORD)
        return CT_SUM;
    return c->sent == CT_LOCATED       ? CT_MAXLOC
           : trial == CT_TRIAL_ORDERED ? CT_COMPOSITION
                                       : CT_USER_SUM;
}

static bool is_guarded(ct_trial trial, ct_reduction reduction, unsigned guards)
{
    unsigned predefined = CT_FAILS_PLAIN | CT_FAILS_PADDED | CT_FAILS_IGNORED;
    return (guards & CT_GUARD_DERIVED && !(predefined >> trial & 1)) ||
           (guards & CT_GUARD_USER_OPS && reduction >= CT_USER_SUM) ||
           (guards & CT_GUARD_ORDERED_OPS && reduction == CT_COMPOSITION);
}

bool ct_draw_case(const ct_sampler *sampler, int index, ct_case *c)
{
    colltune_collective collective = sampler->collective;
    ct_trial trial = sampler->trial;
    uint64_t state = (uint64_t)index * CT_TRIAL_COUNT + trial;
    *c = (ct_case){collective, .root = draw(&state, sampler->ranks)};
    c->units = draw_units(&state, index, sampler->ranks);
    c->in_place = draw(&state, 2) && !(sampler->guards & CT_GUARD_IN_PLACE);
    c->uneven = draw(&state, 3) && !(sampler->guards & CT_GUARD_UNEVEN) &&
                (ct_collectives[collective].uneven ||
                 ct_blocking_form(collective) == COLLTUNE_REDUCE_SCATTER);
    c->ignored = trial != CT_TRIAL_IGNORED ? CT_FULL_VALUES
                 : draw(&state, 2)         ? CT_NULL_VALUES
                                           : CT_STRAY_VALUES;
    draw_kinds(&state, trial, sampler->rank, c);
    c->persistent = ct_is_nonblocking(collective) && draw(&state, 2);
    c->unit_words = trial == CT_TRIAL_PLAIN ? 1 : trial == CT_TRIAL_PADDED ? 3 : 2;
    c->reduction = reduction_for(trial, c);
    return ct_trials_of(collective) >> trial & 1 &&
           !is_guarded(trial, c->reduction, sampler->guards);
}
