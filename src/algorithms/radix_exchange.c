/* Exchanges with k-1 members at a time, which take log_k P rounds. They suit short messages, which
 * cost little more together than one does alone. */
#include "src/algorithms/fold.h"

#include <math.h>

/* The product of the rounds' radixes. The last may be smaller, so that under half are left over. */
static int core_size(int members, int radix)
{
    int size = 1;
    while (members / size >= radix)
        size *= radix;
    return members / size * size;
}

static ct_cost allreduce_cost(const ct_shape *shape)
{
    int core = core_size(shape->ranks, shape->radix);
    ct_round fold = {.messages = shape->ranks - core, .stride = 2, .bytes = shape->bytes};
    ct_cost cost = ct_cost_add(ct_cost_times(2, ct_cost_round(shape, fold)), ct_copy_cost(shape));
    for (int64_t distance = 1; distance < core; distance *= shape->radix) {
        int peers = (int)fmin(shape->radix, (double)core / (double)distance) - 1;
        ct_round round = {.messages = (double)core * peers,
                          .peers = peers,
                          .distance = (int)distance,
                          .combines = true,
                          .bytes = shape->bytes};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}

/* All members of a round add up in the order of ranks, and so get the same bits. */
static void multiply(const ct_task *task, const ct_core *c, int distance, char *const *inboxes)
{
    int radix = c->size / distance < task->branches ? c->size / distance : task->branches;
    int own = c->rank / distance % radix;
    ct_request requests[2 * CT_MOST_BRANCHES] = {0};
    for (int digit = 0; digit < radix; digit++) {
        int peer = ct_core_member(c, c->rank + (digit - own) * distance);
        if (digit == own)
            continue;
        requests[digit] = ct_start_send(task, ct_whole(task, task->out), peer);
        requests[radix + digit] = ct_start_receive(task, ct_whole(task, inboxes[digit]), peer);
    }
    ct_copy(task, task->out, ct_whole(task, inboxes[own]));
    ct_wait(task, requests, 2 * radix);
    ct_copy(task, inboxes[radix - 1], ct_whole(task, task->out));
    for (int digit = radix - 1; digit-- > 0;)
        ct_combine(task, inboxes[digit], ct_whole(task, task->out));
}

/* Recursive multiplying. */
static void allreduce(const ct_task *task)
{
    ct_core c = ct_core_of_size(&task->group, core_size(task->group.size, task->branches));
    ct_slice result = ct_whole(task, task->out);
    if (c.rank < 0) {
        ct_send(task, ct_whole(task, task->in), c.partner);
        ct_unfold(task, &c, result);
        return;
    }
    char *inboxes[CT_MOST_BRANCHES] = {NULL};
    for (int digit = 0; digit < task->branches && digit < c.size; digit++)
        inboxes[digit] = ct_scratch(task, task->count);
    if (c.partner >= 0) {
        ct_copy(task, task->in, ct_whole(task, inboxes[0]));
        ct_receive(task, result, c.partner);
        ct_combine(task, inboxes[0], result);
    } else {
        ct_copy(task, task->in, result);
    }
    for (int64_t distance = 1; distance < c.size; distance *= task->branches)
        multiply(task, &c, (int)distance, inboxes);
    ct_unfold(task, &c, result);
}

const ct_algorithm ct_multiplying_allreduce = {
    COLLTUNE_ALLREDUCE,    "colltune.recursive_multiplying", .cost = allreduce_cost,
    .schedule = allreduce, .parameters = CT_USES_RADIX,      .needs = ct_needs_wide_radix,
};

/* In each round of Bruck's allgather, k-1 members each get all the blocks that one has so far. */
static ct_cost allgather_cost(const ct_shape *shape)
{
    ct_cost cost = ct_cost_of(CT_COPIED_BYTES, shape->ranks * shape->bytes);
    for (int64_t distance = 1; distance < shape->ranks; distance *= shape->radix) {
        double blocks = fmin((double)distance * shape->radix, shape->ranks) - (double)distance;
        int peers = (int)ceil(blocks / (double)distance);
        ct_round round = {.messages = (double)shape->ranks * peers,
                          .peers = peers,
                          .distance = (int)distance,
                          .shifts = true,
                          .bytes = blocks * shape->bytes / peers};
        cost = ct_cost_add(cost, ct_cost_round(shape, round));
    }
    return cost;
}

/* `blocks` starts with this member's. With empty blocks, this is the dissemination barrier. */
static void disseminate(const ct_task *task, char *blocks)
{
    int rank = task->group.rank;
    int size = task->group.size;
    for (int64_t known = 1; known < size; known *= task->branches) {
        ct_request requests[2 * CT_MOST_BRANCHES];
        int started = 0;
        for (int ahead = (int)known; ahead < size && ahead < known * task->branches;
             ahead += (int)known) {
            int count = size - ahead < known ? size - ahead : (int)known;
            requests[started++] =
                ct_start_send(task, ct_blocks_at(task, blocks, 0, count), rank - ahead);
            requests[started++] =
                ct_start_receive(task, ct_blocks_at(task, blocks, ahead, count), rank + ahead);
        }
        ct_wait(task, requests, started);
    }
}

static void allgather(const ct_task *task)
{
    int rank = task->group.rank;
    int rest = task->group.size - rank;
    char *blocks = ct_scratch(task, task->group.size * task->count);
    ct_copy(task, task->in, ct_whole(task, blocks));
    disseminate(task, blocks);
    ct_copy(task, blocks, ct_blocks_at(task, task->out, rank, rest));
    ct_copy(task, ct_blocks_at(task, blocks, rest, rank).at,
            ct_blocks_at(task, task->out, 0, rank));
}

const ct_algorithm ct_radix_bruck_allgather = {
    COLLTUNE_ALLGATHER,    "colltune.k_bruck",          .cost = allgather_cost,
    .schedule = allgather, .parameters = CT_USES_RADIX, .needs = ct_needs_wide_radix,
};

static void barrier(const ct_task *task)
{
    char nothing = 0;
    disseminate(task, &nothing);
}

const ct_algorithm ct_radix_dissemination_barrier = {
    COLLTUNE_BARRIER,    "colltune.k_dissemination",  .cost = allgather_cost,
    .schedule = barrier, .parameters = CT_USES_RADIX, .needs = ct_needs_wide_radix,
};
