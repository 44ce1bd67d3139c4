#include "models/replay/event_queue.h"

#include <stdbool.h>

static bool is_before(ct_turn a, ct_turn b)
{
    return a.clock_s < b.clock_s || (a.clock_s == b.clock_s && a.rank < b.rank);
}

void ct_event_queue_add(ct_event_queue *events, ct_turn turn)
{
    size_t at = events->count++;
    for (; at > 0 && is_before(turn, events->turns[(at - 1) / 2]); at = (at - 1) / 2)
        events->turns[at] = events->turns[(at - 1) / 2];
    events->turns[at] = turn;
}

ct_turn ct_event_queue_take(ct_event_queue *events)
{
    ct_turn *turns = events->turns;
    ct_turn first = turns[0];
    ct_turn last = turns[--events->count];
    size_t at = 0;
    for (size_t child = 1; child < events->count; child = 2 * at + 1) {
        child += child + 1 < events->count && is_before(turns[child + 1], turns[child]);
        if (!is_before(turns[child], last))
            break;
        turns[at] = turns[child];
        at = child;
    }
    turns[at] = last;
    return first;
}
