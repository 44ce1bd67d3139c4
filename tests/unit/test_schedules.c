/* Every own algorithm, on random calls, against the standard's answer and its own cost formula. */
#include "src/algorithms/compositions/composition.h"
#include "src/algorithms/shared/steps.h"
#include "src/algorithms/uneven.h"
#include "src/core/memory.h"
#include "tests/unit/counting_sink.h"
#include "tests/unit/suite.h"

enum { MOST_RANKS = 300, PAIR_BYTES = 8 };

/* Each algorithm meets the rank counts up to ALWAYS, and every STEP-th beyond. */
#ifdef __SANITIZE_ADDRESS__
enum { ALWAYS = 17, STEP = 1000 };
#else
enum { ALWAYS = 24, STEP = 100 };
#endif

/* Each rank has all of both buffers, so that one check serves every collective. */
static struct {
    const ct_algorithm *algorithm;
    const ct_collective *kind;
    colltune_choice choice;
    colltune_layout layout; /* no nodes if they are uneven */
    int ranks, root;
    bool in_place;
    bool has_lanes, copies_once, is_refused_copies;
    int repeats;
    ct_seat seats[MOST_RANKS];
    int job_ranks[MOST_RANKS];
    int counts[MOST_RANKS], starts[MOST_RANKS + 1]; /* of the blocks, in pairs */
    int byte_starts[MOST_RANKS];
    int entered;
    bool left_early; /* a barrier */
    size_t buffer_bytes;
    char *inputs, *outputs, *originals;
} call;

static ct_outbox outboxes[MOST_RANKS];
static ct_chunks *chunks;

/* How often a cell's flag was awaited, and for each flag the ranks on other sockets that watched
 * it. */
static double readings;
static bool far_watchers[MOST_RANKS][CT_CELLS + 1][MOST_RANKS];

static void watch(int rank, const void *flag)
{
    ptrdiff_t offset = (const char *)flag - (const char *)outboxes;
    int owner = (int)(offset / (ptrdiff_t)sizeof(ct_outbox));
    int which = (int)(offset % (ptrdiff_t)sizeof(ct_outbox) / (ptrdiff_t)sizeof(ct_cell));
    readings += which < CT_CELLS;
    far_watchers[owner][which][rank] = call.seats[owner].socket != call.seats[rank].socket;
}

static ct_lane lane_of(const ct_placement *p, ct_lane **chunk_user)
{
    const ct_domain *node = &p->domains[CT_NODE];
    ct_lane lane = {1,
                    0,
                    node->end - node->begin,
                    p->position[p->rank] - node->begin,
                    ct_allocate((size_t)call.ranks, sizeof(ct_lane_peer)),
                    chunk_user,
                    p,
                    0,
                    .copies_once = call.copies_once};
    for (int member = 0; member < lane.size; member++) {
        int rank = p->order[node->begin + member];
        lane.peers[member] =
            (ct_lane_peer){&outboxes[rank], &chunks[rank],
                           .process = call.is_refused_copies && p->rank == 1 ? -1 : 0};
    }
    return lane;
}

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

static bool splits_a_vector(void)
{
    return call.kind->reduces && call.kind->flow & CT_BLOCK_TO_EACH;
}

static const ct_element BYTE = {.size = 1, .dense = true, .extent = 1, .true_extent = 1};

