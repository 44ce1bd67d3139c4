/* The state of a replay, which the files of this folder share. */
#ifndef CT_PLAYER_H
#define CT_PLAYER_H

#include "models/replay/event_queue.h"
#include "models/replay/matching.h"
#include "models/replay/play.h"

#include <math.h>

typedef enum { CT_READY, CT_WAITING, CT_AHEAD, CT_IN_COLLECTIVE, CT_ENDED_TRACE } ct_activity;

/* A rank's wait for some of its requests. */
typedef struct {
    int awaited;
    int missing;  /* of those, how many must yet get a time before the rank goes on */
    int optional; /* how many the traced program may not have waited for here */
    bool for_any;
} ct_wait_state;

typedef struct {
    int rank;
    ct_activity doing;
    double clock_s;
    ct_action action;
    bool has_action; /* it is read, and waits for its turn */
    ct_transfer_state *requests, *last_request;
    int request_count;
    size_t due_line; /* the earliest of its requests', or 0 */
    ct_wait_state wait;
    int lead, most_lead; /* in unmatched messages */
    double accesses_done_s;
    size_t collectives_joined;
} ct_player;

typedef struct ct_meeting ct_meeting;

typedef struct {
    const ct_action_source *source;
    const ct_replay_setup *setup;
    ct_playback *playback;
    int ranks;
    ct_player *players;
    ct_event_queue events;
    ct_matching *matching;
    CT_LIST(ct_meeting *) meetings; /* the collectives that only some ranks have joined */
    size_t collectives_held;
    double set_up_s;           /* paid so far */
    double overlapped_until_s; /* the end of the last non-blocking collective */
} ct_replay;

static inline void ct_player_wake(ct_replay *replay, ct_player *who)
{
    who->doing = CT_READY;
    ct_event_queue_add(&replay->events, (ct_turn){who->clock_s, who->rank});
}

static inline void ct_player_advance(ct_player *who, double until_s, ct_account *account)
{
    account->time_s += fmax(0, until_s - who->clock_s);
    who->clock_s = fmax(who->clock_s, until_s);
}

static inline void ct_player_work(ct_replay *replay, ct_player *who)
{
    double time_s = who->action.flops / replay->setup->flops_per_s + who->action.sleep_s;
    ct_player_advance(who, who->clock_s + time_s, &replay->playback->work);
}

#endif
