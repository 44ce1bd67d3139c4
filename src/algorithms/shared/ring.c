/* Reductions round a ring in shared memory. Each member adds its share to the chunk of the member
 * before it, straight into its own cell. So the ranks share the work evenly, an input is read only
 * once, and a chunk leaves its socket only where the ring does. */
#include "src/algorithms/shared/steps.h"

/* For each chunk of a part: P-1 steps that reduce, and for `readers` one that reads the results. */
static ct_cost ring_cost(const ct_shape *shape, int readers)
{
    int others = shape->ranks - 1;
    double laps = ct_chunk_count(shape, shape->bytes / shape->ranks);
    double bytes = shape->bytes / shape->ranks / laps;
    ct_cost pass = ct_cost_carrying(ct_shared_step_cost(shape, 0, 1, bytes), shape->ranks, bytes);
    ct_cost lap = ct_cost_add(ct_cost_of(CT_COPIED_BYTES, bytes), ct_cost_times(others, pass));
    ct_shape copying = *shape;
    copying.reduces = false;
    ct_cost results = ct_shared_step_cost(&copying, bytes, others, bytes);
    results =
        shape->ranks > CT_FEW_RANKS
            ? ct_cost_add(ct_cost_streamed(results), ct_cost_times(2, ct_shared_vote_cost(shape)))
            : ct_cost_carrying(results, (double)readers * others, bytes);
    return ct_cost_times(laps, readers > 0 ? ct_cost_add(lap, results) : lap);
}

typedef struct {
    const ct_task *task;
    const ct_cut *cut;
    int64_t from;
    int length;
} lap;

static ct_slice piece_in(const lap *l, const char *buffer, int member)
{
    return ct_piece_of(l->task, ct_part_of(l->task, buffer, l->cut, member), l->from, l->length);
}

/* This member's piece ends in `result`, or else in the cell of the step that is returned. */
static uint64_t go_round(const lap *l, char *result)
{
    const ct_task *task = l->task;
    ct_lane *lane = task->lane;
    int before = ct_member_after(lane, lane->size - 1);
    for (int distance = lane->size - 1;; distance--) {
        uint64_t step = lane->step++;
        ct_slice share = piece_in(l, task->in, ct_member_after(lane, distance));
        int bytes = ct_bytes_in(task, share);
        char *sum = distance == 0 && result ? result : ct_claim(task, step, bytes);
        if (distance == lane->size - 1) {
            ct_fill(task, sum, share.at, bytes);
        } else {
            ct_merge(task, share.at, ct_await(task, before, step - 1, bytes),
                     (ct_slice){sum, share.count});
            ct_done(lane, step - 1);
        }
        if (distance == 0)
            return step;
        ct_post(lane, step, bytes);
        ct_expect_reader(lane, ct_member_after(lane, 1), step);
    }
}

static void reduce_parts(const ct_task *task, const ct_cut *cut)
{
    int longest = ct_longest_part(cut);
    ct_slice own = {task->out, ct_part_of(task, task->in, cut, task->lane->rank).count};
    lap l = {task, cut, .length = ct_piece_length(task, longest, 1)};
    for (; l.from < longest; l.from += l.length)
        go_round(&l, ct_piece_of(task, own, l.from, l.length).at);
}

static void reduce_for(const ct_task *task, int reader)
{
    ct_lane *lane = task->lane;
    ct_cut cut = ct_even_cut(task);
    int longest = ct_longest_part(&cut);
    bool receives = reader == CT_EVERYONE || reader == lane->rank;
    lap l = {task, &cut, .length = ct_piece_length(task, longest, 1)};
    for (; l.from < longest; l.from += l.length) {
        uint64_t step = go_round(&l, NULL);
        int own_bytes = ct_bytes_in(task, piece_in(&l, task->in, lane->rank));
        /* Before a reader takes the cell's lines away. */
        if (receives)
            ct_move(piece_in(&l, task->out, lane->rank).at,
                    ct_payload(lane, lane->rank, step, own_bytes), own_bytes);
        ct_post_for(lane, step, own_bytes, reader);
        ct_begin_reading(task);
        for (int distance = 1; receives && distance < lane->size; distance++) {
            int member = ct_member_after(lane, distance);
            ct_slice room = piece_in(&l, task->out, member);
            int bytes = ct_bytes_in(task, room);
            ct_move(room.at, ct_read(task, member, step, bytes), bytes);
        }
        ct_end_reading(task, step);
    }
}

static ct_cost reduce_scatter_cost(const ct_shape *shape)
{
    return ring_cost(shape, 0);
}

static void reduce_scatter(const ct_task *task)
{
    ct_reduce_scatter_aside(task, reduce_parts);
}

static ct_cost reduce_cost(const ct_shape *shape)
{
    return ring_cost(shape, 1);
}

static void reduce(const ct_task *task)
{
    reduce_for(task, ct_lane_member(task->lane, task->root));
}

static ct_cost allreduce_cost(const ct_shape *shape)
{
    return ring_cost(shape, shape->ranks);
}

static void allreduce(const ct_task *task)
{
    reduce_for(task, CT_EVERYONE);
}

/* With shorter ones, its P steps cost more than sharing the work saves. */
static bool has_long_parts(const ct_shape *shape)
{
    enum { LEAST_PART_BYTES = 512 };
    return ct_needs_one_node(shape) && shape->bytes >= (double)LEAST_PART_BYTES * shape->ranks;
}

#define RING(formula, run)                                                                       \
    "colltune.shared_ring", .cost = (formula), .schedule = (run), .parameters = CT_USES_SEGMENT, \
                            CT_SHARES(has_long_parts)

const ct_algorithm ct_shared_ring_reduce = {COLLTUNE_REDUCE, RING(reduce_cost, reduce)};
const ct_algorithm ct_shared_ring_allreduce = {COLLTUNE_ALLREDUCE, RING(allreduce_cost, allreduce)};
CT_REDUCE_SCATTERS(ct_shared_ring_reduce_scatter, RING(reduce_scatter_cost, reduce_scatter));
