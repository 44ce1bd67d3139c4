/* The ranks of a node post where their buffers are, and the kernel copies between those. If it
 * refuses any rank, all take the call through chunks, as they do every later one. */
#include "src/algorithms/shared/steps.h"

typedef struct {
    char *at;
    int64_t count; /* the task's, so that ranks which disagree copy nothing */
} address;

typedef struct {
    const ct_task *task;
    uint64_t step;
    bool failed;
} copier;

/* Between `own` and the bytes from `offset` in the member's buffer. */
static void copy(copier *c, int member, ptrdiff_t offset, ct_slice own, bool writes)
{
    const ct_task *task = c->task;
    address theirs;
    memcpy(&theirs, ct_read(task, member, c->step, sizeof theirs), sizeof theirs);
    c->failed = c->failed || theirs.count != task->count ||
                (own.count > 0 &&
                 !task->sink->steps->copy_once(task->sink, task->lane->peers[member].process, own,
                                               theirs.at + offset, writes));
}

static void run(const ct_task *task, const char *offered, void (*copy_all)(copier *),
                void (*in_chunks)(const ct_task *))
{
    ct_lane *lane = task->lane;
    if (lane->copies_once) {
        copier c = {task, lane->step++, false};
        address own = {(char *)offered, task->count};
        memcpy(ct_claim(task, c.step, sizeof own), &own, sizeof own);
        ct_post_for(lane, c.step, sizeof own, CT_EVERYONE);
        ct_begin_reading(task);
        copy_all(&c);
        lane->copies_once = !ct_shared_vote(task, c.failed);
    }
    if (!lane->copies_once)
        in_chunks(task);
}

/* Between two meetings, the busiest rank has the kernel copy `bytes` so many times. */
static ct_cost cost_of(const ct_shape *shape, int copies, double bytes, double all_copies)
{
    ct_cost cost = ct_cost_times(2, ct_shared_vote_cost(shape));
    cost.terms[CT_MESSAGES] += copies;
    cost.terms[CT_LOCAL_BYTES] = copies * bytes;
    cost.terms[CT_COPIED_BYTES] = shape->sized_by_block ? shape->bytes : 0;
    return ct_cost_carrying(cost, all_copies, bytes);
}

static ct_cost bcast_cost(const ct_shape *shape)
{
    int others = shape->ranks - 1;
    ct_cost cost = cost_of(shape, others, shape->bytes / shape->ranks, 0);
    return ct_cost_carrying(cost, 2.0 * others, shape->bytes / 2);
}

/* The root writes the last of P parts to each of the others, while they read the rest. */
static void copy_from_root(copier *c)
{
    const ct_task *task = c->task;
    const ct_lane *lane = task->lane;
    int root = ct_lane_member(lane, task->root);
    int split = task->count - task->count / lane->size;
    if (lane->rank != root)
        copy(c, root, 0, ct_slice_of(task, task->out, 0, split), false);
    for (int distance = 1; lane->rank == root && distance < lane->size; distance++)
        copy(c, ct_member_after(lane, distance), split,
             ct_slice_of(task, task->out, split, task->count), true);
}

static void bcast(const ct_task *task)
{
    run(task, task->out, copy_from_root, ct_flat_bcast);
}

static ct_cost rooted_cost(const ct_shape *shape)
{
    return cost_of(shape, 1, shape->bytes, shape->ranks - 1);
}

/* Every rank moves its own block, to or from its place in the root's buffer. */
static void copy_own_block(copier *c, const char *own, const char *all, bool gathers)
{
    const ct_task *task = c->task;
    int root = ct_lane_member(task->lane, task->root);
    ptrdiff_t offset = (ptrdiff_t)ct_peer(&task->group, task->lane->rank) * task->count;
    if (task->lane->rank != root)
        copy(c, root, offset, ct_whole(task, own), gathers);
    else if (gathers)
        ct_move((char *)all + offset, own, task->count);
    else
        ct_move((char *)own, all + offset, task->count);
}

static void copy_to_root(copier *c)
{
    copy_own_block(c, c->task->in, c->task->out, true);
}

static void gather(const ct_task *task)
{
    run(task, task->out, copy_to_root, ct_flat_gather);
}

static void copy_out_of_root(copier *c)
{
    copy_own_block(c, c->task->out, c->task->in, false);
}

static void scatter(const ct_task *task)
{
    run(task, task->in, copy_out_of_root, ct_flat_scatter);
}

static ct_cost exchange_cost(const ct_shape *shape)
{
    return cost_of(shape, shape->ranks - 1, shape->bytes, shape->ranks * (shape->ranks - 1.0));
}

/* Each member starts with another one, so that no two read from the same. */
static void copy_from_each(copier *c, ptrdiff_t offset)
{
    const ct_task *task = c->task;
    const ct_lane *lane = task->lane;
    ct_cut cut = ct_block_cut(task);
    ct_slice own = ct_part_of(task, task->out, &cut, lane->rank);
    ct_move(own.at, task->in + offset, own.count);
    for (int distance = 1; distance < lane->size; distance++) {
        int member = ct_member_after(lane, distance);
        copy(c, member, offset, ct_part_of(task, task->out, &cut, member), false);
    }
}

static void copy_inputs(copier *c)
{
    copy_from_each(c, 0);
}

static void allgather(const ct_task *task)
{
    run(task, task->in, copy_inputs, ct_flat_allgather);
}

static void copy_blocks(copier *c)
{
    copy_from_each(c, (ptrdiff_t)ct_peer(&c->task->group, c->task->lane->rank) * c->task->count);
}

static void alltoall(const ct_task *task)
{
    run(task, task->in, copy_blocks, ct_flat_alltoall);
}

#define SINGLE_COPY(formula, run) \
    "colltune.single_copy", .cost = (formula), .schedule = (run), CT_SHARES(ct_needs_one_node)

const ct_algorithm ct_single_copy_bcast = {COLLTUNE_BCAST, SINGLE_COPY(bcast_cost, bcast)};
const ct_algorithm ct_single_copy_gather = {COLLTUNE_GATHER, SINGLE_COPY(rooted_cost, gather)};
const ct_algorithm ct_single_copy_scatter = {COLLTUNE_SCATTER, SINGLE_COPY(rooted_cost, scatter)};
const ct_algorithm ct_single_copy_alltoall = {COLLTUNE_ALLTOALL,
                                              SINGLE_COPY(exchange_cost, alltoall)};
CT_ALLGATHERS(ct_single_copy_allgather, SINGLE_COPY(exchange_cost, allgather));
