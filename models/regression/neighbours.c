#include "models/regression/neighbours.h"

#include "models/regression/estimate.h"
#include "models/regression/kernel.h"

typedef struct {
    ct_neighbours found;
    double distances[CT_NEIGHBOURS]; /* ascending */
} search;

ct_timed_call ct_timed_call_of(const colltune_call *call)
{
    ct_place place = ct_place_of(call);
    return (ct_timed_call){
        *call, place.axes[CT_AXIS_MESSAGE_BYTES], place.axes[CT_AXIS_BUFFER_BYTES],
        place.axes[CT_AXIS_NODES] + place.axes[CT_AXIS_PPN], place.axes[CT_AXIS_PPN]};
}

static double distance(const ct_timed_call *a, const ct_timed_call *b)
{
    return fabs(a->bytes - b->bytes) + fabs(a->buffer_bytes - b->buffer_bytes) +
           fabs(a->ranks - b->ranks) + fabs(a->ppn - b->ppn);
}

static bool is_near(const search *s, double apart)
{
    return s->found.count < CT_NEIGHBOURS || apart < s->distances[CT_NEIGHBOURS - 1];
}

static void offer(search *s, size_t index, double apart)
{
    if (!is_near(s, apart))
        return;
    s->found.count += s->found.count < CT_NEIGHBOURS;
    int i = s->found.count - 1;
    for (; i > 0 && s->distances[i - 1] > apart; i--) {
        s->distances[i] = s->distances[i - 1];
        s->found.nearest[i] = s->found.nearest[i - 1];
    }
    s->distances[i] = apart;
    s->found.nearest[i].index = index;
}

/* The calls ascend by rank count, so the walk outward ends where that alone is too far. */
ct_neighbours ct_neighbours_of(const ct_timed_calls *all, const colltune_call *call)
{
    ct_timed_call here = ct_timed_call_of(call);
    search s = {.found.own = CT_LOWER_BOUND(*all, call, ct_order_calls)};
    s.found.is_timed =
        s.found.own < all->count && ct_call_compare(&all->items[s.found.own].call, call) == 0;
    size_t below = s.found.own;
    size_t above = s.found.own + s.found.is_timed;
    for (bool going = true; going;) {
        going = below > 0 && is_near(&s, here.ranks - all->items[below - 1].ranks);
        if (going) {
            below--;
            offer(&s, below, distance(&here, &all->items[below]));
        }
        if (above < all->count && is_near(&s, all->items[above].ranks - here.ranks)) {
            offer(&s, above, distance(&here, &all->items[above]));
            above++;
            going = true;
        }
    }
    for (int i = 0; i < s.found.count; i++)
        s.found.nearest[i].persistence =
            exp(-s.distances[i] / ct_constants.default_reach - CT_LEAST_VARIANCE);
    return s.found;
}
