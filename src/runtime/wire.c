#include "src/runtime/wire.h"

#include "src/runtime/pool.h"

#include <limits.h>
#include <sched.h>

#define ATTEMPT(sink, call)         \
    do {                            \
        if (!(sink)->error)         \
            (sink)->error = (call); \
    } while (0)

#define WIRE(sink) ((ct_wire *)(sink))
#define TYPE(element) CT_HANDLE(MPI_Datatype, (element)->type)
#define TAG_AT(wire, rank) ((wire)->slots[rank] * COLLTUNE_COLLECTIVE_COUNT + (wire)->collective)
#define COMM_AT(wire, rank) ct_comm_of_slot[(wire)->slots[rank]]

/* The rank, tag and communicator arguments of a send and of a receive. */
#define TO(wire, peer) (wire)->job_ranks[peer], TAG_AT(wire, peer), COMM_AT(wire, peer)
#define FROM(wire, peer) \
    (wire)->job_ranks[peer], TAG_AT(wire, (wire)->rank), COMM_AT(wire, (wire)->rank)

#if MPI_VERSION >= 4 && !defined(SMPI_H)
#define WITH_ANY_COUNT(function, at, count, ...) function##_c(at, count, __VA_ARGS__)
#else
#define WITH_ANY_COUNT(function, at, count, ...) function(at, (int)(count), __VA_ARGS__)
#endif

/* So that the null request is 0. */
static ct_request word_of(MPI_Request request)
{
    return CT_WORD_OF(request) ^ CT_WORD_OF(MPI_REQUEST_NULL);
}

static MPI_Request request_of(ct_request word)
{
    return CT_HANDLE(MPI_Request, word ^ CT_WORD_OF(MPI_REQUEST_NULL));
}

static void send(ct_sink *sink, char *at, int64_t count, const ct_element *element, int peer)
{
    ATTEMPT(sink, WITH_ANY_COUNT(PMPI_Send, at, count, TYPE(element), TO(WIRE(sink), peer)));
}

static void receive(ct_sink *sink, char *at, int64_t count, const ct_element *element, int peer)
{
    ATTEMPT(sink, WITH_ANY_COUNT(PMPI_Recv, at, count, TYPE(element), FROM(WIRE(sink), peer),
                                 MPI_STATUS_IGNORE));
}

static ct_request start_send(ct_sink *sink, char *at, int64_t count, const ct_element *element,
                             int peer)
{
    MPI_Request request = MPI_REQUEST_NULL;
    ATTEMPT(sink,
            WITH_ANY_COUNT(PMPI_Isend, at, count, TYPE(element), TO(WIRE(sink), peer), &request));
    return word_of(request);
}

static ct_request start_receive(ct_sink *sink, char *at, int64_t count, const ct_element *element,
                                int peer)
{
    MPI_Request request = MPI_REQUEST_NULL;
    ATTEMPT(sink,
            WITH_ANY_COUNT(PMPI_Irecv, at, count, TYPE(element), FROM(WIRE(sink), peer), &request));
    return word_of(request);
}

/* After a failure the peers may never answer, so what is pending is let go. */
static void wait_for(ct_sink *sink, ct_request word)
{
    MPI_Request request = request_of(word);
    ATTEMPT(sink, PMPI_Wait(&request, MPI_STATUS_IGNORE));
    if (request != MPI_REQUEST_NULL) {
        PMPI_Cancel(&request);
        PMPI_Request_free(&request);
    }
}

/* MPI_Sendrecv posts its receive first. This way that is done while the message is under way. */
__attribute__((flatten)) static void exchange(ct_sink *sink, ct_slice sent, ct_slice received,
                                              const ct_element *element, int to, int from)
{
    ct_request request = start_send(sink, sent.at, sent.count, element, to);
    receive(sink, received.at, received.count, element, from);
    wait_for(sink, request);
}

static int wait_for_any(ct_sink *sink, ct_request *words, int count)
{
    MPI_Request requests[2 * CT_WIDEST_WINDOW];
    for (int i = 0; i < count; i++)
        requests[i] = request_of(words[i]);
    int index = 0;
    ATTEMPT(sink, PMPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE));
    for (int i = 0; i < count; i++)
        words[i] = word_of(requests[i]);
    return index;
}

static void reduce(ct_sink *sink, const char *left, char *into, int count,
                   const ct_element *element)
{
    ATTEMPT(sink,
            PMPI_Reduce_local(left, into, count, TYPE(element), CT_HANDLE(MPI_Op, element->op)));
}

/* -1 for more than an int holds. An element of 2 GiB or more has a negative size. */
static int bytes_in(ct_portion p)
{
    bool fits = p.element->size >= 0 && p.count <= INT_MAX && p.count * p.element->size <= INT_MAX;
    return fits ? (int)p.count * p.element->size : -1;
}

/* Packed data is the plain bytes where all ranks have one architecture. MPICH refuses to pack from
 * MPI_BOTTOM, but sends from it. */
static void convert(ct_sink *sink, ct_portion from, ct_portion to)
{
    ct_wire *wire = WIRE(sink);
    int bytes = bytes_in(from);
    bool packs = bytes > 0 && bytes_in(to) > 0 && from.at != MPI_BOTTOM && to.at != MPI_BOTTOM;
    if (packs && bytes > bytes_in(to)) {
        ATTEMPT(sink, MPI_ERR_TRUNCATE);
    } else if (packs && to.element->dense) {
        ATTEMPT(sink, PMPI_Pack(from.at, (int)from.count, TYPE(from.element), to.at, bytes,
                                &(int){0}, COMM_AT(wire, wire->rank)));
    } else if (packs && from.element->dense && bytes % to.element->size == 0) {
        ATTEMPT(sink, PMPI_Unpack(from.at, bytes, &(int){0}, to.at, bytes / to.element->size,
                                  TYPE(to.element), COMM_AT(wire, wire->rank)));
    } else {
        ct_request request = start_send(sink, from.at, from.count, from.element, wire->rank);
        receive(sink, to.at, to.count, to.element, wire->rank);
        wait_for(sink, request);
    }
}

static void *scratch(ct_sink *sink, size_t bytes)
{
    ct_wire *wire = WIRE(sink);
    if (!wire->arena)
        wire->arena = ct_arena_borrow();
    void *room = ct_arena_take(wire->arena, bytes);
    if (!room)
        sink->error = MPI_ERR_NO_MEM;
    return room;
}

/* A peer may not come before this rank's sends, or its own one-sided calls, have made progress.
 * After a long wait it may also lack a processor, which other jobs can have taken. */
static void idle(ct_sink *sink, const void *flag, unsigned polls)
{
    enum { UNUSED_TAG = CT_SLOTS * COLLTUNE_COLLECTIVE_COUNT, LONG_WAIT_POLLS = 3000 };
    (void)flag;
    const ct_wire *wire = WIRE(sink);
    PMPI_Iprobe(wire->job_ranks[wire->rank], UNUSED_TAG, COMM_AT(wire, wire->rank), &(int){0},
                MPI_STATUS_IGNORE);
    if (polls > LONG_WAIT_POLLS || ct_pool_is_crowded())
        sched_yield();
}

static bool copy_once(ct_sink *sink, int process, ct_slice own, char *theirs, bool writes)
{
    (void)sink;
    return ct_copy_between_processes(process, own, theirs, writes);
}

const ct_steps ct_wire_steps = {send,     receive,      start_send,      start_receive, exchange,
                                wait_for, wait_for_any, reduce,          convert,       scratch,
                                idle,     copy_once,    MPI_ERR_TRUNCATE};
