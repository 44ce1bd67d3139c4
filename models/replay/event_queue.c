#include "models/replay/event_queue.h"

#include <stdbool.h>

static bool is_before(ct_turn a, ct_turn b)
{
    return a.clock_s < b.clock_s || (a.clock_s == b.clock_s && a.rank < b.rank);
}

void ct_agenda_add(ct_agenda *agenda, ct_turn turn)
{
    size_t at = agenda->count++;
    for (; at > 0 && is_before(turn, agenda->turns[(at - 1) / 2]); at = (at - 1) / 2)
        agenda->turns[at] = agenda->turns[(at - 1) / 2];
    agenda->turns[at] = turn;
}

ct_turn ct_agenda_take(ct_agenda *agenda)
{
    ct_turn *turns = agenda->turns;
    ct_turn first = turns[0];
    ct_turn last = turns[--agenda->count];
    size_t at = 0;
    for (size_t child = 1; child < agenda->count; child = 2 * at + 1) {
        child += child + 1 < agenda->count && is_before(turns[child + 1], turns[child]);
        if (!is_before(turns[child], last))
            break;
        turns[at] = turns[child];
        at = child;
    }
    turns[at] = last;
    return first;
}
