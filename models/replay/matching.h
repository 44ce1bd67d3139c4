/* The sends and receives of a replay that are under way: who matches whom, and when each is done.
 */
#ifndef CT_MATCHING_H
#define CT_MATCHING_H

#include "models/replay/action.h"
#include "models/replay/message_cost.h"

typedef struct ct_transfer_state ct_transfer_state;

/* One send or receive, or the request of a collective or an access. */
struct ct_transfer_state {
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
    bool is_collective;
    ct_request_name name;
    size_t due_line; /* as in its action */
    bool due_is_guess;
    uint64_t order;
    ct_transfer_state *next;       /* among the unmatched, or the unused */
    ct_transfer_state *next_owned; /* the owner's to use */
};

typedef struct ct_matching ct_matching;

/* Sends below `eager_bytes` are done without their receive. */
ct_matching *ct_matching_make(const ct_common *common, int ranks, int ppn, double eager_bytes);
void ct_matching_free(ct_matching *matching);

/* Posts the send or the receive of an action, and moves the rank's clock on by what that takes.
 * *partner is the transfer that it matched, or NULL, and is valid until the next post. Calls should
 * come in the order of their clocks, since messages queue for links in that order. */
ct_transfer_state *ct_matching_post(ct_matching *matching, int rank, const ct_action *action,
                                    bool sends, double *clock_s, ct_transfer_state **partner);

/* A request that has no partner to match. Its done_s is the caller's to set. */
ct_transfer_state *ct_matching_make_request(ct_matching *matching, int rank,
                                            const ct_action *action);

/* Starts a one-sided access, moves the rank's clock on by what that takes, and returns when the
 * access is done. */
double ct_matching_access(ct_matching *matching, int rank, const ct_action *action,
                          double *clock_s);

/* When the last of all messages so far has arrived. */
double ct_matching_quiet_s(const ct_matching *matching);

/* Its owner has no more use for it. */
void ct_matching_release(ct_matching *matching, ct_transfer_state *transfer);

size_t ct_matching_count(const ct_matching *matching);

/* The unmatched send or receive that was posted first, or NULL. */
const ct_transfer_state *ct_matching_oldest(const ct_matching *matching, bool sends);

#endif
