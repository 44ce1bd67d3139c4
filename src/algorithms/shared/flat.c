/* Flat schedules in shared memory: in each step, a rank reads straight from the cells of all the
 * ranks whose data it needs. */
#include "src/algorithms/shared/steps.h"

#include <math.h>

/* The steps of a flat schedule, in each of which `readings` pieces of `bytes` are read in all. */
static ct_cost steps_cost(const ct_shape *shape, ct_cost step, double steps, double readings,
                          double bytes)
{
    bool few = shape->ranks <= CT_FEW_RANKS;
    step = ct_cost_carrying(step, few ? readings : 0, bytes);
    if (!few)
        step = ct_cost_add(ct_cost_streamed(step), ct_cost_times(2, ct_shared_vote_cost(shape)));
    return ct_cost_times(steps, step);
}

/* Every rank writes its block or its vector, and `readers` of them read all the others'. */
static ct_cost collect_cost(const ct_shape *shape, int readers)
{
    double longest = ct_shape_heaviest(shape, 1, 1);
    double steps = ct_chunk_count(shape, longest);
    int others = shape->ranks - 1;
    ct_cost step = ct_shared_step_cost(shape, 2 * longest / steps, others, shape->bytes / steps);
    return steps_cost(shape, step, steps, (double)readers * others, shape->bytes / steps);
}

void ct_shared_collect(const ct_task *task, const char *own, char *all, const ct_cut *cut, int to)
{
    ct_lane *lane = task->lane;
    bool receives = to == CT_EVERYONE || to == lane->rank;
    int longest = ct_longest_part(cut);
    int length = ct_piece_length(task, longest, 1);
    int part = ct_peer(&task->group, lane->rank);
    ct_slice given = {(char *)own, ct_cut_at(cut, part + 1) - ct_cut_at(cut, part)};
    for (int64_t from = 0; from < longest; from += length) {
        uint64_t step = lane->step++;
        ct_slice piece = ct_piece_of(task, given, from, length);
        if (to != lane->rank) {
            int bytes = ct_bytes_in(task, piece);
            ct_fill(task, ct_claim(task, step, bytes), piece.at, bytes);
            ct_post_for(lane, step, bytes, to);
        }
        ct_begin_reading(task);
        for (int distance = 0; receives && distance < lane->size; distance++) {
            int member = ct_member_after(lane, distance);
            ct_slice room = ct_piece_of(task, ct_part_of(task, all, cut, member), from, length);
            int bytes = ct_bytes_in(task, room);
            ct_move(room.at, distance ? ct_read(task, member, step, bytes) : piece.at, bytes);
        }
        ct_end_reading(task, step);
    }
}

static ct_cost gather_cost(const ct_shape *shape)
{
    return collect_cost(shape, 1);
}

__attribute__((flatten)) void ct_flat_gather(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_shared_collect(task, task->in, task->out, &cut, ct_lane_member(task->lane, task->root));
}

static ct_cost everywhere_cost(const ct_shape *shape)
{
    return collect_cost(shape, shape->ranks);
}

__attribute__((flatten)) void ct_flat_allgather(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_shared_collect(task, task->in, task->out, &cut, CT_EVERYONE);
}

/* Every member adds up in the same order, and so gets the same bits. */
static void allreduce(const ct_task *task)
{
    ct_lane *lane = task->lane;
    int length = ct_piece_length(task, task->count, 1);
    for (int64_t from = 0; from < task->count; from += length) {
        uint64_t step = lane->step++;
        ct_slice sum = ct_piece_of(task, ct_whole(task, task->out), from, length);
        int bytes = ct_bytes_in(task, sum);
        const char *own = task->in + from * task->element.size;
        char *cell = ct_claim(task, step, bytes);
        ct_fill(task, cell, own, bytes);
        ct_post_for(lane, step, bytes, CT_EVERYONE);
        ct_begin_reading(task);
        /* A reader may have taken the cell's lines, so it serves only if the input is gone. */
        own = own == sum.at && lane->rank > 1 ? cell : own;
        const char *held = lane->rank == 0 ? own : ct_read(task, 0, step, bytes);
        for (int member = 1; member < lane->size; member++, held = sum.at)
            ct_merge(task, held, member == lane->rank ? own : ct_read(task, member, step, bytes),
                     sum);
        ct_end_reading(task, step);
    }
}

static void barrier(const ct_task *task)
{
    ct_shared_vote(task, false);
}

/* `writers` ranks write a block for each of the others. */
static ct_cost deal_cost(const ct_shape *shape, int writers, double block)
{
    int others = shape->ranks - 1;
    double unit = shape->reduces ? shape->element_bytes : 1;
    double length = floor(ct_chunk_bytes((int)shape->segment_bytes) / (others * unit));
    double steps = ceil(block / unit / fmax(1, length));
    ct_cost step = ct_shared_step_cost(shape, shape->ranks * block / steps,
                                       writers > 1 ? others : 1, block / steps);
    return steps_cost(shape, step, steps, (double)writers * others, block / steps);
}

/* One step of a deal. A writer's cell has a piece for each other member, from the next one on. */
typedef struct {
    uint64_t step;
    int64_t from;
    int length;
    int piece_bytes;
} round_of_pieces;

