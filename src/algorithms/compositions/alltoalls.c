/* The frames of alltoall and alltoallv. A node's ranks first swap blocks, so that its j-th rank has
 * all of those for the j-th rank of every node. Each then sends one message to each node, where it
 * would have sent one to each rank. If nodes differ in size, all ranks swap as one. */
#include "src/algorithms/compositions/frames.h"
#include "src/algorithms/shared/steps.h"
#include "src/algorithms/uneven.h"

extern const ct_algorithm ct_linear_alltoall;

static ct_cost aggregated_cost(const ct_levels *levels, double block_bytes)
{
    int ppn = levels->node.ranks;
    ct_shape node = levels->node;
    ct_shape leaders = levels->leaders;
    node.bytes = block_bytes * leaders.ranks;
    leaders.bytes = block_bytes * ppn;
    ct_cost one = levels->algorithm->across->cost(&leaders);
    ct_cost across = ct_cost_times(ppn, one);
    memcpy(across.terms, one.terms, sizeof one.terms);
    across.terms[CT_SHARED_BYTES] = (ppn - 1) * one.terms[CT_LINK_BYTES];
    across.terms[CT_COPIED_BYTES] += 2 * block_bytes * levels->whole->ranks;
    return ct_cost_add(across, ct_on_every_node(levels, ct_linear_alltoall.cost(&node)));
}

static ct_cost cost(const ct_levels *levels)
{
    return aggregated_cost(levels, levels->whole->bytes);
}

/* Turns rows of `columns` blocks into columns. With `order`, that says where each block is. */
static void transpose(const ct_task *task, const char *from, char *to, int rows, int columns,
                      const int *order)
{
    for (int i = 0; i < rows * columns; i++)
        ct_copy(task, ct_blocks_at(task, from, order ? order[i] : i, 1).at,
                ct_blocks_at(task, to, i % columns * rows + i / columns, 1));
}

static void swap_in_node(const ct_composed *c, const char *in, char *out)
{
    const ct_placement *p = c->placement;
    int begin = p->domains[CT_NODE].begin;
    ct_task task = *c->task;
    task.group = ct_group_of(p->least_ppn, task.lane ? NULL : p->order + begin,
                             p->position[p->rank] - begin, 0);
    task.in = in;
    task.out = out;
    task.count *= p->nodes;
    if (!ct_failed(&task))
        (task.lane ? ct_flat_alltoall : ct_linear_alltoall.schedule)(&task);
}

static void alltoall(const ct_composed *c)
{
    const ct_placement *p = c->placement;
    const ct_task *task = c->task;
    int ppn = p->least_ppn;
    ct_task across = *task;
    across.group = ct_group_of(p->size, NULL, p->rank, 0);
    if (ppn * p->nodes != p->size) {
        c->algorithm->across->schedule(&across);
        return;
    }
    char *sent = ct_scratch(task, p->size * task->count);
    char *received = ct_scratch(task, p->size * task->count);
    int *members = ct_scratch_ints(task, p->nodes);
    if (ct_failed(task))
        return;
    transpose(task, task->in, sent, p->nodes, ppn, p->order);
    swap_in_node(c, sent, received);
    transpose(task, received, sent, ppn, p->nodes, NULL);
    for (int node = 0; node < p->nodes; node++)
        members[node] = p->order[node * ppn + p->position[p->rank] % ppn];
    across.group = ct_group_of(p->nodes, members, p->domains[CT_NETWORK].own_part, 0);
    across.in = sent;
    across.out = p->is_sorted ? task->out : received;
    across.count *= ppn;
    c->algorithm->across->schedule(&across);
    for (int i = 0; !p->is_sorted && i < p->size; i++)
        ct_copy(task, ct_blocks_at(task, received, i, 1).at,
                ct_blocks_at(task, task->out, p->order[i], 1));
}

const ct_frame ct_alltoall_frame = {alltoall, cost};

/* In alltoallv, only a block's two ends know its size. So each pair of ranks has a slot in an
 * alltoall, and a block that is too long for it goes straight to its goal afterwards. The slot's
 * last byte tells whether most of the sender's blocks took their slots. */
