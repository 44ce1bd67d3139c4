/* Every own algorithm, on random calls, against the standard's answer and its own cost formula. */
#include "src/algorithms/algorithm.h"
#include "src/algorithms/uneven.h"
#include "src/core/memory.h"
#include "tests/unit/counting_sink.h"
#include "tests/unit/suite.h"

enum { MOST_RANKS = 300, PAIR_BYTES = 8 };

/* Each rank has all of both buffers, so that one check serves every collective. */
static struct {
    const ct_algorithm *algorithm;
    const ct_collective *kind;
    colltune_choice choice;
    colltune_layout layout; /* no nodes if they are uneven */
    int ranks, root;
    bool in_place;
    ct_seat seats[MOST_RANKS];
    int job_ranks[MOST_RANKS];
    int counts[MOST_RANKS], starts[MOST_RANKS + 1]; /* of the blocks, in pairs */
    size_t buffer_bytes;
    char *inputs, *outputs, *originals;
} call;

static void add(const char *left, char *into, int count)
{
    for (int i = 0; i < 2 * count; i++)
        ((uint32_t *)into)[i] += ((const uint32_t *)left)[i];
}

/* Of the maps x -> a x + b. It does not commute. */
static void compose(const char *left, char *into, int count)
{
    const uint32_t *first = (const uint32_t *)left;
    for (uint32_t *then = (uint32_t *)into; count-- > 0; first += 2, then += 2) {
        then[1] += first[1] * then[0];
        then[0] *= first[0];
    }
}

static ct_pair_op *operation(void)
{
    return call.algorithm->reorders ? add : compose;
}

static char *block_in(char *buffers, int rank, int block)
{
    return buffers + (size_t)rank * call.buffer_bytes + (size_t)call.starts[block] * PAIR_BYTES;
}

static bool is_in_place(int rank)
{
    bool rooted = call.kind->flow & (CT_ROOT_SENDS | CT_ROOT_RECEIVES);
    return call.in_place && (!rooted || rank == call.root);
}

static char *output_of(int rank)
{
    bool overwrites = is_in_place(rank) && (call.kind->reduces || call.kind->flow & CT_ROOT_SENDS);
    int block = overwrites && !call.kind->reduces ? rank : 0;
    return block_in(overwrites || call.algorithm->collective == COLLTUNE_BCAST ? call.inputs
                                                                               : call.outputs,
                    rank, block);
}

/* Sets a task up as the selector does. */
static void play(ct_sink *sink, int rank)
{
    static const ct_element byte = {.size = 1, .dense = true, .extent = 1, .true_extent = 1};
    ct_element pair = {0, (uintptr_t)operation(), PAIR_BYTES, true, PAIR_BYTES, 0, PAIR_BYTES};
    unsigned flow = call.kind->flow;
    bool splits = call.kind->reduces && flow & CT_BLOCK_TO_EACH;
    ct_uneven_task u = {
        {sink, .element = call.kind->reduces ? pair : byte, .in = block_in(call.inputs, rank, 0),
         .out = output_of(rank),
         .count = splits ? call.starts[call.ranks]
                         : call.counts[0] * (call.kind->reduces ? 1 : PAIR_BYTES),
         .starts = call.algorithm->collective == COLLTUNE_REDUCE_SCATTER ? call.starts : NULL,
         .segment_bytes = call.choice.segment_bytes, .branches = call.choice.radix},
        .element = &pair,
        .counts = {call.counts, false},
        .offsets = {call.starts, false}};
    if (is_in_place(rank) && flow & CT_BLOCK_FROM_EACH && !(flow & CT_BLOCK_TO_EACH))
        u.task.in = memcpy(block_in(call.outputs, rank, rank), u.task.in,
                           (size_t)call.counts[rank] * PAIR_BYTES);
    u.own = (ct_portion){flow & CT_ROOT_SENDS ? u.task.out : (char *)u.task.in, call.counts[rank],
                         is_in_place(rank) ? NULL : &pair};
    u.all = flow & CT_ROOT_SENDS ? (char *)u.task.in : u.task.out;
    if (flow & CT_ROOT_RECEIVES && rank != call.root)
        u.task.out = NULL;
    ct_placement placement;
    ct_placement_of(call.job_ranks, call.ranks, rank, call.seats, &placement);
    ct_algorithm_run(call.algorithm, &u.task, &placement, call.root);
    ct_placement_free(&placement);
}

