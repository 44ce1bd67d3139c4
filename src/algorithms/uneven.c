#include "src/algorithms/uneven.h"
#include "src/algorithms/parts.h"

/* A message in the tree has a record for each member of a subtree: a length and that many bytes,
 * or this in place of the length, for a block that goes straight to its goal afterwards. */
enum { STRAIGHT = -1 };

static ct_portion portion_of(const ct_uneven_task *u, int member)
{
    return ct_block_in(&u->all, ct_peer(&u->task.group, member));
}

static void copy_on_root(const ct_uneven_task *u, bool scatters)
{
    if (u->own.element)
        ct_copy_portion(&u->task, scatters ? portion_of(u, 0) : u->own,
                        scatters ? u->own : portion_of(u, 0));
}

static void with_root(const ct_uneven_task *u, bool scatters)
{
    ct_sink *sink = u->task.sink;
    ct_transfer_step *transfer = scatters ? sink->steps->receive : sink->steps->send;
    transfer(sink, u->own.at, u->own.count, u->own.element, ct_peer(&u->task.group, 0));
}

/* The root's messages to or from single members. */
typedef struct {
    ct_request requests[CT_WIDEST_WINDOW];
    int count;
} window;

static void with_member(const ct_uneven_task *u, int member, bool scatters, window *w)
{
    if (w->count == CT_WIDEST_WINDOW) {
        ct_wait(&u->task, w->requests, w->count);
        w->count = 0;
    }
    ct_sink *sink = u->task.sink;
    ct_start_step *start = scatters ? sink->steps->start_send : sink->steps->start_receive;
    ct_portion b = portion_of(u, member);
    w->requests[w->count++] =
        start(sink, b.at, b.count, b.element, ct_peer(&u->task.group, member));
}

typedef struct {
    double count;
    double bytes;
} load;

/* The blocks of the ranks from `first` up to `end` that are longer than `limit`. */
static load longer_than(const ct_shape *shape, double limit, int first, int end)
{
    load sum = {0};
    if (!shape->blocks && shape->bytes > limit)
        return (load){end - first, (end - first) * shape->bytes};
    for (int rank = first; shape->blocks && rank < end; rank++) {
        sum.count += shape->blocks[rank] > limit;
        sum.bytes += shape->blocks[rank] > limit ? shape->blocks[rank] : 0;
    }
    return sum;
}

/* All of those pass the root, one after the other. */
static ct_cost straight_cost(const ct_shape *shape, double limit)
{
    load near = longer_than(shape, limit, 1, shape->layout.ppn);
    load far = longer_than(shape, limit, shape->layout.ppn, shape->ranks);
    double count = near.count + far.count;
    if (count == 0)
        return (ct_cost){0};
    ct_cost cost = far.count > 0 ? ct_flat_tree_cost(shape) : ct_cost_of(CT_LOCAL_HOPS, 1);
    cost.terms[CT_MESSAGES] = count - 1;
    cost.terms[CT_LINK_BYTES] = far.bytes;
    cost.terms[CT_LOCAL_BYTES] = near.bytes;
    return ct_cost_carrying(cost, count, (near.bytes + far.bytes) / count);
}

/* Empty blocks are not sent. */
static ct_cost linear_cost(const ct_shape *shape)
{
    return shape->blocks ? straight_cost(shape, 0) : ct_flat_tree_cost(shape);
}

static void linear(const ct_task *task, bool scatters)
{
    const ct_uneven_task *u = (const ct_uneven_task *)task;
    if (task->group.rank != 0) {
        if (ct_portion_bytes(u->own) > 0)
            with_root(u, scatters);
        return;
    }
    window w;
    w.count = 0;
    for (int member = 1; member < task->group.size; member++)
        if (ct_portion_bytes(portion_of(u, member)) > 0)
            with_member(u, member, scatters, &w);
    copy_on_root(u, scatters);
    ct_wait(task, w.requests, w.count);
}

static void gatherv_linear(const ct_task *task)
{
    linear(task, false);
}

const ct_algorithm ct_linear_gatherv = {
    COLLTUNE_GATHERV,
    "colltune.linear",
    .cost = linear_cost,
    .schedule = gatherv_linear,
};

static void scatterv_linear(const ct_task *task)
{
    linear(task, true);
}

const ct_algorithm ct_linear_scatterv = {
    COLLTUNE_SCATTERV,
    "colltune.linear",
    .cost = linear_cost,
    .schedule = scatterv_linear,
};

