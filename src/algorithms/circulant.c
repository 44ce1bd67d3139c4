/* Schedules on a circulant graph, after Träff. The distance is halved, rounding up, in each of
 * ceil(log2 P) rounds, and each member sends P-1 parts in all. So no rank count needs a fold. */
#include "src/algorithms/parts.h"

static int halved(int distance, int times)
{
    return ((distance - 1) >> times) + 1;
}

static int round_count(int members)
{
    return members > 1 ? 32 - __builtin_clz((unsigned)members - 1) : 0;
}

static ct_cost rounds_cost(const ct_shape *blocks, bool combines)
{
    ct_cost cost = ct_cost_of(CT_COPIED_BYTES, blocks->ranks * blocks->bytes);
    for (int k = 0; k < round_count(blocks->ranks); k++) {
        int distance = halved(blocks->ranks, k + 1);
        ct_round round = {.messages = blocks->ranks,
                          .distance = distance,
                          .shifts = true,
                          .combines = combines,
                          .bytes =
                              ct_shape_heaviest(blocks, halved(blocks->ranks, k) - distance, 1)};
        cost = ct_cost_add(cost, ct_cost_round(blocks, round));
    }
    return cost;
}

/* The vector, turned so that this member's part comes first. */
typedef struct {
    const ct_task *task;
    ct_cut cut;
    char *at;
} turned;

static int start_of(const turned *t, int ahead)
{
    int own = t->task->group.rank;
    int origin = ct_cut_at(&t->cut, own);
    return own + ahead <= t->cut.parts
               ? ct_cut_at(&t->cut, own + ahead) - origin
               : t->cut.count - origin + ct_cut_at(&t->cut, own + ahead - t->cut.parts);
}

static ct_slice parts_ahead(const turned *t, int first, int end)
{
    return ct_slice_of(t->task, t->at, start_of(t, first), start_of(t, end));
}

static void turn(const turned *t, const char *vector, bool back)
{
    const ct_task *task = t->task;
    int own = task->group.rank;
    int size = task->group.size;
    const ct_slice there[] = {ct_parts(task, vector, &t->cut, own, size),
                              ct_parts(task, vector, &t->cut, 0, own)};
    const ct_slice here[] = {parts_ahead(t, 0, size - own), parts_ahead(t, size - own, size)};
    for (int i = 0; i < 2; i++)
        ct_copy(task, back ? here[i].at : there[i].at, back ? there[i] : here[i]);
}

static turned reduce_parts(const ct_task *task)
{
    turned t = {task, ct_even_cut(task), ct_scratch(task, task->count)};
    int size = task->group.size;
    char *inbox = ct_scratch(task, parts_ahead(&t, 0, size / 2).count);
    turn(&t, task->in, false);
    for (int k = 0; k < round_count(size); k++) {
        int distance = halved(size, k + 1);
        ct_slice kept = parts_ahead(&t, 0, halved(size, k) - distance);
        ct_exchange(task, parts_ahead(&t, distance, halved(size, k)), task->group.rank + distance,
                    (ct_slice){inbox, kept.count}, task->group.rank - distance);
        ct_combine(task, inbox, kept);
    }
    return t;
}

/* The same rounds, backward. */
static void gather_parts(const turned *t)
{
    const ct_task *task = t->task;
    int size = task->group.size;
    for (int k = round_count(size); k-- > 0;) {
        int distance = halved(size, k + 1);
        ct_exchange(task, parts_ahead(t, 0, halved(size, k) - distance),
                    task->group.rank - distance, parts_ahead(t, distance, halved(size, k)),
                    task->group.rank + distance);
    }
    turn(t, task->out, true);
}

static ct_cost allgather_cost(const ct_shape *shape)
{
    return rounds_cost(shape, false);
}

static void allgather(const ct_task *task)
{
    turned t = {task, ct_block_cut(task), NULL};
    t.at = ct_scratch(task, t.cut.count);
    ct_copy(task, task->in, parts_ahead(&t, 0, 1));
    gather_parts(&t);
}

const ct_algorithm ct_circulant_allgatherv = {
    COLLTUNE_ALLGATHERV,
    "colltune.circulant",
    .cost = allgather_cost,
    .schedule = allgather,
    .needs = ct_needs_several_nodes,
};

static ct_cost reduce_scatter_cost(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return rounds_cost(&blocks, true);
}

static void reduce_scatter(const ct_task *task)
{
    turned t = reduce_parts(task);
    ct_copy(task, t.at, (ct_slice){task->out, parts_ahead(&t, 0, 1).count});
}

CT_REDUCE_SCATTERS(ct_circulant_reduce_scatter, "colltune.circulant", .cost = reduce_scatter_cost,
                   .schedule = reduce_scatter, .needs = ct_needs_several_nodes, .reorders = true);

static ct_cost allreduce_cost(const ct_shape *shape)
{
    ct_shape blocks = ct_shape_in_blocks(shape);
    return ct_cost_add(rounds_cost(&blocks, true), rounds_cost(&blocks, false));
}

static void allreduce(const ct_task *task)
{
    turned t = reduce_parts(task);
    gather_parts(&t);
}

const ct_algorithm ct_circulant_allreduce = {
    COLLTUNE_ALLREDUCE,
    "colltune.circulant",
    .cost = allreduce_cost,
    .schedule = allreduce,
    .needs = ct_needs_several_nodes,
    .reorders = true,
};
