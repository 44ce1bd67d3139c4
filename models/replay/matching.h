/* The sends and receives of a replay that are under way: who matches whom, and when each is done.
 */
#ifndef CT_MATCHING_H
#define CT_MATCHING_H

#include "models/replay/action.h"
#include "models/replay/message_cost.h"

typedef struct ct_letter ct_letter;

/* One send or receive. */
struct ct_letter {
    int owner;
    int source, destination, tag;
    size_t line;
    double bytes;
    double posted_s;
    double done_s; /* for its owner; INFINITY until it is known, and other traffic can put it off */
    bool sends;
    bool eager; /* it is done without its receive */
    bool matched;
    bool owned; /* its owner may still wait for it */
    bool awaited;
    bool tested;
    uint64_t order;
    ct_letter *next;       /* among the unmatched, or the unused */
    ct_letter *next_owned; /* the owner's to use */
};

typedef struct ct_mail ct_mail;

/* Sends below `eager_bytes` are done without their receive. */
ct_mail *ct_mail_make(const ct_common *common, int ranks, int ppn, double eager_bytes);
void ct_mail_free(ct_mail *mail);

/* Posts the send or the receive of an action, and moves the rank's clock on by what that takes.
 * *partner is the letter that it matched, or NULL, and is valid until the next post. Calls should
 * come in the order of their clocks, since messages queue for links in that order. */
ct_letter *ct_mail_post(ct_mail *mail, int rank, const ct_action *action, bool sends,
                        double *clock_s, ct_letter **partner);

/* Its owner has no more use for it. */
void ct_mail_release(ct_mail *mail, ct_letter *letter);

size_t ct_mail_count(const ct_mail *mail);

/* The unmatched send or receive that was posted first, or NULL. */
const ct_letter *ct_mail_oldest(const ct_mail *mail, bool sends);

#endif
