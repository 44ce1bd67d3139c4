/* Trees in shared memory, through which chunks follow each other. A parent writes a chunk once for
 * all its children, and reduces straight from theirs. */
#include "src/algorithms/tree.h"
#include "src/algorithms/shared/steps.h"

#include <math.h>

enum { NO_PARENT = -1 };

/* The group's peers, in a tree that is numbered level by level. */
static void add_relatives(const ct_group *group, int fanout, ct_family *family)
{
    int first = group->rank * fanout + 1;
    for (int child = first; child < first + fanout && child < group->size; child++)
        family->children[family->child_count++] = ct_peer(group, child);
    if (group->rank > 0)
        family->parent = ct_peer(group, group->rank <= fanout ? 0 : (group->rank - 1) / fanout);
}

static void find_family(const ct_task *task, int fanout, ct_family *family)
{
    const ct_lane *lane = task->lane;
    family->parent = NO_PARENT;
    family->child_count = 0;
    if (fanout == 0) {
        ct_group all = ct_group_of(lane->size, NULL, lane->rank, ct_lane_member(lane, task->root));
        add_relatives(&all, CT_MOST_BRANCHES, family);
        return;
    }
    for (ct_level level = 0; level < CT_NETWORK && family->parent == NO_PARENT; level++) {
        if (lane->placement->domains[level].parts == 1)
            continue;
        ct_group group = ct_placement_group(lane->placement, level, task->root);
        add_relatives(&group, fanout, family);
    }
    /* The placement's groups are of ranks, and not of the lane's members. */
    for (int i = 0; i < family->child_count; i++)
        family->children[i] = ct_lane_member(lane, family->children[i]);
    if (family->parent != NO_PARENT)
        family->parent = ct_lane_member(lane, family->parent);
}

void ct_shared_bcast(const ct_task *task, int fanout)
{
    ct_lane *lane = task->lane;
    ct_family family;
    find_family(task, fanout, &family);
    int length = ct_piece_length(task, task->count, 1);
    for (int64_t from = 0; from == 0 || from < task->count; from += length) {
        ct_slice piece = ct_piece_of(task, ct_whole(task, task->out), from, length);
        int bytes = ct_bytes_in(task, piece);
        uint64_t step = lane->step++;
        const char *data =
            family.parent == NO_PARENT ? piece.at : ct_await(task, family.parent, step, bytes);
        if (family.child_count > 0) {
            ct_fill(task, ct_claim(task, step, bytes), data, bytes);
            ct_post(lane, step, bytes);
        }
        for (int i = 0; i < family.child_count; i++)
            ct_expect_reader(lane, family.children[i], step);
        ct_move(piece.at, data, bytes);
        ct_done(lane, step);
    }
}

void ct_shared_reduce(const ct_task *task, int fanout)
{
    ct_lane *lane = task->lane;
    ct_family family;
    find_family(task, fanout, &family);
    int length = ct_piece_length(task, task->count, 1);
    for (int64_t from = 0; from == 0 || from < task->count; from += length) {
        ct_slice held = ct_piece_of(task, ct_whole(task, task->in), from, length);
        int bytes = ct_bytes_in(task, held);
        uint64_t step = lane->step++;
        ct_slice sum = family.parent == NO_PARENT
                           ? ct_piece_of(task, ct_whole(task, task->out), from, length)
                           : (ct_slice){ct_claim(task, step, bytes), held.count};
        for (int i = 0; i < family.child_count; i++, held = sum)
            ct_merge(task, held.at, ct_await(task, family.children[i], step, bytes), sum);
        if (family.parent != NO_PARENT) {
            ct_fill(task, sum.at, held.at, bytes);
            ct_post(lane, step, bytes);
            ct_expect_reader(lane, family.parent, step);
        }
        ct_done(lane, step);
    }
}

static void either(const char *left, const char *right, char *result, int count)
{
    (void)count;
    *result = (char)(*left || *right);
}