/* The root meets each short block once, so their mean gives the tree's critical path. */
static ct_cost binomial_cost(const ct_shape *shape)
{
    double short_bytes = longer_than(shape, 0, 1, shape->ranks).bytes -
                         longer_than(shape, CT_LONGEST_RELAYED_BYTES, 1, shape->ranks).bytes;
    ct_shape records = *shape;
    records.blocks = NULL;
    records.bytes = sizeof(int) + short_bytes / (shape->ranks - 1);
    ct_cost tree =
        ct_cost_add(ct_binomial_blocks_cost(&records), ct_cost_of(CT_COPIED_BYTES, short_bytes));
    return ct_cost_add(tree, straight_cost(shape, CT_LONGEST_RELAYED_BYTES));
}

/* The records of all members must fit in one message. */
static int longest_record(const ct_task *task)
{
    int share = INT_MAX / task->group.size;
    int usual = CT_LONGEST_RELAYED_BYTES + (int)sizeof(int);
    return share < usual ? share : usual;
}

static int length_at(const char *record)
{
    int length = 0;
    memcpy(&length, record, sizeof length);
    return length;
}

static char *skip_records(char *record, int count)
{
    for (; count > 0; count--)
        record += sizeof(int) + (length_at(record) == STRAIGHT ? 0 : (size_t)length_at(record));
    return record;
}

/* Returns the end of the record. */
static char *write_record(const ct_task *task, ct_portion b, char *record)
{
    int64_t bytes = ct_portion_bytes(b);
    int length = bytes <= longest_record(task) - (int)sizeof(int) ? (int)bytes : STRAIGHT;
    char *data = mempcpy(record, &length, sizeof length);
    if (length > 0)
        ct_copy_portion(task, b, (ct_portion){data, length, &task->element});
    return skip_records(record, 1);
}

static void read_record(const ct_task *task, char *record, ct_portion b)
{
    if (length_at(record) > 0)
        ct_copy_portion(task, (ct_portion){record + sizeof(int), length_at(record), &task->element},
                        b);
}

static int members_below(const ct_task *task, int distance)
{
    int rest = ct_subtree_size(&task->group) - distance;
    return rest < distance ? rest : distance;
}

static void gatherv_binomial(const ct_task *task)
{
    const ct_uneven_task *u = (const ct_uneven_task *)task;
    int rank = task->group.rank;
    int size = ct_subtree_size(&task->group);
    char *records = ct_scratch(task, size * longest_record(task));
    if (ct_failed(task))
        return;
    char *end = rank == 0 ? records : write_record(task, u->own, records);
    for (int distance = 1; distance < size; distance *= 2) {
        int members = members_below(task, distance);
        ct_receive(task, (ct_slice){end, members * longest_record(task)}, rank + distance);
        if (ct_failed(task))
            return;
        end = skip_records(end, members);
    }
    if (rank != 0) {
        ct_send(task, (ct_slice){records, (int)(end - records)}, rank & (rank - 1));
        if (length_at(records) == STRAIGHT)
            with_root(u, false);
        return;
    }
    window w;
    w.count = 0;
    for (int member = 1; member < size; member++, records = skip_records(records, 1)) {
        if (length_at(records) == STRAIGHT)
            with_member(u, member, false, &w);
        read_record(task, records, portion_of(u, member));
    }
    copy_on_root(u, false);
    ct_wait(task, w.requests, w.count);
}

const ct_algorithm ct_binomial_gatherv = {
    COLLTUNE_GATHERV,
    "colltune.binomial",
    .cost = binomial_cost,
    .schedule = gatherv_binomial,
};

static void scatterv_binomial(const ct_task *task)
{
    const ct_uneven_task *u = (const ct_uneven_task *)task;
    int rank = task->group.rank;
    int size = ct_subtree_size(&task->group);
    char *records = ct_scratch(task, size * longest_record(task));
    if (rank != 0)
        ct_receive(task, (ct_slice){records, size * longest_record(task)}, rank & (rank - 1));
    if (ct_failed(task))
        return;
    char *end = records;
    for (int member = 0; rank == 0 && member < size; member++)
        end = write_record(
            task, member ? portion_of(u, member) : (ct_portion){.element = u->all.element}, end);
    for (int distance = size > 1 ? ct_power_of_two_floor(size - 1) : 0; distance; distance /= 2) {
        char *first = skip_records(records, distance);
        end = skip_records(first, members_below(task, distance));
        ct_send(task, (ct_slice){first, (int)(end - first)}, rank + distance);
    }
    if (rank != 0) {
        read_record(task, records, u->own);
        if (length_at(records) == STRAIGHT)
            with_root(u, true);
        return;
    }
    window w;
    w.count = 0;
    for (int member = 0; member < size; member++, records = skip_records(records, 1))
        if (length_at(records) == STRAIGHT)
            with_member(u, member, true, &w);
    copy_on_root(u, true);
    ct_wait(task, w.requests, w.count);
}

const ct_algorithm ct_binomial_scatterv = {
    COLLTUNE_SCATTERV,
    "colltune.binomial",
    .cost = binomial_cost,
    .schedule = scatterv_binomial,
};