static void post_pieces(const ct_task *task, const ct_cut *cut, const round_of_pieces *r)
{
    ct_lane *lane = task->lane;
    int bytes = (lane->size - 1) * r->piece_bytes;
    char *room = ct_claim(task, r->step, bytes);
    for (int distance = 1; distance < lane->size; distance++, room += r->piece_bytes) {
        ct_slice part = ct_part_of(task, task->in, cut, ct_member_after(lane, distance));
        ct_slice piece = ct_piece_of(task, part, r->from, r->length);
        ct_fill(task, room, piece.at, ct_bytes_in(task, piece));
    }
    ct_post_for(lane, r->step, bytes, CT_EVERYONE);
}

static const char *piece_from(const ct_task *task, const ct_cut *cut, const round_of_pieces *r,
                              int member)
{
    const ct_lane *lane = task->lane;
    if (member == lane->rank)
        return ct_piece_of(task, ct_part_of(task, task->in, cut, member), r->from, r->length).at;
    int place = lane->rank - member - 1 + (lane->rank < member ? lane->size : 0);
    return ct_read(task, member, r->step, (lane->size - 1) * r->piece_bytes) +
           (ptrdiff_t)place * r->piece_bytes;
}

static void take_pieces(const ct_task *task, const ct_cut *cut, const round_of_pieces *r,
                        ct_slice own)
{
    const ct_lane *lane = task->lane;
    const char *held = piece_from(task, cut, r, lane->rank);
    for (int distance = task->element.op != 0; distance < lane->size; distance++) {
        int member = ct_member_after(lane, distance);
        const char *piece = piece_from(task, cut, r, member);
        if (task->element.op) {
            ct_merge(task, held, piece, own);
            held = own.at;
        } else {
            ct_slice part = ct_part_of(task, task->out, cut, member);
            ct_move(ct_piece_of(task, part, r->from, r->length).at, piece, ct_bytes_in(task, own));
        }
    }
}

void ct_shared_deal(const ct_task *task, const ct_cut *cut, int from)
{
    ct_lane *lane = task->lane;
    int longest = ct_longest_part(cut);
    int part = ct_peer(&task->group, lane->rank);
    ct_slice own = {task->out, ct_cut_at(cut, part + 1) - ct_cut_at(cut, part)};
    round_of_pieces r = {.length = ct_piece_length(task, longest, lane->size - 1)};
    for (; r.from < longest; r.from += r.length) {
        r.step = lane->step++;
        r.piece_bytes =
            (longest - r.from < r.length ? (int)(longest - r.from) : r.length) * task->element.size;
        if (from == CT_EVERYONE || from == lane->rank)
            post_pieces(task, cut, &r);
        ct_begin_reading(task);
        ct_slice piece = ct_piece_of(task, own, r.from, r.length);
        if (from == CT_EVERYONE)
            take_pieces(task, cut, &r, piece);
        else
            ct_move(piece.at, piece_from(task, cut, &r, from), ct_bytes_in(task, piece));
        ct_end_reading(task, r.step);
    }
}

static ct_cost scatter_cost(const ct_shape *shape)
{
    return deal_cost(shape, 1, shape->bytes);
}

__attribute__((flatten)) void ct_flat_scatter(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_shared_deal(task, &cut, ct_lane_member(task->lane, task->root));
}

static ct_cost alltoall_cost(const ct_shape *shape)
{
    return deal_cost(shape, shape->ranks, shape->bytes);
}

__attribute__((flatten)) void ct_flat_alltoall(const ct_task *task)
{
    ct_cut cut = ct_block_cut(task);
    ct_shared_deal(task, &cut, CT_EVERYONE);
}

static ct_cost reduce_scatter_cost(const ct_shape *shape)
{
    return deal_cost(shape, shape->ranks, shape->bytes / shape->ranks);
}

static void reduce_parts(const ct_task *task, const ct_cut *cut)
{
    ct_shared_deal(task, cut, CT_EVERYONE);
}

static void reduce_scatter(const ct_task *task)
{
    ct_reduce_scatter_aside(task, reduce_parts);
}

const ct_algorithm ct_shared_flat_gather = {
    COLLTUNE_GATHER, CT_FLAT(gather_cost, ct_flat_gather, ct_needs_one_node)};
const ct_algorithm ct_shared_flat_scatter = {
    COLLTUNE_SCATTER, CT_FLAT(scatter_cost, ct_flat_scatter, ct_needs_one_node)};
const ct_algorithm ct_shared_flat_alltoall = {
    COLLTUNE_ALLTOALL, CT_FLAT(alltoall_cost, ct_flat_alltoall, ct_needs_one_node)};
const ct_algorithm ct_shared_flat_allreduce = {
    COLLTUNE_ALLREDUCE, CT_FLAT(everywhere_cost, allreduce, ct_needs_few_ranks)};
CT_ALLGATHERS(ct_shared_flat_allgather,
              CT_FLAT(everywhere_cost, ct_flat_allgather, ct_needs_one_node));
CT_REDUCE_SCATTERS(ct_shared_flat_reduce_scatter,
                   CT_FLAT(reduce_scatter_cost, reduce_scatter, ct_needs_one_node));

const ct_algorithm ct_shared_flat_barrier = {
    COLLTUNE_BARRIER,    "colltune.shared_flat",        .cost = ct_shared_vote_cost,
    .schedule = barrier, CT_SHARES(ct_needs_few_ranks),
};
