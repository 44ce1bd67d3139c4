#include "models/replay/matching.h"

#include <math.h>

/* Unmatched letters are filed by their source, so that few need be passed over. */
enum { SHELVES = 64, ANY_SHELF = SHELVES, LETTERS_PER_BATCH = 1024 };

typedef struct {
    ct_letter *first, *last;
} shelf;

typedef struct {
    shelf sends[SHELVES];
    shelf receives[SHELVES + 1];
} mailbox;

typedef struct {
    double free_s;
    /* The message that went in last. Its letters may since have been used for others. */
    ct_letter *send, *receive;
    uint64_t send_order, receive_order;
    double beyond_s; /* its time after it has left the link */
} wire;

typedef struct {
    wire out, in, local;
} links;

struct ct_mail {
    const ct_common *common;
    int ranks, ppn;
    double eager_bytes;
    mailbox *boxes; /* by destination */
    links *nodes;
    uint64_t posted;
    size_t count;
    ct_letter *unused;
    CT_LIST(ct_letter *) batches;
};

ct_mail *ct_mail_make(const ct_common *common, int ranks, int ppn, double eager_bytes)
{
    ct_mail *mail = ct_allocate(1, sizeof *mail);
    *mail = (ct_mail){common,
                      ranks,
                      ppn,
                      eager_bytes,
                      ct_allocate((size_t)ranks, sizeof(mailbox)),
                      .nodes = ct_allocate((size_t)ranks, sizeof(links))};
    return mail;
}

void ct_mail_free(ct_mail *mail)
{
    for (size_t i = 0; i < mail->batches.count; i++)
        free(mail->batches.items[i]);
    free(mail->batches.items);
    free(mail->boxes);
    free(mail->nodes);
    free(mail);
}

static void recycle(ct_mail *mail, ct_letter *letter)
{
    letter->next = mail->unused;
    mail->unused = letter;
}

static ct_letter *blank_letter(ct_mail *mail)
{
    if (!mail->unused) {
        ct_letter *batch = ct_allocate(LETTERS_PER_BATCH, sizeof *batch);
        CT_APPEND(mail->batches, batch);
        for (int i = 1; i < LETTERS_PER_BATCH; i++)
            recycle(mail, &batch[i]);
        return batch;
    }
    ct_letter *letter = mail->unused;
    mail->unused = letter->next;
    return letter;
}

void ct_mail_release(ct_mail *mail, ct_letter *letter)
{
    letter->owned = false;
    if (letter->matched) {
        mail->count--;
        recycle(mail, letter);
    }
}

typedef struct {
    shelf *on;
    ct_letter *letter, *before;
} find;

/* An exchange is traced without its tags, so a send too can have any. */
static bool fit(const ct_letter *a, const ct_letter *b)
{
    return (a->source == b->source || a->source < 0 || b->source < 0) &&
           (a->tag == b->tag || a->tag == CT_ANY_TAG || b->tag == CT_ANY_TAG);
}

/* Keeps the oldest letter that fits. */
static void search(shelf *on, const ct_letter *wanted, find *best)
{
    find at = {on, on->first, NULL};
    for (; at.letter && !fit(at.letter, wanted); at.letter = at.letter->next)
        at.before = at.letter;
    if (at.letter && (!best->letter || at.letter->order < best->letter->order))
        *best = at;
}

static ct_letter *take_partner(mailbox *box, const ct_letter *letter)
{
    find best = {0};
    if (letter->sends)
        search(&box->receives[ANY_SHELF], letter, &best);
    if (letter->source >= 0)
        search(&(letter->sends ? box->receives : box->sends)[letter->source % SHELVES], letter,
               &best);
    for (int i = 0; letter->source < 0 && i < SHELVES; i++)
        search(&box->sends[i], letter, &best);
    if (!best.letter)
        return NULL;
    *(best.before ? &best.before->next : &best.on->first) = best.letter->next;
    if (best.on->last == best.letter)
        best.on->last = best.before;
    return best.letter;
}

