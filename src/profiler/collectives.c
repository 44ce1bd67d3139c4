/* Collectives in their three forms, and the calls that make communicators. */
#include "src/core/call.h"
#include "src/profiler/handlers.h"
#include "src/profiler/pending.h"
#include "src/profiler/timeline.h"

/* Which of a call's words describe one of its buffers. All zeros if it has no such buffer. */
typedef struct {
    int buffer, count, type;
    enum { EVEN, UNEVEN } blocks;
} side_words;

typedef struct {
    side_words send, receive;
    int root; /* 0 if the profile needs none */
} signature;

enum { OP_WORD = 4 };

static const signature SIGNATURES[COLLTUNE_COLLECTIVE_COUNT] = {
    [COLLTUNE_BCAST] = {.send = {0, 1, 2, EVEN}, .root = 3},
    [COLLTUNE_REDUCE] = {.send = {0, 2, 3, EVEN}},
    [COLLTUNE_ALLREDUCE] = {.send = {0, 2, 3, EVEN}},
    [COLLTUNE_SCAN] = {.send = {0, 2, 3, EVEN}},
    [COLLTUNE_EXSCAN] = {.send = {0, 2, 3, EVEN}},
    [COLLTUNE_REDUCE_SCATTER_BLOCK] = {.send = {0, 2, 3, EVEN}},
    [COLLTUNE_REDUCE_SCATTER] = {.send = {0, 2, 3, UNEVEN}},
    [COLLTUNE_GATHER] = {.send = {0, 1, 2, EVEN}, .receive = {3, 4, 5, EVEN}, .root = 6},
    [COLLTUNE_SCATTER] = {.send = {0, 1, 2, EVEN}, .receive = {3, 4, 5, EVEN}, .root = 6},
    [COLLTUNE_ALLGATHER] = {.send = {0, 1, 2, EVEN}, .receive = {3, 4, 5, EVEN}},
    [COLLTUNE_ALLTOALL] = {.send = {0, 1, 2, EVEN}, .receive = {3, 4, 5, EVEN}},
    [COLLTUNE_ALLGATHERV] = {.send = {0, 1, 2, EVEN}, .receive = {3, 4, 6, UNEVEN}},
    [COLLTUNE_GATHERV] = {.send = {0, 1, 2, EVEN}, .receive = {3, 4, 6, UNEVEN}, .root = 7},
    [COLLTUNE_SCATTERV] = {.send = {0, 1, 3, UNEVEN}, .receive = {4, 5, 6, EVEN}, .root = 7},
    [COLLTUNE_ALLTOALLV] = {.send = {0, 1, 3, UNEVEN}, .receive = {4, 5, 7, UNEVEN}},
};

static ct_side side_of(const ct_intercepted *call, side_words words)
{
    if (!words.type)
        return (ct_side){0};
    return (ct_side){ct_type_at(call, words.type),
                     words.blocks == UNEVEN ? 0 : ct_count_at(call, words.count),
                     words.blocks == UNEVEN ? call->words[words.count] : NULL,
                     call->language == CT_C_LARGE, ct_in_place_at(call, words.buffer)};
}

static ct_arguments arguments_of(const ct_intercepted *call, colltune_collective collective)
{
    const signature *words = &SIGNATURES[collective];
    return (ct_arguments){collective, side_of(call, words->send), side_of(call, words->receive),
                          ct_collectives[collective].reduces ? ct_op_at(call, OP_WORD)
                                                             : MPI_OP_NULL,
                          words->root ? ct_int_at(call, words->root) : 0};
}

/* Whether every rank's result needs something of every rank. */
static bool synchronises(const colltune_call *call)
{
    switch (call->collective) {
    case COLLTUNE_BARRIER:
        return true;
    case COLLTUNE_ALLREDUCE:
    case COLLTUNE_ALLGATHER:
    case COLLTUNE_ALLTOALL:
    case COLLTUNE_REDUCE_SCATTER_BLOCK:
        return call->bytes > 0;
    default:
        return false;
    }
}

/* A call that has been passed on. */
typedef struct {
    ct_operation operation;
    int error;
    double end_s;
} outcome;

/* Enters the timeline, which `conclude` leaves. */
static outcome perform(const ct_intercepted *call, int collective, int comm_word)
{
    double start_s = ct_timeline_enter(CT_IN_COLLECTIVE);
    int error = ct_pass_on(call);
    double end_s = ct_timeline_now_s();
    ct_operation operation = {
        error == MPI_SUCCESS ? ct_profiled_comm_of(ct_comm_at(call, comm_word)) : NULL,
        .tuned = collective != CT_UNTUNED, .time_s = end_s - start_s};
    if (operation.tuned) {
        ct_arguments arguments = arguments_of(call, (colltune_collective)collective);
        operation.entry = ct_examine(&arguments, operation.communicator);
    }
    ct_operation_begin(&operation);
    return (outcome){operation, error, end_s};
}

static int conclude(const outcome *o)
{
    ct_timeline_leave(CT_IN_COLLECTIVE);
    return o->error;
}

int ct_time_blocking(const ct_intercepted *call, int collective)
{
    outcome o = perform(call, collective, call->count - 1);
    o.operation.synchronises = o.operation.entry.listed && synchronises(&o.operation.entry.call);
    ct_operation_book(&o.operation, o.end_s);
    return conclude(&o);
}

int ct_time_nonblocking(const ct_intercepted *call, int collective)
{
    outcome o = perform(call, collective, call->count - 2);
    o.operation.entry.call.collective = ct_nonblocking_form(o.operation.entry.call.collective);
    if (o.operation.communicator)
        ct_pending_add(ct_request_in(call, call->count - 1, 0), &o.operation, false);
    else
        ct_operation_book(&o.operation, o.end_s);
    return conclude(&o);
}

/* The set-up is a call of its own, which no tuning touches. */
int ct_time_persistent(const ct_intercepted *call, int collective)
{
    outcome o = perform(call, collective, call->count - 3);
    o.operation.entry.call.collective = ct_nonblocking_form(o.operation.entry.call.collective);
    if (o.operation.communicator)
        ct_pending_add(ct_request_in(call, call->count - 1, 0), &o.operation, true);
    o.operation.tuned = o.operation.entry.listed = false;
    ct_operation_book(&o.operation, o.end_s);
    return conclude(&o);
}

int ct_time_constructor(const ct_intercepted *call, int variant)
{
    (void)variant;
    outcome o = perform(call, CT_UNTUNED, 0);
    ct_operation_book(&o.operation, o.end_s);
    if (o.operation.communicator)
        ct_profiled_comm_made(ct_comm_in(call, call->count - 1), o.operation.ticket.key, o.end_s);
    return conclude(&o);
}
