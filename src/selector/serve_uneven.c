/* The collectives whose blocks differ in size. Except in allgatherv, sizes play no part in the
 * choice, so even an empty block or a huge one stays with the own algorithm. */
#include "src/algorithms/uneven.h"
#include "src/selector/dispatch.h"

typedef struct {
    const void *buffer;
    int64_t count;
    MPI_Datatype type;
} own_side;

typedef struct {
    const void *buffer;
    ct_numbers counts;
    ct_numbers offsets;
    MPI_Datatype type;
} all_side;

static bool is_sound(own_side s)
{
    return s.count >= 0 && s.type != MPI_DATATYPE_NULL && s.type && s.buffer != MPI_IN_PLACE &&
           (s.count == 0 || ct_is_buffer(s.buffer, s.type));
}

static bool are_sound(all_side s, int ranks)
{
    bool any = false;
    for (int rank = 0; s.counts.values && rank < ranks; rank++) {
        if (ct_number(s.counts, rank) < 0)
            return false;
        any |= ct_number(s.counts, rank) > 0;
    }
    return s.counts.values && s.offsets.values && is_sound((own_side){s.buffer, any, s.type});
}

static ct_blocks blocks_of(all_side s, ct_element *element)
{
    ct_describe(s.type, element);
    return (ct_blocks){(char *)s.buffer, element, s.counts, s.offsets};
}

static int serve(colltune_collective collective, own_side own, all_side all, int root,
                 MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    ct_dispatch call = {state, NULL, 0};
    bool is_root = ct_is_root(&call, root);
    bool in_place = is_root && own.buffer == MPI_IN_PLACE;
    if (state && state->plans[collective] && ct_is_rank(&call, root) &&
        (in_place || is_sound(own)) && (!is_root || are_sound(all, state->size)))
        call.plan = ct_communicator_plan(state, collective, 0);
    if (!call.plan)
        return ct_decline(&call, collective);
    ct_element own_element;
    ct_element roots_element;
    ct_describe(in_place ? all.type : own.type, &own_element);
    all.type = is_root ? all.type : own.type;
    ct_uneven_task u = {.own = {(char *)own.buffer, own.count, in_place ? NULL : &own_element},
                        .all = blocks_of(all, &roots_element)};
    ct_begin(&call, &u.task);
    bool gathers = collective == COLLTUNE_GATHERV;
    if (!in_place)
        u.own.at =
            ct_on_host(state, own.buffer, own.count, own.type, gathers ? CT_ONLY_READ : CT_WRITTEN);
    if (is_root)
        ct_move_to_host(state, &u.all, gathers ? CT_WRITTEN : CT_ONLY_READ);
    ct_carry_out(&call, &u.task, root);
    return ct_finish(&call);
}

/* The bytes of all blocks, or 0 for a call that no timing speaks for: a huge one, or one with a
 * block of over twice the mean. */
static int total_of(const ct_blocks *blocks, int ranks)
{
    int64_t total = 0;
    int64_t longest = 0;
    for (int rank = 0; rank < ranks; rank++) {
        int64_t bytes = ct_portion_bytes(ct_block_in(blocks, rank));
        if (bytes > INT_MAX - total)
            return 0;
        total += bytes;
        longest = bytes > longest ? bytes : longest;
    }
    return longest * ranks <= 2 * total ? (int)total : 0;
}

/* Makes the task one on a run of all blocks' bytes. Returns whether that is the caller's buffer. */
static bool line_up(ct_task *task, const ct_blocks *blocks, int ranks, int total)
{
    int *starts = ct_scratch_ints(task, ranks);
    char *first = ct_block_in(blocks, 0).at;
    bool is_run = blocks->element->dense;
    for (int rank = 0, start = 0; starts && rank < ranks; rank++) {
        ct_portion block = ct_block_in(blocks, rank);
        is_run &= block.count == 0 || block.at == first + start;
        starts[rank] = start;
        start += (int)ct_portion_bytes(block);
    }
    task->starts = starts;
    task->count = total;
    task->out = is_run ? first : ct_scratch(task, total);
    return is_run;
}

static ct_portion bytes_for(const ct_task *task, const ct_blocks *blocks, int rank)
{
    return (ct_portion){task->out + task->starts[rank], ct_portion_bytes(ct_block_in(blocks, rank)),
                        &task->element};
}

static void gather_everywhere(const ct_dispatch *call, ct_task *task, own_side own,
                              const ct_blocks *blocks, int total)
{
    int ranks = call->state->size;
    int rank = call->state->rank;
    bool is_run = line_up(task, blocks, ranks, total);
    if (ct_failed(task))
        return;
    task->in = bytes_for(task, blocks, rank).at;
    if (own.buffer != MPI_IN_PLACE && ct_bytes_of(own.count, own.type) > 0)
        task->in = ct_view_open(task->sink, own.buffer, (int)own.count, own.type, true).bytes;
    else if (!is_run)
        ct_copy_portion(task, ct_block_in(blocks, rank), bytes_for(task, blocks, rank));
    ct_task used = *task;
    ct_carry_out(call, &used, 0);
    for (int each = 0; !is_run && each < ranks; each++)
        ct_copy_portion(task, bytes_for(task, blocks, each), ct_block_in(blocks, each));
}

