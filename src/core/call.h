/* The shared vocabulary: collectives, layouts, calls and choices. */
#ifndef CT_CALL_H
#define CT_CALL_H

#include "src/core/colltune.h"

#define CT_DEFAULT "default"

#define CT_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Probes send ints, which matters to the algorithms that fall back on short vectors. */
enum { CT_ELEMENT_BYTES = 4 };

/* The blocking collectives come first, and their non-blocking forms follow in the same order. */
enum { CT_BLOCKING_COUNT = COLLTUNE_IALLGATHER };

/* A set of collectives has a bit for each. */
_Static_assert(COLLTUNE_COLLECTIVE_COUNT == 32, "a set is an unsigned int");
#define CT_ALL_COLLECTIVES (~0U)
#define CT_BLOCKING_COLLECTIVES ((1U << CT_BLOCKING_COUNT) - 1)
#define CT_NONBLOCKING_COLLECTIVES (~CT_BLOCKING_COLLECTIVES)

static inline bool ct_is_nonblocking(colltune_collective collective)
{
    return collective >= COLLTUNE_IALLGATHER;
}

/* Both accept either form. */
static inline colltune_collective ct_blocking_form(colltune_collective collective)
{
    return (colltune_collective)(collective % CT_BLOCKING_COUNT);
}

static inline colltune_collective ct_nonblocking_form(colltune_collective collective)
{
    return (colltune_collective)(ct_blocking_form(collective) + CT_BLOCKING_COUNT);
}

/* In either form. Such a call has no size. */
static inline bool ct_is_barrier(colltune_collective collective)
{
    return ct_blocking_form(collective) == COLLTUNE_BARRIER;
}

enum { CT_MAX_RANKS = 1 << 24 };
#define CT_MAX_BYTES (UINT64_C(1) << 40)

/* What a user may vouch for, as bit numbers. */
enum {
    CT_COMMUTATIVE_OPS,
    CT_MATCHING_TYPES,
    CT_SAME_TYPES,
    CT_FULL_ARGUMENTS,
    CT_ASSUMPTION_COUNT
};
enum { CT_ALL_ASSUMPTIONS = (1 << CT_ASSUMPTION_COUNT) - 1 };

extern const char *const ct_assumption_names[CT_ASSUMPTION_COUNT];

/* Which ranks have a buffer, and whether it holds one block or one for each rank. */
enum { CT_ROOT_SENDS = 1, CT_ROOT_RECEIVES = 2, CT_BLOCK_TO_EACH = 4, CT_BLOCK_FROM_EACH = 8 };

typedef struct {
    const char *name;
    unsigned flow;
    bool sized_by_block; /* `bytes` is one rank's block, so a buffer holds one for each rank */
    bool reduces;
    bool uneven;        /* its blocks may differ in size */
    bool sized_at_root; /* no other rank knows `bytes`, so no choice can depend on it */
} ct_collective;

extern const ct_collective ct_collectives[COLLTUNE_COLLECTIVE_COUNT];

/* If not, no choice of the selector's can depend on the size. */
static inline bool ct_ranks_agree_on_size(colltune_collective collective)
{
    return !ct_collectives[collective].sized_at_root &&
           ct_blocking_form(collective) != COLLTUNE_ALLTOALLV;
}

/* Whether `bytes` is a vector of which each rank gets a block, as in a reduce_scatter. */
static inline bool ct_splits_vector(colltune_collective collective)
{
    return ct_collectives[collective].reduces && ct_collectives[collective].flow & CT_BLOCK_TO_EACH;
}

/* The calls that one rule covers. Both ends of each range are included. A key is the size by which
 * a rule is looked up. */
typedef struct {
    int from_ppn, to_ppn;
    int from_ranks, to_ranks;
    uint64_t from_key, to_key;
} ct_region;

static inline bool ct_region_has_layout(const ct_region *region, colltune_layout layout)
{
    int ranks = layout.nodes * layout.ppn;
    return layout.ppn >= region->from_ppn && layout.ppn <= region->to_ppn &&
           ranks >= region->from_ranks && ranks <= region->to_ranks;
}

/* From `first` up to, but not including, `end`. */
typedef struct {
    int first, end;
} ct_ranks;

/* The right answer: whose inputs make up a block of a rank's output, reduced in this order. There
 * are none where the rank gets nothing. */
ct_ranks ct_sources_of(colltune_collective collective, int rank, int ranks, int root, int block);

static inline int ct_layout_ranks(colltune_layout layout)
{
    return layout.nodes * layout.ppn;
}

static inline bool ct_is_power_of_two(int number)
{
    return (number & (number - 1)) == 0;
}

/* The largest power of two that is not above `number`. */
static inline int ct_power_of_two_floor(int number)
{
    return 1 << (31 - __builtin_clz((unsigned)number));
}

/* By ranks, then by nodes. */
int ct_layout_compare(colltune_layout a, colltune_layout b);

/* By collective, layout and size. */
int ct_call_compare(const colltune_call *a, const colltune_call *b);

int ct_choice_compare(const colltune_choice *a, const colltune_choice *b);
colltune_choice ct_choice_named(const char *algorithm);
bool ct_choice_is_default(const colltune_choice *choice);

/* Names go into files, launcher options and spreadsheets, so they are kept to a plain alphabet. */
bool ct_name_is_plain(const char *name);

#endif
