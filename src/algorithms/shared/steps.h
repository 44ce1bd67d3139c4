/* What the shared-memory schedules have in common. Their tasks have a lane and dense elements, and
 * their operations commute. A member's part of a buffer is the one that ct_peer names. */
#ifndef CT_SHARED_STEPS_H
#define CT_SHARED_STEPS_H

#include "src/algorithms/parts.h"
#include "src/algorithms/shared/lane.h"

/* Up to this many ranks may watch one flag. More ranks meet in a tree, and then only read. */
enum { CT_FEW_RANKS = 16, CT_EVERYONE = -1 };

/* Along a tree over the node's levels, whose root is the task's. A fan-out of 0 makes it flat. */
void ct_shared_bcast(const ct_task *task, int fanout);
void ct_shared_reduce(const ct_task *task, int fanout);

/* A barrier. Returns whether any member said yes. */
bool ct_shared_vote(const ct_task *task, bool yes);

/* Brings each member's `own` part into `all` on one member, or on CT_EVERYONE. */
void ct_shared_collect(const ct_task *task, const char *own, char *all, const ct_cut *cut, int to);

/* Hands each member its part of one member's input. From CT_EVERYONE, the parts that arrive are
 * reduced if the task has an operation, and else lie side by side. */
void ct_shared_deal(const ct_task *task, const ct_cut *cut, int from);

/* The flat schedules, which others fall back on. */
void ct_flat_bcast(const ct_task *task);
void ct_flat_gather(const ct_task *task);
void ct_flat_scatter(const ct_task *task);
void ct_flat_allgather(const ct_task *task);
void ct_flat_alltoall(const ct_task *task);

static inline bool ct_are_few(const ct_lane *lane)
{
    return lane->size <= CT_FEW_RANKS;
}

static inline void ct_post_for(ct_lane *lane, uint64_t step, int bytes, int reader)
{
    ct_post(lane, step, bytes);
    for (int member = 0; ct_are_few(lane) && member < lane->size; member++)
        if (member != lane->rank && (reader == CT_EVERYONE || reader == member))
            ct_expect_reader(lane, member, step);
}

/* Every member calls these two around its reading of what ct_post_for has posted. */
static inline void ct_begin_reading(const ct_task *task)
{
    if (!ct_are_few(task->lane))
        ct_shared_vote(task, false);
}

static inline void ct_end_reading(const ct_task *task, uint64_t step)
{
    if (ct_are_few(task->lane))
        ct_done(task->lane, step);
    else
        ct_shared_vote(task, false);
}

static inline const char *ct_read(const ct_task *task, int member, uint64_t step, int bytes)
{
    return ct_are_few(task->lane) && member != task->lane->rank
               ? ct_await(task, member, step, bytes)
               : ct_payload(task->lane, member, step, bytes);
}

static inline int ct_member_after(const ct_lane *lane, int distance)
{
    int member = lane->rank + distance;
    return member - (member >= lane->size ? lane->size : 0);
}

static inline int ct_bytes_in(const ct_task *task, ct_slice slice)
{
    return slice.count * task->element.size;
}

enum { CT_LONG_MOVE_BYTES = 1024 };
void ct_move_far(char *to, const char *from, int bytes);
void ct_fill_far(ct_filler *filler, char *to, const char *from, int bytes);

/* The two overlap wholly or not at all. */
static inline void ct_move(char *to, const char *from, int bytes)
{
    if (bytes == 0 || to == from)
        return;
    if (bytes < CT_LONG_MOVE_BYTES)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only empty parts are null */
        memcpy(to, from, (size_t)bytes);
    else
        ct_move_far(to, from, bytes);
}

/* Into a cell that has been claimed. */
static inline void ct_fill(const ct_task *task, char *to, const char *from, int bytes)
{
    if (bytes > CT_LONGEST_PREPARED_BYTES && to != from)
        ct_fill_far(&task->lane->filler, to, from, bytes);
    else
        ct_move(to, from, bytes);
}

static inline int ct_chunk_bytes(int segment_bytes)
{
    return segment_bytes > 0 && segment_bytes < CT_CHUNK_BYTES ? segment_bytes : CT_CHUNK_BYTES;
}

/* How many of `count` elements go in one step, when a chunk holds so many such pieces. */
static inline int ct_piece_length(const ct_task *task, int count, int pieces)
{
    int room = ct_chunk_bytes(task->segment_bytes);
    if ((int64_t)count * task->element.size * pieces <= room)
        return count > 0 ? count : 1;
    int length = room / (pieces * task->element.size);
    return length > 0 ? length : 1;
}

/* It is empty beyond the end. */
static inline ct_slice ct_piece_of(const ct_task *task, ct_slice whole, int64_t from, int length)
{
    int64_t rest = whole.count - from;
    return rest <= 0 ? (ct_slice){whole.at, 0}
                     : (ct_slice){whole.at + from * task->element.size,
                                  rest < length ? (int)rest : length};
}

static inline ct_slice ct_part_of(const ct_task *task, const char *buffer, const ct_cut *cut,
                                  int member)
{
    int part = ct_peer(&task->group, member);
    return ct_parts(task, buffer, cut, part, part + 1);
}

/* The costs. Nothing is sent, so a message stands for one reading of another rank's cell. */
bool ct_needs_one_node(const ct_shape *shape);
bool ct_needs_few_ranks(const ct_shape *shape);
double ct_chunk_count(const ct_shape *shape, double bytes);
ct_cost ct_shared_tree_cost(const ct_shape *shape, int fanout);
ct_cost ct_shared_vote_cost(const ct_shape *shape);

/* Of one step in which the busiest rank writes `written` bytes and reads `bytes` from `peers`. */
ct_cost ct_shared_step_cost(const ct_shape *shape, double written, int peers, double bytes);

/* Members of a flat algorithm, from its name on. */
#define CT_FLAT(formula, run, condition)                                                         \
    "colltune.shared_flat", .cost = (formula), .schedule = (run), .parameters = CT_USES_SEGMENT, \
                            CT_SHARES(condition)

#endif
