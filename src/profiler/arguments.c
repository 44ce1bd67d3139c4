#include "src/profiler/arguments.h"

#include "src/profiler/datatypes.h"
#include "src/profiler/profiler.h"

enum {
    OPS = 1 << CT_COMMUTATIVE_OPS,
    TYPES = 1 << CT_MATCHING_TYPES,
    SIDES = 1 << CT_SAME_TYPES,
    ARGUMENTS = 1 << CT_FULL_ARGUMENTS,
};

static int64_t count_for(const ct_side *side, int rank)
{
    if (!side->counts)
        return side->count;
    return side->large_counts ? ((const MPI_Count *)side->counts)[rank]
                              : ((const int *)side->counts)[rank];
}

/* `telling` is a side that counts on this rank. Uneven blocks go by their mean. */
static uint64_t bytes_of(colltune_collective collective, const ct_side *telling, int ranks)
{
    double count = (double)telling->count;
    for (int rank = 0; telling->counts && rank < ranks; rank++)
        count += (double)count_for(telling, rank);
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(telling->type, &size);
    double bytes = count * (double)size;
    if (collective == COLLTUNE_REDUCE_SCATTER_BLOCK)
        bytes *= ranks;
    uint64_t whole = bytes < (double)CT_MAX_BYTES ? (uint64_t)bytes : CT_MAX_BYTES;
    bool averaged = telling->counts && ct_collectives[collective].sized_by_block;
    return averaged ? (whole + (uint64_t)ranks - 1) / (uint64_t)ranks : whole;
}

/* Rank 0 adds its history once for every other rank, and each of those takes its own away. So the
 * job's sum shows whether they agree, at no cost in messages. */
static void check_type(ct_tally *tally, ct_profiled_comm *c, const ct_side *telling,
                       const ct_side *other)
{
    uint64_t digest = ct_type_digest(telling->type);
    uint64_t others = other && other->type != telling->type ? ct_type_digest(other->type) : digest;
    if (digest == 0 || others == 0)
        tally->unseen |= TYPES | SIDES;
    else if (digest != others)
        tally->broken |= TYPES | SIDES;
    if (ct_type_bounds(telling->type).extent < 0)
        tally->broken |= SIDES;
    c->history = ct_stir(c->history, digest);
    tally->type_checks += c->rank == 0 ? c->history * (uint64_t)(c->size - 1) : -c->history;
}

/* What MPI ignores may point anywhere, so it is only compared and never followed. */
static void check_ignored(ct_tally *tally, const ct_profiled_comm *c, const ct_side *telling,
                          const ct_side *ignored)
{
    int64_t count = count_for(telling, c->rank);
    bool same_type = ignored->type == telling->type;
    bool same_count =
        ignored->counts ? ignored->counts == telling->counts : ignored->count == count;
    if (same_type && same_count)
        return;
    bool is_null = ignored->type == MPI_DATATYPE_NULL || !ignored->type;
    if (is_null || (!ignored->counts && (same_type || (ignored->count > 0) != (count > 0))))
        tally->broken |= ARGUMENTS;
    else
        tally->unseen |= ARGUMENTS;
}

/* Returns the size of a call that has two buffers. */
static uint64_t examine_movement(ct_tally *tally, ct_profiled_comm *c, const ct_arguments *a)
{
    bool sized_at_root = ct_collectives[a->collective].sized_at_root;
    bool scatters = a->collective == COLLTUNE_SCATTER || a->collective == COLLTUNE_SCATTERV;
    bool rooted = scatters || sized_at_root || a->collective == COLLTUNE_GATHER;
    const ct_side *all = scatters ? &a->send : &a->receive;
    const ct_side *own = scatters ? &a->receive : &a->send;
    bool has_all = !rooted || c->rank == a->root;
    const ct_side *telling = has_all ? all : own;
    const ct_side *other = has_all ? own : all;
    bool both_count = has_all && !own->in_place;
    check_type(tally, c, telling, both_count ? other : NULL);
    /* Open MPI takes the size from a product that wraps around here. */
    if (rooted && !sized_at_root && telling->count * c->size > UINT32_MAX)
        tally->broken |= ARGUMENTS;
    /* No tuning reads the counts of a gatherv or a scatterv. */
    if (!both_count && !sized_at_root)
        check_ignored(tally, c, telling, other);
    return sized_at_root && !has_all ? CT_UNKNOWN_BYTES : bytes_of(a->collective, telling, c->size);
}

static ct_entry examine(ct_tally *tally, ct_profiled_comm *c, const ct_arguments *a)
{
    colltune_call call = {a->collective, c->layout, 0};
    if (a->collective == COLLTUNE_BCAST)
        check_type(tally, c, &a->send, NULL);
    call.bytes = ct_collectives[a->collective].sized_by_block
                     ? examine_movement(tally, c, a)
                     : bytes_of(a->collective, &a->send, c->size);
    /* No rank sees all blocks of an alltoallv, so each counts its share of the call. */
    double count = a->collective == COLLTUNE_ALLTOALLV ? 1.0 / c->size : c->rank == a->root;
    /* Blocks move whole, so only a vector's elements can sway an algorithm. */
    int element_bytes = 0;
    if (!ct_collectives[a->collective].sized_by_block && call.bytes > 0)
        PMPI_Type_size(a->send.type, &element_bytes);
    return (ct_entry){call, element_bytes, count, .listed = c->size > 1};
}

static bool is_misplaced(MPI_Datatype type)
{
    ct_bounds bounds = ct_type_bounds(type);
    return bounds.first_byte != 0 || bounds.extent < 0;
}

ct_entry ct_examine(const ct_arguments *a, ct_profiled_comm *c)
{
    /* Not the profiler's own lock, since this one is held while the MPI is asked. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    ct_tally *tally = &ct_profiler.tally;
    bool reduces = ct_collectives[a->collective].reduces;
    int commutes = 1;
    if (c && reduces)
        PMPI_Op_commutative(a->op, &commutes);

    pthread_mutex_lock(&lock);
    tally->broken |= commutes && !(c && reduces && is_misplaced(a->send.type)) ? 0 : OPS;
    bool plain = c && c->layout.nodes > 0;
    ct_entry entry = plain ? examine(tally, c, a) : (ct_entry){0};
    if (!plain && a->collective != COLLTUNE_BARRIER)
        tally->unseen |= !reduces ? TYPES | SIDES | ARGUMENTS : c ? 0 : OPS;
    pthread_mutex_unlock(&lock);
    return entry;
}
