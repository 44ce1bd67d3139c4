/* The trials of the conformance battery, which the probe runs and the tuner draws conclusions from.
 * Each is one kind of legal call. A set of trials has a bit for each. */
#ifndef CT_TRIALS_H
#define CT_TRIALS_H

#include "src/core/call.h"

/* Sets of assumptions. */
enum {
    CT_IF_COMMUTATIVE = 1 << CT_COMMUTATIVE_OPS,
    CT_IF_MATCHING = 1 << CT_MATCHING_TYPES,
    CT_IF_SAME = 1 << CT_SAME_TYPES,
    CT_IF_FULL = 1 << CT_FULL_ARGUMENTS,
};

/* X(constant, name, the assumptions of which any rules its calls out, what it calls with) */
#define CT_TRIALS(X)                                                                             \
    X(PLAIN, "plain", 0, "a predefined datatype")                                                \
    X(PADDED, "padded", 0, "a predefined pair type")                                             \
    X(DERIVED, "derived", 0, "a derived datatype")                                               \
    X(COLUMNS, "columns", 0, "a datatype whose elements interleave")                             \
    X(NEGATIVE_STRIDE, "negative-stride", 0, "a datatype with a negative stride")                \
    X(NEGATIVE_EXTENT, "negative-extent", CT_IF_SAME, "a datatype with a negative extent")       \
    X(OFFSET, "offset", 0, "a datatype whose data starts at an offset")                          \
    X(ORDERED, "non-commutative", CT_IF_COMMUTATIVE, "an operation that does not commute")       \
    X(RANKS_DIFFER, "types-by-rank", CT_IF_MATCHING, "different datatypes on different ranks")   \
    X(SIDES_DIFFER, "types-by-side", CT_IF_SAME, "different datatypes to send and to receive")   \
    X(ALL_DIFFER, "types-by-both", CT_IF_MATCHING | CT_IF_SAME,                                  \
      "datatypes that differ by rank, and to send and to receive")                               \
    X(IGNORED, "ignored-arguments", CT_IF_FULL, "any values for the arguments that MPI ignores") \
    X(HUGE, "huge", 0, "over 2 GiB in all")

#define CT_TRIAL_CONSTANT(constant, ...) CT_TRIAL_##constant,
typedef enum { CT_TRIALS(CT_TRIAL_CONSTANT) CT_TRIAL_COUNT } ct_trial;

#define CT_TRIAL_BIT(constant, ...) CT_FAILS_##constant = 1 << CT_TRIAL_##constant,
enum { CT_TRIALS(CT_TRIAL_BIT) };

/* A site has neither the time nor the memory for huge calls. */
enum { CT_BATTERY = (1 << CT_TRIAL_HUGE) - 1 };

/* The trials whose kind of call the collective has. */
static inline unsigned ct_trials_of(colltune_collective collective)
{
    const ct_collective *c = &ct_collectives[collective];
    unsigned of_two_sides = CT_FAILS_SIDES_DIFFER | CT_FAILS_ALL_DIFFER | CT_FAILS_IGNORED;
    unsigned of_one_type = CT_FAILS_ORDERED - 1;
    return ct_is_barrier(collective) ? CT_FAILS_PLAIN
           : c->reduces              ? of_one_type | CT_FAILS_ORDERED
           : c->sized_by_block       ? of_one_type | CT_FAILS_RANKS_DIFFER | of_two_sides
                                     : of_one_type | CT_FAILS_RANKS_DIFFER;
}

/* A site runs this many cases of each trial, on up to this many ranks. Later cases are also long.
 */
enum { CT_USUAL_CASES = 32, CT_MOST_TRIAL_RANKS = 8 };

/* Calls that some tuning files can tell apart, and so keep away from an algorithm. */
enum {
    CT_GUARD_USER_OPS = 1,
    CT_GUARD_ORDERED_OPS = 2,
    CT_GUARD_IN_PLACE = 4,
    CT_GUARD_UNEVEN = 8,
    CT_GUARD_DERIVED = 16, /* with a derived datatype on any rank */
};

#endif