enum { SLOT_BYTES = 65, LONGEST_BYTES = SLOT_BYTES - 1 };

static ct_cost uneven_cost(const ct_levels *levels)
{
    ct_cost slots = aggregated_cost(levels, SLOT_BYTES);
    return ct_shape_heaviest(levels->whole, 1, 1) > LONGEST_BYTES
               ? ct_cost_add(slots, ct_flat_alltoall_cost(levels->whole))
               : slots;
}

static ct_portion slot_of(const ct_task *task, char *slots, int rank, ct_portion block)
{
    return (ct_portion){slots + (size_t)rank * SLOT_BYTES, ct_portion_bytes(block), &task->element};
}

static void fill_slots(const ct_exchange_task *e, char *slots, int ranks)
{
    memset(slots, 0, (size_t)ranks * SLOT_BYTES);
    int filled = 0;
    for (int rank = 0; rank < ranks; rank++) {
        ct_portion block = ct_block_in(&e->sent, rank);
        ct_portion slot = slot_of(&e->task, slots, rank, block);
        if (slot.count <= LONGEST_BYTES)
            ct_copy_portion(&e->task, block, slot);
        filled += slot.count > 0 && slot.count <= LONGEST_BYTES;
    }
    for (int rank = 0; rank < ranks; rank++)
        slots[(size_t)rank * SLOT_BYTES + LONGEST_BYTES] = (char)(2 * filled > ranks);
}

/* Returns how many ranks' blocks mostly took their slots. */
static int empty_slots(const ct_exchange_task *e, char *slots, int ranks)
{
    int suited = 0;
    for (int rank = 0; rank < ranks; rank++) {
        ct_portion block = ct_block_in(&e->received, rank);
        ct_portion slot = slot_of(&e->task, slots, rank, block);
        if (slot.count <= LONGEST_BYTES)
            ct_copy_portion(&e->task, slot, block);
        suited += slot.at[LONGEST_BYTES];
    }
    return suited;
}

static ct_request start_if_long(ct_sink *sink, const ct_blocks *blocks, int rank, bool sends)
{
    ct_portion b = ct_block_in(blocks, rank);
    ct_start_step *start = sends ? sink->steps->start_send : sink->steps->start_receive;
    return ct_portion_bytes(b) > LONGEST_BYTES ? start(sink, b.at, b.count, b.element, rank) : 0;
}

static void swap_long_blocks(const ct_exchange_task *e, int rank, int ranks)
{
    const ct_task *task = &e->task;
    if (ct_portion_bytes(ct_block_in(&e->sent, rank)) > LONGEST_BYTES)
        ct_copy_portion(task, ct_block_in(&e->sent, rank), ct_block_in(&e->received, rank));
    for (int distance = 1; distance < ranks;) {
        ct_request requests[2 * CT_WIDEST_WINDOW];
        int count = 0;
        for (; distance < ranks && count < 2 * CT_WIDEST_WINDOW; distance++) {
            requests[count++] =
                start_if_long(task->sink, &e->received, (rank - distance + ranks) % ranks, false);
            requests[count++] =
                start_if_long(task->sink, &e->sent, (rank + distance) % ranks, true);
        }
        ct_wait(task, requests, count);
    }
}

static void alltoallv(const ct_composed *c)
{
    ct_exchange_task *e = (ct_exchange_task *)c->task;
    int ranks = c->placement->size;
    char *sent = ct_scratch(c->task, ranks * SLOT_BYTES);
    e->task.out = ct_scratch(c->task, ranks * SLOT_BYTES);
    if (ct_failed(c->task))
        return;
    fill_slots(e, sent, ranks);
    e->task.in = sent;
    e->task.count = SLOT_BYTES;
    alltoall(c);
    e->has_paid = !ct_failed(c->task) && 2 * empty_slots(e, e->task.out, ranks) > ranks;
    swap_long_blocks(e, c->placement->rank, ranks);
}

const ct_frame ct_alltoallv_frame = {alltoallv, uneven_cost};