static void draw_seats(bool even)
{
    int ppn = ct_random(1, call.ranks);
    while (call.ranks % ppn != 0)
        ppn--;
    call.layout = (colltune_layout){even ? call.ranks / ppn : 0, ppn};
    int last_node = ct_random(0, call.ranks / 2);
    for (int rank = 0; rank < call.ranks; rank++) {
        call.job_ranks[rank] = rank;
        call.seats[rank] = even ? (ct_seat){.node = rank / ppn}
                                : (ct_seat){ct_random(0, last_node) * 97, (uint16_t)ct_random(0, 2),
                                            (uint16_t)ct_random(0, 2)};
    }
}

/* An even call is one that a cost formula describes. */
static void draw_counts(bool even)
{
    bool has_blocks = call.kind->flow & (CT_BLOCK_TO_EACH | CT_BLOCK_FROM_EACH);
    bool varies =
        !even && (call.kind->uneven || call.algorithm->collective == COLLTUNE_REDUCE_SCATTER);
    bool halves = call.algorithm->collective == COLLTUNE_REDUCE;
    int parts = halves ? ct_power_of_two_floor(call.ranks) : call.ranks;
    int count = has_blocks ? ct_random(1, 3)
                : even     ? parts * ct_random(1, 3)
                           : ct_random(1, 2 * call.ranks);
    int too_long = CT_LONGEST_RELAYED_BYTES / PAIR_BYTES + 1;
    for (int rank = 0; rank < call.ranks; rank++) {
        call.counts[rank] = !varies                    ? count
                            : ct_random(0, call.ranks) ? ct_random(rank == 0, 3)
                                                       : too_long;
        call.starts[rank + 1] = call.starts[rank] + call.counts[rank];
    }
    call.buffer_bytes = (size_t)call.starts[has_blocks ? call.ranks : 1] * PAIR_BYTES;
    int segments = ct_random(0, 4);
    bool cuts = call.algorithm->parameters & CT_USES_SEGMENT && segments > 0;
    call.choice.segment_bytes =
        cuts ? PAIR_BYTES * (ct_random(0, 1) && count < 99 ? 1 : 1 + count / segments) : 0;
    call.choice.fanout = call.choice.radix = ct_random(2, 9);
}

static void fill_inputs(void)
{
    size_t bytes = (size_t)call.ranks * call.buffer_bytes;
    call.inputs = ct_allocate(bytes, 1);
    call.outputs = ct_allocate(bytes, 1);
    uint64_t state = (uint64_t)ct_random(0, 1 << 30);
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        ((uint32_t *)call.inputs)[i] = (uint32_t)(state >> 32) | 1;
    }
    call.originals = memcpy(ct_allocate(bytes, 1), call.inputs, bytes);
}

static bool has_right_data(void)
{
    bool right = true;
    for (int rank = 0; rank < call.ranks; rank++)
        if (!is_in_place(rank) &&
            (call.algorithm->collective != COLLTUNE_BCAST || rank == call.root))
            right &= !memcmp(block_in(call.inputs, rank, 0), block_in(call.originals, rank, 0),
                             call.buffer_bytes);
    for (int rank = 1; call.kind->reduces && rank < call.ranks; rank++)
        operation()(block_in(call.originals, rank - 1, 0), block_in(call.originals, rank, 0),
                    (int)(call.buffer_bytes / PAIR_BYTES));
    unsigned flow = call.kind->flow;
    for (int rank = 0; rank < call.ranks; rank++) {
        for (int block = 0; block < (flow & CT_BLOCK_FROM_EACH ? call.ranks : 1); block++) {
            ct_ranks from =
                ct_sources_of(call.algorithm->collective, rank, call.ranks, call.root, block);
            size_t bytes =
                (size_t)call.counts[flow & CT_BLOCK_FROM_EACH ? block : rank] * PAIR_BYTES;
            right &=
                from.first == from.end ||
                !memcmp(output_of(rank) + (size_t)call.starts[block] * PAIR_BYTES,
                        block_in(call.originals, from.end - 1, flow & CT_BLOCK_TO_EACH ? rank : 0),
                        bytes);
        }
    }
    return right;
}

