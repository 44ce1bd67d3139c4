#include "src/selector/uneven.h"

#include "src/selector/algorithms.h"
#include "src/selector/elements.h"
#include "src/selector/schedules.h"

#include <limits.h>
#include <string.h>

#if MPI_VERSION >= 4
#define WITH_ANY_COUNT(function, buffer, count, ...) function##_c(buffer, count, __VA_ARGS__)
#else
#define WITH_ANY_COUNT(function, buffer, count, ...) function(buffer, (int)(count), __VA_ARGS__)
#endif

typedef ct_portion block;

enum { WINDOW = 64 };

/* A message in the tree has a record for each member of a subtree: a length and that many bytes,
 * or this in place of the length, for a block that goes straight to its goal afterwards. */
enum { STRAIGHT = -1 };

static block block_of(const ct_uneven_task *u, int member)
{
    int rank = ct_peer(&u->task.group, member);
    return (block){u->all + ct_number(u->offsets, rank) * u->element->extent,
                   ct_number(u->counts, rank), u->element};
}

/* An element of 2 GiB or more has a negative size. */
static int64_t bytes_in(block b)
{
    bool huge = b.count > INT_MAX || (b.count > 0 && b.element->size < 0);
    return huge && b.element->size != 0 ? INT64_MAX : b.count * b.element->size;
}

static MPI_Request start(const ct_task *t, block b, int member, bool sends)
{
    MPI_Request request = MPI_REQUEST_NULL;
    ct_wire *wire = t->wire;
    int peer = ct_peer(&t->group, member);
    if (!ct_failed(t))
        wire->error = sends ? WITH_ANY_COUNT(PMPI_Isend, b.at, b.count, b.element->type,
                                             CT_TO(wire, peer), &request)
                            : WITH_ANY_COUNT(PMPI_Irecv, b.at, b.count, b.element->type,
                                             CT_FROM(wire, peer), &request);
    return request;
}

static void copy_on_root(const ct_uneven_task *u, bool scatters)
{
    if (!u->own.element)
        return;
    block from = scatters ? block_of(u, 0) : u->own;
    block to = scatters ? u->own : block_of(u, 0);
    int64_t bytes = bytes_in(from);
    if (bytes == 0 || ct_failed(&u->task))
        return;
    if (from.element->dense && to.element->dense && bytes <= bytes_in(to) && bytes < INT64_MAX) {
        memmove(to.at, from.at, (size_t)bytes);
        return;
    }
    MPI_Request requests[] = {start(&u->task, to, 0, false), MPI_REQUEST_NULL};
    requests[1] = start(&u->task, from, 0, true);
    ct_wait(&u->task, requests, 2);
}

static void with_root(const ct_uneven_task *u, bool scatters)
{
    ct_wire *wire = u->task.wire;
    block b = u->own;
    int root = ct_peer(&u->task.group, 0);
    if (!ct_failed(&u->task))
        wire->error =
            scatters ? WITH_ANY_COUNT(PMPI_Recv, b.at, b.count, b.element->type,
                                      CT_FROM(wire, root), MPI_STATUS_IGNORE)
                     : WITH_ANY_COUNT(PMPI_Send, b.at, b.count, b.element->type, CT_TO(wire, root));
}

/* The root's messages to or from single members. */
typedef struct {
    MPI_Request requests[WINDOW];
    int count;
} window;

static void with_member(const ct_uneven_task *u, int member, bool scatters, window *w)
{
    if (w->count == WINDOW) {
        ct_wait(&u->task, w->requests, w->count);
        w->count = 0;
    }
    w->requests[w->count++] = start(&u->task, block_of(u, member), member, scatters);
}

static void linear(const ct_task *task, bool scatters)
{
    const ct_uneven_task *u = (const ct_uneven_task *)task;
    if (task->group.rank != 0) {
        if (bytes_in(u->own) > 0)
            with_root(u, scatters);
        return;
    }
    window w;
    w.count = 0;
    for (int member = 1; member < task->group.size; member++)
        if (bytes_in(block_of(u, member)) > 0)
            with_member(u, member, scatters, &w);
    copy_on_root(u, scatters);
    ct_wait(task, w.requests, w.count);
}

static void gatherv_linear(const ct_task *task)
{
    linear(task, false);
}

static void scatterv_linear(const ct_task *task)
{
    linear(task, true);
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
static char *write_record(const ct_task *task, block b, char *record)
{
    int64_t bytes = bytes_in(b);
    int length = bytes <= longest_record(task) - (int)sizeof(int) ? (int)bytes : STRAIGHT;
    char *data = mempcpy(record, &length, sizeof length);
    if (length > 0 && b.element->dense)
        memcpy(data, b.at, (size_t)length);
    else if (length > 0)
        ct_pack(task->wire, b.at, (int)b.count, b.element->type, (ct_run){data, length});
    return skip_records(record, 1);
}

/* As in the MPIs' own algorithms, a block may be shorter than the room for it. */
static void read_record(const ct_task *task, const char *record, block b)
{
    int length = length_at(record);
    if (length <= 0 || ct_failed(task))
        return;
    if (length > bytes_in(b))
        task->wire->error = MPI_ERR_TRUNCATE;
    else if (b.element->dense)
        memcpy(b.at, record + sizeof length, (size_t)length);
    else
        ct_unpack(task->wire, (ct_run){(char *)record + sizeof length, length}, b.at,
                  length / b.element->size, b.element->type);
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
        ct_receive(task, (ct_run){end, members * longest_record(task)}, rank + distance);
        if (ct_failed(task))
            return;
        end = skip_records(end, members);
    }
    if (rank != 0) {
        ct_send(task, (ct_run){records, (int)(end - records)}, rank & (rank - 1));
        if (length_at(records) == STRAIGHT)
            with_root(u, false);
        return;
    }
    window w;
    w.count = 0;
    for (int member = 1; member < size; member++, records = skip_records(records, 1)) {
        if (length_at(records) == STRAIGHT)
            with_member(u, member, false, &w);
        read_record(task, records, block_of(u, member));
    }
    copy_on_root(u, false);
    ct_wait(task, w.requests, w.count);
}

static void scatterv_binomial(const ct_task *task)
{
    const ct_uneven_task *u = (const ct_uneven_task *)task;
    int rank = task->group.rank;
    int size = ct_subtree_size(&task->group);
    char *records = ct_scratch(task, size * longest_record(task));
    if (rank != 0)
        ct_receive(task, (ct_run){records, size * longest_record(task)}, rank & (rank - 1));
    if (ct_failed(task))
        return;
    char *end = records;
    for (int member = 0; rank == 0 && member < size; member++)
        end =
            write_record(task, member ? block_of(u, member) : (block){.element = u->element}, end);
    for (int distance = size > 1 ? ct_power_of_two_floor(size - 1) : 0; distance; distance /= 2) {
        char *first = skip_records(records, distance);
        end = skip_records(first, members_below(task, distance));
        ct_send(task, (ct_run){first, (int)(end - first)}, rank + distance);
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

const ct_own_algorithm ct_uneven_algorithms[] = {
    {COLLTUNE_GATHERV, "colltune.linear", .run = gatherv_linear},
    {COLLTUNE_GATHERV, "colltune.binomial", .run = gatherv_binomial},

    {COLLTUNE_SCATTERV, "colltune.linear", .run = scatterv_linear},
    {COLLTUNE_SCATTERV, "colltune.binomial", .run = scatterv_binomial},
    {0},
};