/* Sets a task up as the selector does. */
static ct_task task_of(ct_sink *sink, int rank, const ct_element *pair)
{
    colltune_collective collective = call.algorithm->collective;
    unsigned flow = call.kind->flow;
    bool has_starts = collective == COLLTUNE_REDUCE_SCATTER || collective == COLLTUNE_ALLGATHERV;
    ct_task task = {sink,
                    .element = call.kind->reduces || has_starts ? *pair : BYTE,
                    .in = block_in(call.inputs, rank, 0),
                    .out = output_of(rank),
                    .count = splits_a_vector() || has_starts
                                 ? call.starts[call.ranks]
                                 : call.counts[0] * (call.kind->reduces ? 1 : PAIR_BYTES),
                    .starts = has_starts ? call.starts : NULL,
                    .segment_bytes = call.choice.segment_bytes,
                    .branches = call.choice.radix};
    if (collective == COLLTUNE_ALLGATHERV) {
        task.element = BYTE;
        task.count *= PAIR_BYTES;
        task.starts = call.byte_starts;
    }
    if (collective == COLLTUNE_BARRIER)
        task.count = 0;
    if (is_in_place(rank) && flow & CT_BLOCK_FROM_EACH && !(flow & CT_BLOCK_TO_EACH))
        task.in = memcpy(block_in(call.outputs, rank, rank), task.in,
                         (size_t)call.counts[rank] * PAIR_BYTES);
    if (flow & CT_ROOT_RECEIVES ? rank != call.root
                                : collective == COLLTUNE_EXSCAN && rank == 0 && !call.in_place)
        task.out = NULL;
    return task;
}

static void run_once(ct_task task, const ct_placement *placement, const ct_element *pair)
{
    int rank = placement->rank;
    bool scatters = call.kind->flow & CT_ROOT_SENDS;
    ct_uneven_task u = {
        task,
        {scatters ? task.out : (char *)task.in, call.counts[rank], is_in_place(rank) ? NULL : pair},
        {scatters ? (char *)task.in : task.out, pair, {call.counts, false}, {call.starts, false}}};
    /* Each rank sends every other a block of its own length. */
    int own_counts[MOST_RANKS];
    for (int each = 0; each < call.ranks; each++)
        own_counts[each] = call.counts[rank];
    ct_exchange_task e = {
        task, {(char *)task.in, pair, {own_counts, false}, {call.starts, false}}, u.all, false};
    ct_algorithm_run(call.algorithm,
                     call.algorithm->collective == COLLTUNE_ALLTOALLV ? &e.task : &u.task,
                     placement, call.root);
}

static void play(ct_sink *sink, int rank)
{
    ct_element pair = {0,   (uintptr_t)operation(), PAIR_BYTES, true, PAIR_BYTES, 0, PAIR_BYTES,
                       NULL};
    ct_placement placement;
    ct_placement_of(call.job_ranks, call.ranks, rank, call.seats, &placement);
    ct_lane *chunk_user = NULL;
    ct_lane lane = lane_of(&placement, &chunk_user);
    ct_task task = task_of(sink, rank, &pair);
    task.lane = call.has_lanes && lane.size > 1 ? &lane : NULL;
    call.entered++;
    for (int repeat = 0; repeat < call.repeats; repeat++)
        run_once(task, &placement, &pair);
    call.left_early |= call.algorithm->collective == COLLTUNE_BARRIER && call.entered < call.ranks;
    free(lane.peers);
    ct_placement_free(&placement);
}

