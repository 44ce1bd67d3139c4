/* A rank's open requests, and its waits for them. */
#ifndef CT_WAITS_H
#define CT_WAITS_H

#include "models/replay/player.h"

/* Takes over the request of the rank's action, and awaits it if that action blocks. */
void ct_wait_own(ct_player *who, ct_transfer_state *request);

/* Awaits the requests that the rank's action, a wait of any kind, stands for. */
void ct_wait_begin(ct_replay *replay, ct_player *who);

/* Awaits the requests that must be done before the rank's action. */
void ct_wait_for_due(ct_replay *replay, ct_player *who);

/* The request has got its time, for which its owner may be waiting. */
void ct_wait_notify(ct_replay *replay, const ct_transfer_state *request);

/* Ends a wait that misses nothing. If other ranks have a turn before that, it queues this one and
 * returns false, since their messages can still delay it. */
bool ct_wait_finish(ct_replay *replay, ct_player *who);

/* For when no rank can run. The traced program did run, so a wait that was guessed is wrong: the
 * earliest such gives up what it misses. Returns whether there was one. */
bool ct_wait_give_way(ct_replay *replay);

#endif
