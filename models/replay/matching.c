#include "models/replay/matching.h"

#include <math.h>

/* Unmatched transfers are filed by their source, so that few need be passed over. */
enum { SHELVES = 64, ANY_SHELF = SHELVES, TRANSFERS_PER_BATCH = 1024 };

typedef struct {
    ct_transfer_state *first, *last;
} shelf;

typedef struct {
    shelf sends[SHELVES];
    shelf receives[SHELVES + 1];
} unmatched;

typedef struct {
    double free_s;
    /* The message that went in last. Its transfers may since have been used for others. */
    ct_transfer_state *send, *receive;
    uint64_t send_order, receive_order;
    double beyond_s; /* its time after it has left the link */
} wire;

typedef struct {
    wire out, in, local;
} links;

struct ct_matching {
    const ct_common *common;
    int ranks, ppn;
    double eager_bytes;
    unmatched *boxes; /* by destination */
    links *nodes;
    uint64_t posted;
    double quiet_s;
    size_t count;
    ct_transfer_state *unused;
    CT_LIST(ct_transfer_state *) batches;
};

ct_matching *ct_matching_make(const ct_common *common, int ranks, int ppn, double eager_bytes)
{
    ct_matching *matching = ct_allocate(1, sizeof *matching);
    *matching = (ct_matching){common,
                              ranks,
                              ppn,
                              eager_bytes,
                              ct_allocate((size_t)ranks, sizeof(unmatched)),
                              .nodes = ct_allocate((size_t)ranks, sizeof(links))};
    return matching;
}

void ct_matching_free(ct_matching *matching)
{
    for (size_t i = 0; i < matching->batches.count; i++)
        free(matching->batches.items[i]);
    free(matching->batches.items);
    free(matching->boxes);
    free(matching->nodes);
    free(matching);
}

static void recycle(ct_matching *matching, ct_transfer_state *transfer)
{
    transfer->next = matching->unused;
    matching->unused = transfer;
}

static ct_transfer_state *blank_transfer(ct_matching *matching)
{
    if (!matching->unused) {
        ct_transfer_state *batch = ct_allocate(TRANSFERS_PER_BATCH, sizeof *batch);
        CT_APPEND(matching->batches, batch);
        for (int i = 1; i < TRANSFERS_PER_BATCH; i++)
            recycle(matching, &batch[i]);
        return batch;
    }
    ct_transfer_state *transfer = matching->unused;
    matching->unused = transfer->next;
    return transfer;
}

void ct_matching_release(ct_matching *matching, ct_transfer_state *transfer)
{
    transfer->owned = false;
    if (transfer->matched) {
        matching->count--;
        recycle(matching, transfer);
    }
}

typedef struct {
    shelf *on;
    ct_transfer_state *transfer, *before;
} find;

/* An exchange is traced without its tags, so a send too can have any. */
static bool fit(const ct_transfer_state *a, const ct_transfer_state *b)
{
    return (a->source == b->source || a->source < 0 || b->source < 0) &&
           (a->tag == b->tag || a->tag == CT_ANY_TAG || b->tag == CT_ANY_TAG);
}

/* Keeps the oldest transfer that fits. */
static void search(shelf *on, const ct_transfer_state *wanted, find *best)
{
    find at = {on, on->first, NULL};
    for (; at.transfer && !fit(at.transfer, wanted); at.transfer = at.transfer->next)
        at.before = at.transfer;
    if (at.transfer && (!best->transfer || at.transfer->order < best->transfer->order))
        *best = at;
}

static ct_transfer_state *take_partner(unmatched *box, const ct_transfer_state *transfer)
{
    find best = {0};
    if (transfer->sends)
        search(&box->receives[ANY_SHELF], transfer, &best);
    if (transfer->source >= 0)
        search(&(transfer->sends ? box->receives : box->sends)[transfer->source % SHELVES],
               transfer, &best);
    for (int i = 0; transfer->source < 0 && i < SHELVES; i++)
        search(&box->sends[i], transfer, &best);
    if (!best.transfer)
        return NULL;
    *(best.before ? &best.before->next : &best.on->first) = best.transfer->next;
    if (best.on->last == best.transfer)
        best.on->last = best.before;
    return best.transfer;
}

static void shelve(unmatched *box, ct_transfer_state *transfer)
{
    shelf *on =
        &(transfer->sends
              ? box->sends
              : box->receives)[transfer->source < 0 ? ANY_SHELF : transfer->source % SHELVES];
    *(on->last ? &on->last->next : &on->first) = transfer;
    on->last = transfer;
}

static ct_message_cost cost_of(const ct_matching *matching, const ct_transfer_state *send)
{
    return ct_message_cost_of(matching->common, send->source / matching->ppn,
                              send->destination / matching->ppn, send->bytes);
}

static void hold_up(ct_transfer_state *transfer, uint64_t order, double until_s)
{
    if (transfer && transfer->order == order && !transfer->eager)
        transfer->done_s = fmax(transfer->done_s, until_s);
}

/* Returns when the message is done, as far as this link goes. It waits for the bytes before it, and
 * also slows the message that it overlaps: exact for two that share a link evenly. */