/* Nodes are equal and filled in order; or equal in any order; or runs of any length; or anyhow. */
static void draw_seats(bool even)
{
    enum { SHUFFLED, RUNS, ANYHOW } kind = ct_random(SHUFFLED, ANYHOW);
    int ppn = call.algorithm->shares ? call.ranks : ct_random(1, call.ranks);
    while (call.ranks % ppn != 0)
        ppn--;
    call.layout = (colltune_layout){even ? call.ranks / ppn : 0, ppn};
    int last_node = call.algorithm->shares ? 0 : ct_random(0, call.ranks / 2);
    for (int rank = 0, run = 0; rank < call.ranks; rank++) {
        run += ct_random(0, call.ranks) < last_node;
        call.job_ranks[rank] = rank;
        int node = kind == SHUFFLED ? rank % (call.ranks / ppn)
                   : kind == RUNS   ? run
                                    : ct_random(0, last_node) * 97;
        call.seats[rank] =
            even ? (ct_seat){.node = rank / ppn}
                 : (ct_seat){node, (uint16_t)ct_random(0, 2), (uint16_t)ct_random(0, 2)};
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
    parts *= strstr(call.algorithm->name, "double_tree") ? 2 : 1;
    int count = has_blocks ? ct_random(1, 3)
                : even     ? parts * ct_random(1, 3)
                           : ct_random(1, 2 * call.ranks);
    int too_long = CT_LONGEST_RELAYED_BYTES / PAIR_BYTES + 1;
    for (int rank = 0; rank < call.ranks; rank++) {
        call.counts[rank] = !varies                    ? count
                            : ct_random(0, call.ranks) ? ct_random(rank == 0, 3)
                                                       : too_long;
        call.byte_starts[rank] = call.starts[rank] * PAIR_BYTES;
        call.starts[rank + 1] = call.starts[rank] + call.counts[rank];
    }
    int spare = varies && call.algorithm->collective == COLLTUNE_ALLTOALLV ? too_long : 0;
    call.buffer_bytes = (size_t)(call.starts[has_blocks ? call.ranks : 1] + spare) * PAIR_BYTES;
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
    bool splits = splits_a_vector();
    colltune_call modelled = {call.algorithm->collective, call.layout,
                              (uint64_t)call.starts[splits ? call.ranks : 1] * PAIR_BYTES};
    ct_shape shape = ct_algorithm_shape(call.algorithm, &call.choice, &modelled);
    shape.element_bytes = PAIR_BYTES;
    ct_cost cost = ct_algorithm_cost_at(call.algorithm, &shape);
    if (call.algorithm->shares) {
        double counted = seen.copies > 0 ? seen.copies : readings;
        ck_assert_msg(cost.sent_messages == counted,
                      "%s %s on %d ranks: the formula has %g readings, the schedule %g",
                      call.kind->name, call.algorithm->name, call.ranks, cost.sent_messages,
                      counted);
        return;
    }
    double waits = cost.terms[CT_HOPS] + cost.terms[CT_LOCAL_HOPS];
    const double slack = 1e-3;
    /* Leaders' slices can differ by an element, and only some are handed to the root. */
    double rounding =
        call.algorithm->needs == ct_needs_leaders && call.algorithm->collective == COLLTUNE_REDUCE
            ? seen.messages / call.ranks * PAIR_BYTES
            : 0;
    ck_assert_msg(
        fabs(cost.sent_messages - seen.messages) < slack &&
            fabs(cost.sent_bytes - seen.bytes) < slack + rounding && waits - slack < seen.rounds &&
            seen.rounds < waits + cost.terms[CT_MESSAGES] + slack,
        "%s %s on %d x %d, segment %d: the formula has %g messages, %g bytes and %g + %g rounds; the schedule %g, %g and %d",
        call.kind->name, call.algorithm->name, call.layout.nodes, call.layout.ppn,
        call.choice.segment_bytes, cost.sent_messages, cost.sent_bytes, waits,
        cost.terms[CT_MESSAGES], seen.messages, seen.bytes, seen.rounds);
}

static ct_traffic play_call(void)
{
    fill_inputs();
    chunks = chunks ? chunks : aligned_alloc(CT_APART, MOST_RANKS * sizeof *chunks);
    memset(outboxes, 0, (size_t)call.ranks * sizeof *outboxes);
    readings = call.entered = 0;
    ct_traffic traffic = ct_play_ranks(call.ranks, play, watch);
    ck_assert_msg(!traffic.deadlocked && !call.left_early && has_right_data(),
                  "%s %s on %d ranks %s", call.kind->name, call.algorithm->name, call.ranks,
                  traffic.deadlocked ? "deadlocks" : "is wrong");
    free(call.inputs);
    free(call.outputs);
    free(call.originals);
    return traffic;
}

/* A composition's formula is that of its messages. */
static void try_call(int ranks, bool even)
{
    const ct_algorithm *algorithm = call.algorithm;
    bool exchanges = call.kind->flow & CT_BLOCK_TO_EACH && call.kind->flow & CT_BLOCK_FROM_EACH;
    call.ranks = ranks;
    call.root = call.kind->flow & (CT_ROOT_SENDS | CT_ROOT_RECEIVES) ? ct_random(0, ranks - 1) : 0;
    call.in_place = ct_random(0, 1) && !exchanges && algorithm->collective != COLLTUNE_BCAST;
    call.has_lanes = algorithm->shares || (!even && ct_random(0, 2));
    call.copies_once = even || ct_random(0, 3);
    call.is_refused_copies = !even && !ct_random(0, 2);
    call.repeats =
        call.in_place || even || ranks > CT_FEW_RANKS || !call.has_lanes ? 1 : CT_CHUNKS + 2;
    draw_seats(even);
    draw_counts(even);
    ct_traffic traffic = play_call();
    if (even && ranks > 1)
        check_cost(traffic);
}

/* Between them, the algorithms meet every rank count. */
START_TEST(a_schedule_is_right_and_costs_what_its_formula_says)
{
    ct_seed(_i);
    call.algorithm = ct_own_algorithms[_i];
    call.kind = &ct_collectives[call.algorithm->collective];
    for (int ranks = 1 + call.algorithm->shares; ranks <= MOST_RANKS; ranks++)
        if (ranks <= ALWAYS || ranks % STEP == _i % STEP || getenv("THOROUGH"))
            for (int even = 0; even < 2; even++)
                try_call(ranks, even);
}

/* Enough calls follow each other for every chunk to be used again. */
START_TEST(on_a_wide_node_few_ranks_of_another_socket_watch_one_flag)
{
    enum { PPN = 128, PER_CACHE = 8, MOST_WATCHERS = 2 };
    ct_seed(_i);
    call.algorithm = ct_own_algorithms[_i];
    call.kind = &ct_collectives[call.algorithm->collective];
    if (!call.algorithm->shares && !call.algorithm->across)
        return;
    call.ranks = call.algorithm->shares ? PPN : 2 * PPN;
    call.root = call.kind->flow & (CT_ROOT_SENDS | CT_ROOT_RECEIVES) ? ct_random(0, PPN - 1) : 0;
    call.has_lanes = call.copies_once = true;
    call.in_place = call.is_refused_copies = false;
    call.repeats = call.kind->flow & CT_BLOCK_TO_EACH && call.kind->flow & CT_BLOCK_FROM_EACH
                       ? 2
                       : CT_CHUNKS + 1;
    for (int rank = 0; rank < call.ranks; rank++) {
        call.job_ranks[rank] = rank;
        call.seats[rank] =
            (ct_seat){rank / PPN, (uint16_t)(rank % 2), (uint16_t)(rank % PPN / 2 / PER_CACHE)};
    }
    draw_counts(true);
    call.choice.segment_bytes = 0;
    call.choice.fanout = call.choice.radix = 2;
    memset(far_watchers, 0, sizeof far_watchers);
    play_call();
    int most = 0;
    for (int flag = 0; flag < call.ranks * (CT_CELLS + 1); flag++) {
        int watchers = 0;
        for (int rank = 0; rank < call.ranks; rank++)
            watchers += far_watchers[flag / (CT_CELLS + 1)][flag % (CT_CELLS + 1)][rank];
        most = watchers > most ? watchers : most;
    }
    ck_assert_msg(most > 0 && most <= MOST_WATCHERS, "%s %s: %d", call.kind->name,
                  call.algorithm->name, most);
}

void ct_add_tests(TCase *tests)
{
    int count = ct_own_algorithm_count;
    tcase_add_loop_test(tests, a_schedule_is_right_and_costs_what_its_formula_says, 0, count);
    if ((int)STEP < MOST_RANKS) /* it only counts, so a sanitizer adds nothing */
        tcase_add_loop_test(tests, on_a_wide_node_few_ranks_of_another_socket_watch_one_flag, 0,
                            count);
}