/* A formula counts the waits on the critical path, and the messages there that need none. */
static void check_cost(ct_traffic seen)
{
    bool splits = call.kind->reduces && call.kind->flow & CT_BLOCK_TO_EACH;
    colltune_call modelled = {call.algorithm->collective, call.layout,
                              (uint64_t)call.starts[splits ? call.ranks : 1] * PAIR_BYTES};
    ct_shape shape = ct_algorithm_shape(call.algorithm, &call.choice, &modelled);
    ct_cost cost = ct_algorithm_cost_at(call.algorithm, &shape);
    double waits = cost.terms[CT_HOPS] + cost.terms[CT_LOCAL_HOPS];
    const double slack = 1e-3;
    ck_assert_msg(
        fabs(cost.sent_messages - seen.messages) < slack &&
            fabs(cost.sent_bytes - seen.bytes) < slack && waits - slack < seen.rounds &&
            seen.rounds < waits + cost.terms[CT_MESSAGES] + slack,
        "%s %s on %d x %d, segment %d: the formula has %g messages, %g bytes and %g + %g rounds; the schedule %g, %g and %d",
        call.kind->name, call.algorithm->name, call.layout.nodes, call.layout.ppn,
        call.choice.segment_bytes, cost.sent_messages, cost.sent_bytes, waits,
        cost.terms[CT_MESSAGES], seen.messages, seen.bytes, seen.rounds);
}

static void try_call(int ranks, bool even)
{
    call.ranks = ranks;
    call.root = call.kind->flow & (CT_ROOT_SENDS | CT_ROOT_RECEIVES) ? ct_random(0, ranks - 1) : 0;
    call.in_place = ct_random(0, 1) && call.algorithm->collective != COLLTUNE_ALLTOALL &&
                    call.algorithm->collective != COLLTUNE_BCAST;
    draw_seats(even);
    draw_counts(even);
    fill_inputs();
    ct_traffic traffic = ct_play_ranks(ranks, play);
    ck_assert_msg(!traffic.deadlocked && has_right_data(), "%s %s on %d ranks %s", call.kind->name,
                  call.algorithm->name, ranks, traffic.deadlocked ? "deadlocks" : "is wrong");
    if (even && ranks > 1)
        check_cost(traffic);
    free(call.inputs);
    free(call.outputs);
    free(call.originals);
}

/* Between them, the algorithms meet every rank count. */
START_TEST(a_schedule_is_right_and_costs_what_its_formula_says)
{
    enum { ALWAYS = 33, STEP = 38 };
    ct_seed(_i);
    call.algorithm = ct_own_algorithms[_i];
    call.kind = &ct_collectives[call.algorithm->collective];
    for (int ranks = 1; ranks <= MOST_RANKS; ranks++)
        if (ranks <= ALWAYS || ranks % STEP == _i % STEP || ranks == MOST_RANKS ||
            getenv("ALL_RANK_COUNTS"))
            for (int even = 0; even < 2; even++)
                try_call(ranks, even);
}

void ct_add_tests(TCase *tests)
{
    int count = 0;
    while (ct_own_algorithms[count])
        count++;
    tcase_add_loop_test(tests, a_schedule_is_right_and_costs_what_its_formula_says, 0, count);
}