static double pass(wire *link, ct_transfer_state *send, ct_transfer_state *receive, double ready_s,
                   ct_message_cost cost)
{
    double backlog_s = fmax(0, link->free_s - ready_s);
    if (backlog_s > 0) {
        double until_s = link->free_s + fmin(backlog_s, cost.link_s) + link->beyond_s;
        hold_up(link->send, link->send_order, until_s);
        hold_up(link->receive, link->receive_order, until_s);
    }
    *link = (wire){ready_s + backlog_s + cost.link_s,
                   send,
                   receive,
                   send ? send->order : 0,
                   receive ? receive->order : 0,
                   cost.whole_s - cost.link_s};
    return link->free_s + link->beyond_s;
}

/* Returns when the message has arrived. An access has no transfers. */
static double carry(ct_matching *matching, int source, int destination, ct_transfer_state *send,
                    ct_transfer_state *receive, double ready_s, ct_message_cost cost)
{
    links *from = &matching->nodes[source / matching->ppn];
    links *to = &matching->nodes[destination / matching->ppn];
    /* Within a node, it is the receiver that copies. */
    double done_s = from == to
                        ? pass(&matching->nodes[destination].local, send, receive, ready_s, cost)
                        : fmax(pass(&from->out, send, receive, ready_s, cost),
                               pass(&to->in, send, receive, ready_s, cost));
    matching->quiet_s = fmax(matching->quiet_s, done_s);
    return done_s;
}

static void deliver(ct_matching *matching, ct_transfer_state *send, ct_transfer_state *receive)
{
    ct_message_cost cost = cost_of(matching, send);
    double head_start_s = send->eager ? cost.whole_s - cost.receive_s : 0;
    double ready_s = fmax(send->posted_s, receive->posted_s - head_start_s);
    receive->done_s =
        carry(matching, send->source, send->destination, send, receive, ready_s, cost);
    send->done_s = send->eager ? send->done_s : receive->done_s;
    send->matched = receive->matched = true;
}

double ct_matching_access(ct_matching *matching, int rank, const ct_action *action, double *clock_s)
{
    int target = action->destination;
    double done_s = *clock_s;
    if (target < 0)
        return done_s;
    ct_message_cost cost = ct_message_cost_of(matching->common, rank / matching->ppn,
                                              target / matching->ppn, action->bytes);
    *clock_s += cost.send_s;
    if (action->stores)
        done_s = carry(matching, rank, target, NULL, NULL, done_s, cost);
    if (action->fetches)
        done_s = carry(matching, target, rank, NULL, NULL, done_s, cost);
    return done_s;
}

ct_transfer_state *ct_matching_make_request(ct_matching *matching, int rank,
                                            const ct_action *action)
{
    ct_transfer_state *request = blank_transfer(matching);
    matching->count++;
    *request = (ct_transfer_state){rank,
                                   .line = action->line,
                                   .done_s = INFINITY,
                                   .matched = true,
                                   .owned = true,
                                   .is_collective = action->kind == CT_DOES_COLLECTIVE,
                                   .name = ct_request_name_of(action, rank),
                                   .due_line = action->due_line,
                                   .due_is_guess = action->due_is_guess,
                                   .order = matching->posted++};
    return request;
}

ct_transfer_state *ct_matching_post(ct_matching *matching, int rank, const ct_action *action,
                                    bool sends, double *clock_s, ct_transfer_state **partner)
{
    ct_transfer_state *transfer = ct_matching_make_request(matching, rank, action);
    transfer->source = sends ? rank : action->source;
    transfer->destination = sends ? action->destination : rank;
    transfer->tag = action->tag;
    transfer->bytes = action->bytes;
    transfer->posted_s = *clock_s;
    transfer->sends = sends;
    transfer->matched = transfer->destination < 0 || transfer->source == CT_NULL_RANK;
    *partner = NULL;
    if (transfer->matched) {
        transfer->done_s = *clock_s;
        return transfer;
    }
    if (sends)
        *clock_s += cost_of(matching, transfer).send_s;
    transfer->eager = sends && !action->synchronous &&
                      (action->buffered || transfer->bytes < matching->eager_bytes);
    if (transfer->eager)
        transfer->done_s = *clock_s;
    unmatched *box = &matching->boxes[transfer->destination];
    *partner = take_partner(box, transfer);
    if (!*partner) {
        shelve(box, transfer);
        return transfer;
    }
    deliver(matching, sends ? transfer : *partner, sends ? *partner : transfer);
    if (!(*partner)->owned)
        ct_matching_release(matching, *partner);
    return transfer;
}

double ct_matching_quiet_s(const ct_matching *matching)
{
    return matching->quiet_s;
}

size_t ct_matching_count(const ct_matching *matching)
{
    return matching->count;
}

const ct_transfer_state *ct_matching_oldest(const ct_matching *matching, bool sends)
{
    const ct_transfer_state *oldest = NULL;
    for (int rank = 0; rank < matching->ranks; rank++) {
        for (int i = 0; i < SHELVES + !sends; i++) {
            const ct_transfer_state *first =
                (sends ? matching->boxes[rank].sends : matching->boxes[rank].receives)[i].first;
            oldest = first && (!oldest || first->order < oldest->order) ? first : oldest;
        }
    }
    return oldest;
}
