#include "tests/unit/counting_sink.h"

#include "src/core/memory.h"

#include <check.h>
#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 15, MOST_PENDING = 256 };

/* Check's own assertions are too slow for every message. */
#define REQUIRE(holds) (void)((holds) || (ck_abort_msg("not so: " #holds), 0))

typedef struct {
    char *at;
    size_t bytes;
    int peer;
    bool sends;
    enum { FREE, POSTED, DELIVERED } state;
} transfer;

typedef struct {
    ct_sink sink;
    ucontext_t context;
    bool can_run, has_ended;
    transfer transfers[MOST_PENDING]; /* a request is an index from 1 */
    int posted[MOST_PENDING];         /* those that are, in the order of their posting */
    int posted_count;
    CT_LIST(void *) scratch;
    char stack[STACK_BYTES];
} rank_state;

static rank_state *states;
static ucontext_t scheduler;
static void (*play_rank)(ct_sink *sink, int rank);
static void (*watch_flag)(int rank, const void *flag);
static double events; /* of any kind that shows progress */
static double copies;

static ct_request post(ct_sink *sink, transfer t)
{
    rank_state *s = (rank_state *)sink;
    int index = 0;
    events++;
    while (s->transfers[index].state != FREE)
        REQUIRE(++index < MOST_PENDING);
    s->transfers[index] = t;
    s->posted[s->posted_count++] = index;
    return (ct_request)index + 1;
}

static ct_request start_send(ct_sink *sink, char *at, int64_t count, const ct_element *e, int peer)
{
    return post(sink, (transfer){at, (size_t)(count * e->size), peer, true, POSTED});
}

static ct_request start_receive(ct_sink *sink, char *at, int64_t count, const ct_element *e,
                                int peer)
{
    return post(sink, (transfer){at, (size_t)(count * e->size), peer, false, POSTED});
}

static int wait_for_any(ct_sink *sink, ct_request *requests, int count)
{
    rank_state *s = (rank_state *)sink;
    for (;; swapcontext(&s->context, &scheduler)) {
        for (int i = 0; i < count; i++) {
            if (requests[i] && s->transfers[requests[i] - 1].state == DELIVERED) {
                s->transfers[requests[i] - 1].state = FREE;
                requests[i] = 0;
                return i;
            }
        }
    }
}

static void wait_for(ct_sink *sink, ct_request request)
{
    wait_for_any(sink, &request, 1);
}

static void send(ct_sink *sink, char *at, int64_t count, const ct_element *e, int peer)
{
    wait_for(sink, start_send(sink, at, count, e, peer));
}

static void receive(ct_sink *sink, char *at, int64_t count, const ct_element *e, int peer)
{
    wait_for(sink, start_receive(sink, at, count, e, peer));
}

static void exchange(ct_sink *sink, ct_slice sent, ct_slice received, const ct_element *element,
                     int to, int from)
{
    ct_request request = start_send(sink, sent.at, sent.count, element, to);
    receive(sink, received.at, received.count, element, from);
    wait_for(sink, request);
}

static void reduce(ct_sink *sink, const char *left, char *into, int count, const ct_element *e)
{
    (void)sink;
    ((ct_pair_op *)e->op)(left, into, count); /* NOLINT(performance-no-int-to-ptr) */
}

static void *scratch(ct_sink *sink, size_t bytes)
{
    void *room = ct_allocate(bytes, 1);
    CT_APPEND(((rank_state *)sink)->scratch, room);
    return room;
}

static void idle(ct_sink *sink, const void *flag, unsigned polls)
{
    rank_state *s = (rank_state *)sink;
    if (polls == 0) {
        watch_flag((int)(s - states), flag);
        events++;
        return;
    }
    s->can_run = true;
    swapcontext(&s->context, &scheduler);
}

static bool copy_once(ct_sink *sink, int process, ct_slice own, char *theirs, bool writes)
{
    (void)sink;
    copies++;
    if (process >= 0)
        memcpy(writes ? theirs : own.at, writes ? own.at : theirs, (size_t)own.count);
    return process >= 0;
}

/* Elements here are dense, so nothing is converted. */
static const ct_steps STEPS = {send,     receive,      start_send, start_receive, exchange,
                               wait_for, wait_for_any, reduce,     NULL,          scratch,
                               idle,     copy_once,    1};

static void run_rank(int rank)
{
    play_rank(&states[rank].sink, rank);
    for (int i = 0; i < MOST_PENDING; i++)
        REQUIRE(states[rank].transfers[i].state == FREE);
    REQUIRE(states[rank].sink.error == 0);
    states[rank].has_ended = true;
    events++;
}

/* As in MPI, the messages between two ranks keep their order. */
static void deliver_to(int rank, ct_traffic *traffic)
{
    rank_state *to = &states[rank];
    for (int i = 0; i < to->posted_count; i++) {
        transfer *room = &to->transfers[to->posted[i]];
        rank_state *from = &states[room->peer];
        for (int k = 0; !room->sends && room->state == POSTED && k < from->posted_count; k++) {
            transfer *sent = &from->transfers[from->posted[k]];
            if (!sent->sends || sent->peer != rank || sent->state != POSTED)
                continue;
            REQUIRE(sent->bytes <= room->bytes);
            if (sent->bytes > 0)
                memcpy(room->at, sent->at, sent->bytes);
            sent->state = room->state = DELIVERED;
            from->can_run = to->can_run = true;
            traffic->messages++;
            traffic->bytes += (double)sent->bytes;
        }
    }
}

static void resume(rank_state *s)
{
    int kept = 0;
    for (int i = 0; i < s->posted_count; i++)
        if (s->transfers[s->posted[i]].state == POSTED)
            s->posted[kept++] = s->posted[i];
    s->posted_count = kept;
    s->can_run = false;
    swapcontext(&scheduler, &s->context);
}

static void set_up(int rank)
{
    rank_state *s = &states[rank];
    *s = (rank_state){.sink.steps = &STEPS, .can_run = true};
    getcontext(&s->context);
    s->context.uc_stack = (stack_t){.ss_sp = s->stack, .ss_size = STACK_BYTES};
    s->context.uc_link = &scheduler;
    makecontext(&s->context, (void (*)(void))run_rank, 1, rank);
}

ct_traffic ct_play_ranks(int ranks, void (*play)(ct_sink *sink, int rank),
                         void (*watch)(int rank, const void *flag))
{
    states = ct_allocate((size_t)ranks, sizeof *states);
    play_rank = play;
    watch_flag = watch;
    events = copies = 0;
    for (int rank = 0; rank < ranks; rank++)
        set_up(rank);
    ct_traffic traffic = {0};
    for (double before = -1; traffic.messages + events > before;) {
        double delivered = traffic.messages;
        before = delivered + events;
        for (int rank = 0; rank < ranks; rank++)
            if (states[rank].can_run)
                resume(&states[rank]);
        for (int rank = 0; rank < ranks; rank++)
            deliver_to(rank, &traffic);
        traffic.rounds += traffic.messages > delivered;
    }
    traffic.copies = copies;
    for (rank_state *s = states; s < states + ranks; s++) {
        traffic.deadlocked |= !s->has_ended;
        for (size_t i = 0; i < s->scratch.count; i++)
            free(s->scratch.items[i]);
        free(s->scratch.items);
    }
    free(states);
    return traffic;
}