bool ct_shared_vote(const ct_task *task, bool yes)
{
    ct_lane *lane = task->lane;
    char any = (char)yes;
    if (ct_are_few(lane)) {
        uint64_t step = lane->step++;
        *ct_claim(task, step, 1) = any;
        ct_post_for(lane, step, 1, CT_EVERYONE);
        for (int distance = 1; distance < lane->size; distance++)
            either(&any, ct_await(task, ct_member_after(lane, distance), step, 1), &any, 1);
        ct_done(lane, step);
        return any;
    }
    const ct_placement *p = lane->placement;
    ct_task votes = {
        task->sink, .element = {.size = 1, .kernel = either},    .in = &any,  .out = &any,
        .count = 1, .root = p->order[p->domains[CT_NODE].begin], .lane = lane};
    ct_shared_reduce(&votes, CT_USUAL_FANOUT);
    ct_shared_bcast(&votes, CT_USUAL_FANOUT);
    return any;
}

/* The first chunk passes every level, and the others follow at the pace of one. */
ct_cost ct_shared_tree_cost(const ct_shape *shape, int fanout)
{
    int children = (int)fmin(fanout ? fanout : CT_MOST_BRANCHES, shape->ranks - 1);
    double chunks = ct_chunk_count(shape, shape->bytes);
    double bytes = shape->bytes / chunks;
    ct_cost level = ct_shared_step_cost(shape, bytes, shape->reduces ? children : 1, bytes);
    ct_cost cost = ct_cost_times(chunks - 1, ct_cost_streamed(level));
    for (int reached = 1; reached < shape->ranks; reached = reached * children + 1)
        cost = ct_cost_add(cost, level);
    return ct_cost_carrying(cost, chunks * (shape->ranks - 1), bytes);
}

static ct_cost up_and_down_cost(const ct_shape *shape)
{
    ct_shape down = *shape;
    down.reduces = false;
    return ct_cost_add(ct_shared_tree_cost(shape, shape->fanout),
                       ct_shared_tree_cost(&down, shape->fanout));
}

ct_cost ct_shared_vote_cost(const ct_shape *shape)
{
    ct_shape votes = {shape->layout, shape->ranks, .fanout = CT_USUAL_FANOUT};
    return shape->ranks > CT_FEW_RANKS
               ? up_and_down_cost(&votes)
               : ct_cost_carrying(ct_shared_step_cost(&votes, 0, shape->ranks - 1, 0),
                                  shape->ranks * (shape->ranks - 1.0), 0);
}

static ct_cost tree_cost(const ct_shape *shape)
{
    return ct_shared_tree_cost(shape, shape->fanout);
}

static int flat_if_few(int ranks)
{
    return ranks <= CT_FEW_RANKS ? 0 : CT_USUAL_FANOUT;
}

static ct_cost flat_cost(const ct_shape *shape)
{
    return ct_shared_tree_cost(shape, flat_if_few(shape->ranks));
}

static void bcast(const ct_task *task)
{
    ct_shared_bcast(task, task->branches);
}

static void reduce(const ct_task *task)
{
    ct_shared_reduce(task, task->branches);
}

static void allreduce(const ct_task *task)
{
    reduce(task);
    bcast(task);
}

__attribute__((flatten)) void ct_flat_bcast(const ct_task *task)
{
    ct_shared_bcast(task, flat_if_few(task->lane->size));
}

__attribute__((flatten)) static void flat_reduce(const ct_task *task)
{
    ct_shared_reduce(task, flat_if_few(task->lane->size));
}

#define TREE(collective, formula, run, uses)                                                  \
    {                                                                                         \
        COLLTUNE_##collective, "colltune.shared_tree", .cost = (formula), .schedule = (run),  \
                                                       .parameters = CT_USES_FANOUT | (uses), \
                                                       CT_SHARES(ct_needs_one_node)           \
    }

const ct_algorithm ct_shared_tree_bcast = TREE(BCAST, tree_cost, bcast, CT_USES_SEGMENT);
const ct_algorithm ct_shared_tree_reduce = TREE(REDUCE, tree_cost, reduce, CT_USES_SEGMENT);
const ct_algorithm ct_shared_tree_allreduce = TREE(ALLREDUCE, up_and_down_cost, allreduce, 0);
const ct_algorithm ct_shared_tree_barrier = TREE(BARRIER, up_and_down_cost, allreduce, 0);

const ct_algorithm ct_shared_flat_bcast = {COLLTUNE_BCAST,
                                           CT_FLAT(flat_cost, ct_flat_bcast, ct_needs_few_ranks)};
const ct_algorithm ct_shared_flat_reduce = {COLLTUNE_REDUCE,
                                            CT_FLAT(flat_cost, flat_reduce, ct_needs_few_ranks)};
