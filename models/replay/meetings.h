/* The collectives of a replay. Every rank joins them in the same order, and last of all its end. */
#ifndef CT_MEETINGS_H
#define CT_MEETINGS_H

#include "models/replay/player.h"

/* The rank's action is a collective or its end. Fails if it is the last to come, and the ranks
 * disagree. */
colltune_status ct_meeting_join(ct_replay *replay, ct_player *who, colltune_error *error);

void ct_meetings_free(ct_replay *replay);

#endif