static int serve_allgatherv(own_side own, all_side all, MPI_Comm comm)
{
    ct_communicator *state = ct_communicator_of(comm);
    ct_dispatch call = {state, NULL, 0};
    if (!state || !state->plans[COLLTUNE_ALLGATHERV] || !are_sound(all, state->size))
        return ct_decline(&call, COLLTUNE_ALLGATHERV);
    ct_element element;
    ct_blocks blocks = blocks_of(all, &element);
    int total = total_of(&blocks, state->size);
    if (total > 0 && (own.buffer == MPI_IN_PLACE ||
                      (is_sound(own) && ct_bytes_of(own.count, own.type) ==
                                            ct_portion_bytes(ct_block_in(&blocks, state->rank)))))
        call.plan = ct_communicator_plan(state, COLLTUNE_ALLGATHERV, (total - 1) / state->size + 1);
    if (!call.plan)
        return ct_decline(&call, COLLTUNE_ALLGATHERV);
    ct_task task;
    ct_begin(&call, &task);
    if (own.buffer != MPI_IN_PLACE)
        own.buffer = ct_on_host(state, own.buffer, own.count, own.type, CT_ONLY_READ);
    ct_move_to_host(state, &blocks, CT_WRITTEN);
    gather_everywhere(&call, &task, own, &blocks, total);
    return ct_finish(&call);
}

/* No rank knows beforehand whether a call suits the algorithm, but all learn it. After each that
 * does not, twice as many go to the MPI, so a sparse exchange pays for few. */
static int serve_alltoallv(all_side sent, all_side received, MPI_Comm comm)
{
    enum { MOST_CALLS_PASSED = 1024 };
    ct_communicator *state = ct_communicator_of(comm);
    ct_dispatch call = {state, NULL, 0};
    if (state && state->calls_to_pass > 0)
        state->calls_to_pass--;
    else if (state && state->plans[COLLTUNE_ALLTOALLV] && sent.buffer != MPI_IN_PLACE &&
             are_sound(sent, state->size) && are_sound(received, state->size))
        call.plan = ct_communicator_plan(state, COLLTUNE_ALLTOALLV, 0);
    if (!call.plan)
        return ct_decline(&call, COLLTUNE_ALLTOALLV);
    ct_element elements[2];
    ct_exchange_task e = {.sent = blocks_of(sent, &elements[0]),
                          .received = blocks_of(received, &elements[1])};
    ct_begin(&call, &e.task);
    ct_move_to_host(state, &e.sent, CT_ONLY_READ);
    ct_move_to_host(state, &e.received, CT_WRITTEN);
    ct_carry_out(&call, &e.task, 0);
    if (state->calls_passed < MOST_CALLS_PASSED || e.has_paid)
        state->calls_passed = e.has_paid ? 0 : 2 * state->calls_passed + 1;
    state->calls_to_pass = state->calls_passed;
    return ct_finish(&call);
}

#define DEFINE_ALL(suffix, count_type, offset_type, large)                                      \
    int ct_serve_gatherv##suffix(CT_SEND(count_type), CT_RECEIVE_V(count_type, offset_type),    \
                                 int root, MPI_Comm comm)                                       \
    {                                                                                           \
        all_side all = {recvbuf, {recvcounts, large}, {displs, large}, recvtype};               \
        return serve(COLLTUNE_GATHERV, (own_side){CT_SENT}, all, root, comm);                   \
    }                                                                                           \
                                                                                                \
    int ct_serve_scatterv##suffix(CT_SEND_V(count_type, offset_type), CT_RECEIVE(count_type),   \
                                  int root, MPI_Comm comm)                                      \
    {                                                                                           \
        all_side all = {sendbuf, {sendcounts, large}, {displs, large}, sendtype};               \
        return serve(COLLTUNE_SCATTERV, (own_side){CT_RECEIVED}, all, root, comm);              \
    }                                                                                           \
                                                                                                \
    int ct_serve_allgatherv##suffix(CT_SEND(count_type), CT_RECEIVE_V(count_type, offset_type), \
                                    MPI_Comm comm)                                              \
    {                                                                                           \
        all_side all = {recvbuf, {recvcounts, large}, {displs, large}, recvtype};               \
        return serve_allgatherv((own_side){CT_SENT}, all, comm);                                \
    }                                                                                           \
                                                                                                \
    int ct_serve_alltoallv##suffix(CT_EXCHANGE_V(count_type, offset_type), MPI_Comm comm)       \
    {                                                                                           \
        return serve_alltoallv(                                                                 \
            (all_side){sendbuf, {sendcounts, large}, {sdispls, large}, sendtype},               \
            (all_side){recvbuf, {recvcounts, large}, {rdispls, large}, recvtype}, comm);        \
    }

DEFINE_ALL(, int, int, false)

#if MPI_VERSION >= 4
_Static_assert(sizeof(MPI_Aint) == 8, "offsets are read like counts");
DEFINE_ALL(_c, MPI_Count, MPI_Aint, true)
#endif