static void shelve(mailbox *box, ct_letter *letter)
{
    shelf *on =
        &(letter->sends ? box->sends
                        : box->receives)[letter->source < 0 ? ANY_SHELF : letter->source % SHELVES];
    *(on->last ? &on->last->next : &on->first) = letter;
    on->last = letter;
}

static ct_fare fare_of(const ct_mail *mail, const ct_letter *send)
{

    return ct_message_fare(mail->common, send->source / mail->ppn, send->destination / mail->ppn,
                           send->bytes);
}

static void hold_up(ct_letter *letter, uint64_t order, double until_s)
{
    if (letter && letter->order == order && !letter->eager)
        letter->done_s = fmax(letter->done_s, until_s);
}

/* Returns when the message is done, as far as this link goes. It waits for the bytes before it, and
 * also slows the message that it overlaps: exact for two that share a link evenly. */
static double pass(wire *link, ct_letter *send, ct_letter *receive, double ready_s, ct_fare fare)
{
    double backlog_s = fmax(0, link->free_s - ready_s);
    if (backlog_s > 0) {
        double until_s = link->free_s + fmin(backlog_s, fare.link_s) + link->beyond_s;
        hold_up(link->send, link->send_order, until_s);
        hold_up(link->receive, link->receive_order, until_s);
    }
    *link = (wire){ready_s + backlog_s + fare.link_s, send, receive, send->order, receive->order,
                   fare.whole_s - fare.link_s};
    return link->free_s + link->beyond_s;
}

static void deliver(ct_mail *mail, ct_letter *send, ct_letter *receive)
{
    ct_fare fare = fare_of(mail, send);
    double head_start_s = send->eager ? fare.whole_s - fare.receive_s : 0;
    double ready_s = fmax(send->posted_s, receive->posted_s - head_start_s);
    links *from = &mail->nodes[send->source / mail->ppn];
    links *to = &mail->nodes[send->destination / mail->ppn];
    /* Within a node, it is the receiver that copies. */
    receive->done_s =
        from == to ? pass(&mail->nodes[send->destination].local, send, receive, ready_s, fare)
                   : fmax(pass(&from->out, send, receive, ready_s, fare),
                          pass(&to->in, send, receive, ready_s, fare));
    send->done_s = send->eager ? send->done_s : receive->done_s;
    send->matched = receive->matched = true;
}

ct_letter *ct_mail_post(ct_mail *mail, int rank, const ct_action *action, bool sends,
                        double *clock_s, ct_letter **partner)
{
    ct_letter *letter = blank_letter(mail);
    mail->count++;
    *letter = (ct_letter){rank,
                          sends ? rank : action->source,
                          sends ? action->destination : rank,
                          action->tag,
                          action->line,
                          action->bytes,
                          *clock_s,
                          INFINITY,
                          sends,
                          .owned = true,
                          .order = mail->posted++};
    *partner = NULL;
    if (letter->destination < 0 || letter->source == CT_NULL_RANK) {
        letter->done_s = *clock_s;
        letter->matched = true;
        return letter;
    }
    if (sends)
        *clock_s += fare_of(mail, letter).send_s;
    letter->eager = sends && !action->synchronous && letter->bytes < mail->eager_bytes;
    if (letter->eager)
        letter->done_s = *clock_s;
    mailbox *box = &mail->boxes[letter->destination];
    *partner = take_partner(box, letter);
    if (!*partner) {
        shelve(box, letter);
        return letter;
    }
    deliver(mail, sends ? letter : *partner, sends ? *partner : letter);
    if (!(*partner)->owned)
        ct_mail_release(mail, *partner);
    return letter;
}

size_t ct_mail_count(const ct_mail *mail)
{
    return mail->count;
}

const ct_letter *ct_mail_oldest(const ct_mail *mail, bool sends)
{
    const ct_letter *oldest = NULL;
    for (int rank = 0; rank < mail->ranks; rank++) {
        for (int i = 0; i < SHELVES + !sends; i++) {
            const ct_letter *first =
                (sends ? mail->boxes[rank].sends : mail->boxes[rank].receives)[i].first;
            oldest = first && (!oldest || first->order < oldest->order) ? first : oldest;
        }
    }
    return oldest;
}
