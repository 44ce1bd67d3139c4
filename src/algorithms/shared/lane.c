#include "src/algorithms/shared/lane.h"

void ct_lane_clear(ct_sink *sink, ct_lane *lane, uint64_t step, uint64_t next)
{
    lane->cleared = next - 1;
    for (ct_lane_peer *peer = lane->peers; peer < lane->peers + lane->size; peer++) {
        for (unsigned polls = 0; peer->done < peer->owed && peer->done < step; polls++) {
            ct_lane_pause(sink, lane, &peer->outbox->done, polls);
            peer->done = atomic_load_explicit(&peer->outbox->done, memory_order_acquire);
            lane->ahead_until = polls > 0 ? next + CT_CELLS : lane->ahead_until;
        }
        if (peer->done < peer->owed && peer->done < lane->cleared)
            lane->cleared = peer->done;
    }
}

bool ct_lane_is_clear(const ct_lane *lane)
{
    for (const ct_lane_peer *peer = lane->peers; peer && peer < lane->peers + lane->size; peer++)
        if (peer->done < peer->owed &&
            atomic_load_explicit(&peer->outbox->done, memory_order_acquire) < peer->owed)
            return false;
    return true;
}

void ct_lane_take_chunks(ct_sink *sink, ct_lane *lane)
{
    ct_lane *earlier = *lane->chunk_user;
    if (earlier)
        ct_lane_clear(sink, earlier, earlier->step, earlier->step);
    *lane->chunk_user = lane;
}
